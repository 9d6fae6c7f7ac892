"""Topics that are kept as a profile's folders."""

import random

import pytest

import qclust
from qclust import Cluster, Profile, Tree
from qclust_index.demo import corpus
from support.jaguars import JAGUAR, NAMES
from support.searching import jaguars

DOCS = jaguars(90, ("car", "cat"))
TEAMS = jaguars(12, ("team",))


def folders(tree, count):
    """Each row's deepest folder."""
    placed = {row: found.folder for found in tree.walk() if found.folder for row in found.members}
    return [placed.get(row) for row in range(count)]


def test_a_trees_clusters_become_folders_that_are_saved_as_kept():
    profile = Profile.from_tree(JAGUAR, qclust.cluster(JAGUAR, query="jaguar"))
    assert profile.folders == sorted(NAMES)
    assert profile.classify(["A sedan at the car dealers", "Lemon cake"]) == [NAMES[0], None]
    assert (Profile.from_bytes(profile.to_bytes()).kept, Profile.learn(JAGUAR, ["a"] * 12).kept) == (True, False)


def test_a_label_is_one_level_whatever_it_holds():
    child = Cluster(label="x" * 500, terms=[], members=[0], likeness=[])
    tree = Tree(
        clusters=[Cluster(label="TCP/IP", terms=[], members=[0, 1], likeness=[], children=[child])], other=[], fields=[]
    )
    assert Profile.from_tree(["packets", "routers"], tree).folders == ["TCP-IP", "TCP-IP/" + "x" * 80]
    with pytest.raises(qclust.InputError, match="not the tree of these documents"):
        Profile.from_tree(["packets"], tree)


def test_a_documents_folder_never_depends_on_the_other_hits():
    pages = [{"title": page["title"], "text": page["text"][:300]} for _, page in sorted(corpus.docs().items())]
    random.Random(0).shuffle(pages)
    first, later = pages[:600], pages[600:1_200]
    profile = Profile.from_tree(first, qclust.cluster(first))
    alone = profile.classify(later)
    assert sum(map(bool, alone)) > 0.7 * len(later)
    for count in (1, 7, 200, 600):
        assert folders(qclust.cluster(later[:count], profile=profile), count) == alone[:count]


def test_what_fits_no_folder_is_a_new_topic_which_can_be_kept_in_turn():
    profile = Profile.from_tree(DOCS, qclust.cluster(DOCS, query="jaguar", max_depth=1))
    tree = qclust.cluster(DOCS + TEAMS, query="jaguar", profile=profile, max_depth=1)
    (new,) = [found for found in tree.clusters if not found.folder]
    assert sorted(new.members) == list(range(90, 102))
    assert Profile.from_tree(DOCS + TEAMS, tree).folders == sorted([*profile.folders, new.label])
