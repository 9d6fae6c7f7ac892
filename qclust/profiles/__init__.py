"""Personalization: learning a user's folders, and shaping trees by them (Bade, Hermkes and Nürnberger, 2007)."""

from qclust.profiles.folders import MAX_FOLDERS, ancestry, check_folder
from qclust.profiles.merging import extract_with_folders
from qclust.profiles.profile import MAX_UNFILED, Profile, consult

__all__ = ["MAX_FOLDERS", "MAX_UNFILED", "Profile", "ancestry", "check_folder", "consult", "extract_with_folders"]
