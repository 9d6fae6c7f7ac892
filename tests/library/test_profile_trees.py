import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

import qclust
from qclust import InputError, Options, Profile
from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.extraction import Group
from qclust.profiles.classifier import Guesses, Trust
from qclust.profiles.folder_tree import folder_tree
from qclust.profiles.folders import ancestry
from qclust.profiles.merging import deep_merge
from qclust.profiles.naming import Examples, granularities
from support.folders import WORDS, notes

KNOWN = ["sport/hockey", "sport/tennis", "food"]
PROFILE = Profile.learn(*notes(KNOWN, 4))
HITS, TRUTH = notes(WORDS, 8, seed=5)


def folders_in(tree):
    return {found.folder: sorted(found.members) for found in tree.walk() if found.folder}


def rows_in(folder):
    return [row for row, true in enumerate(TRUTH) if folder in ancestry(true)]


def examples(homes, filed=(), trust=Trust.GUIDES, **options):
    is_filed = np.isin(range(len(homes)), filed)
    guesses = Guesses(homes, is_filed, np.where(is_filed, 4, 1), np.zeros((len(homes), 0)), trust)
    return Examples(guesses, np.ones(len(homes), int), Options(**options))


def group(*points, folder=None, children=()):
    return Group(np.array(points), children, folder)


@pytest.mark.parametrize("merge", ["simple", "deep"])
def test_hits_come_under_the_folders_with_new_topics_beside_them(merge):
    tree = qclust.cluster(HITS, profile=PROFILE, merge=merge)
    assert folders_in(tree) == {folder: rows_in(folder) for folder in PROFILE.folders}
    assert (tree.clusters[0].label, [found.label for found in tree.clusters[0].children]) == (
        "sport",
        ["hockey", "tennis"],
    )
    assert sorted(sorted(found.members) for found in tree.clusters if not found.folder) == [
        rows_in("space"),
        rows_in("law"),
    ]


def test_a_folders_label_coverage_is_the_share_of_its_hits_that_hold_its_name():
    found = {each.folder: each for each in qclust.cluster(HITS, profile=PROFILE).walk()}
    holding = [row for row in rows_in("sport/hockey") if "hockey" in str(HITS[row])]
    assert (found["sport/hockey"].label_coverage, found["sport"].label_coverage) == (len(holding) / 8, 0)


def test_stop_words_and_the_query_in_a_folders_name_do_not_count_against_its_coverage():
    docs = ["Jaguar cars and trucks", "trucks and cars by Jaguar", "cars, trucks and a Jaguar"]
    tree = qclust.cluster(docs, profile=Profile.learn(docs, ["jaguar cars and trucks"] * 3), query="jaguar")
    assert tree.clusters[0].label_coverage == 1


def test_a_profile_with_nothing_to_say_changes_nothing():
    assert qclust.cluster(HITS, profile=Profile.learn(HITS, [None] * len(HITS))) == qclust.cluster(HITS)
    assert qclust.cluster(HITS[24:], profile=PROFILE) == qclust.cluster(HITS[24:])
    assert qclust.cluster([], profile=PROFILE, filed=[]).clusters == []


def test_a_filing_wins_by_content_and_by_row():
    docs, folders = notes(KNOWN, 4)
    profile = Profile.learn([*docs, HITS[0]], [*folders, "food"])
    assert 0 in folders_in(qclust.cluster(HITS, profile=profile))["food"]
    hits, filed = [*HITS, HITS[1], {}], ["to do", "sport/tennis"] + [None] * (len(HITS) - 1) + ["to do"]
    found = folders_in(qclust.cluster(hits, profile=profile, filed=filed))
    assert found["to do"] == [0, len(HITS) + 1]
    assert 1 in found["sport/tennis"]
    assert len(HITS) in found["sport/hockey"]


def test_a_lone_filed_hit_shows_in_its_folder():
    assert folders_in(qclust.cluster([{}], profile=PROFILE, filed=["a/b"])) == {"a/b": [0]}


def test_a_parent_with_one_folder_of_hits_gives_way_unless_names_would_clash():
    def top(*filed):
        tree = qclust.cluster(HITS[24:26], profile=PROFILE, filed=filed)
        return sorted((found.label, found.folder) for found in tree.clusters)

    assert top("a/x", "b/y") == [("x", "a/x"), ("y", "b/y")]
    assert top("a/misc", "b/misc") == [("a", "a"), ("b", "b")]


def test_support_decides_which_guessed_folders_show():
    assert folders_in(qclust.cluster(HITS, profile=PROFILE, folder_support=9)) == {"sport": rows_in("sport")}


def test_a_stored_threshold_serves_its_own_metric_unless_one_is_given():
    names = ["Anna Schmidt", "Anna Schmitt", "Bob Brown", "Bob Browne"]
    profile = Profile.learn([], [], threshold={"metric": "qgram", "threshold": 1.0})
    assert len(qclust.cluster(names, metric="qgram", profile=profile).clusters) == 1
    assert qclust.cluster(names, metric="qgram", profile=profile, threshold=0).clusters == []
    assert len(qclust.cluster(names, metric="levenshtein", profile=profile).clusters) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"profile": "mine"}, "Profile.learn"),
        ({"filed": [None] * len(HITS)}, r"needs a \[profile\]"),
        ({"profile": PROFILE, "filed": ["a"]}, "40 documents but 1 folders"),
    ],
)
def test_bad_input_names_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        qclust.cluster(HITS, **options)


def test_a_name_needs_precision_and_support_and_stays_inside_its_parent():
    homes, everyone = ["a/x", "a/x", "a/x", "a/y", None], np.arange(5)
    assert examples(homes).name(everyone, None) == "a/x"
    assert examples(homes, folder_precision=0.7).name(everyone, None) == "a"
    assert examples(homes, folder_support=5).name(everyone, None) is None
    assert examples(homes).name(everyone, "b") == "b"
    assert examples(homes, filed=[3], folder_support=1).name(np.arange(2, 5), None) == "a/y"


def test_a_named_cluster_fills_in_what_the_guesses_leave_open():
    known = examples(["a/x", "a/x", None, "a", "a", "b", "b"], filed=[4])
    tree = folder_tree([group(0, 1, 2, 3, 4, 5, folder="a/x")], known, 20)
    assert [(found.folder, found.points.tolist()) for found in tree] == [("a", [0, 1, 2, 3, 4]), ("b", [5, 6])]
    assert [(found.folder, found.points.tolist()) for found in tree[0].children] == [("a/x", [0, 1, 2, 3])]


def test_a_profile_that_has_seen_little_names_clusters_but_breaks_up_none():
    homes, clusters = ["a", "a", None, "a", "a", None, None, None], [group(0, 1, 2, folder="a"), group(3, 4, 5, 6, 7)]
    tree = folder_tree(clusters, examples(homes, trust=Trust.HINTS), 20)
    assert [(found.folder, found.points.tolist()) for found in tree] == [(None, [3, 4, 5, 6, 7]), ("a", [0, 1, 2])]
    trusts = [Profile.learn(*notes(KNOWN, each)).guess(HITS).trust for each in (3, 4)]
    assert trusts == [Trust.HINTS, Trust.GUIDES]


@pytest.mark.parametrize(("between", "merged"), [(None, [0, 1, 2, 3, 4, 5, 6]), ("b", [0, 1])])
def test_a_deep_merge_takes_the_common_ancestor_unless_it_holds_another_folder(between, merged):
    root = Dendrogram(np.arange(9), np.array([0.1, 0.5, 0.1, 0.6, 0.1, 0.55, 0.9, 0.1]))
    siblings = [group(0, 1, folder="a"), group(2, 3, folder=between), group(4, 5, folder="a"), group(7, 8)]
    assert next(found for found in deep_merge(siblings, root) if found.folder == "a").points.tolist() == merged


def test_p_is_estimated_from_the_drop_between_a_folder_and_its_parent():
    root = Dendrogram(np.arange(6), np.array([0.1, 0.5, 0.2, 0.9, 0.3]))
    nodes = examples(["a/x", "a/x", "a/y", "a/y", None, None]).nodes(root)
    assert {folder: node.points.tolist() for folder, node in nodes.items()} == {
        "a": [0, 1, 2, 3],
        "a/x": [0, 1],
        "a/y": [2, 3],
    }
    spread = np.std([0.1, 0.5, 0.2])
    assert granularities(nodes, root) == pytest.approx([0.4 / root.heights.std(), 0.4 / spread, 0.3 / spread])


@pytest.mark.parametrize("seed", range(5))
def test_spans_are_the_subtrees_that_cuts_give(seed):
    distances = squareform(pdist(np.random.default_rng(seed).integers(0, 6, (30, 2))))
    root = Dendrogram.link(np.arange(30), distances, "single")
    cut = {tuple(part.points) for height in root.heights for part in root.cut(height) if len(part) > 1}
    assert {tuple(root.points[start:end]) for start, end in zip(*root.spans(), strict=True)} == cut


homes = st.sampled_from([None] * 12 + ["food", "sport", "sport/hockey", "a/misc", "b/misc", "misc", "a/b/c/d"])
choices = {
    "merge": st.just("deep"),
    "max_depth": st.integers(1, 5),
    "max_clusters": st.integers(1, 4),
    "min_cluster_size": st.integers(1, 4),
    "granularity": st.floats(0, 2),
    "threshold": st.floats(0, 1),
    "folder_precision": st.floats(0.1, 1),
    "folder_support": st.integers(1, 5),
}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.tuples(st.sampled_from([*HITS, {}]), homes), max_size=60), st.fixed_dictionaries({}, optional=choices)
)
def test_every_tree_is_sound(rows, options):
    docs, filed = [doc for doc, _ in rows], [folder for _, folder in rows]
    tree = qclust.cluster(docs, profile=PROFILE, filed=filed, **options)

    def check(siblings, parent, above, depth):
        members = [row for found in siblings for row in found.members]
        assert len(members) == len(set(members))
        assert set(members) <= set(parent)
        assert len({found.label for found in siblings}) == len(siblings) <= options.get("max_clusters", 20)
        for found in siblings:
            assert depth < options.get("max_depth", 3)
            assert len(found.members) >= options.get("min_cluster_size", 1)
            if found.folder:
                assert depth == 0 or above in ancestry(found.folder)[:-1]
                assert all(found.folder in ancestry(filed[row]) for row in found.members if filed[row])
            check(found.children, found.members, found.folder, depth + 1)

    check(tree.clusters, range(len(docs)), None, 0)
    named = [found.folder for found in tree.walk() if found.folder]
    assert len(named) == len(set(named))
    if not options.keys() & {"max_depth", "max_clusters", "min_cluster_size"}:
        for row, folder in enumerate(filed):
            assert not folder or any(row in members for members in folders_in(tree).values())

    backwards = qclust.cluster(docs[::-1], profile=PROFILE, filed=filed[::-1], **options)
    assert [(c.label, len(c.members)) for c in backwards.walk()] == [(c.label, len(c.members)) for c in tree.walk()]
