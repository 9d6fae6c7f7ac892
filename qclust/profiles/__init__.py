"""Personalization: learning a user's folders, and shaping trees by them (Bade, Hermkes and Nürnberger, 2007).

folders, saved                    folder names, and the format that a profile is saved in
features, learning, classifier    from filed documents to a model that guesses any document's folder
profile                           the class that users hold
naming, merging, folder_tree      from those guesses and a tree of topics to a tree of folders
"""

from qclust.profiles.folders import check_folder

__all__ = ["check_folder"]
