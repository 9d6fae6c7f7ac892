"""How many topics there are: a given number, a finer cut, and the subtopics of a long list."""

import random
from itertools import product

import pytest
from sklearn.metrics import adjusted_rand_score

import qclust
from qclust.pipeline import cluster_against
from qclust_index.demo import corpus
from support.jaguars import GROUPS, JAGUAR
from support.searching import jaguars

THEMES = {
    "kitchen": ["kettle", "toaster", "blender", "freezer"],
    "orchestra": ["violin", "trumpet", "cello", "flute"],
    "harbour": ["ferry", "yacht", "trawler", "tugboat"],
}


@pytest.fixture(scope="module")
def pages():
    return [{"title": page["title"], "text": page["text"][:300]} for _, page in sorted(corpus.docs().items())]


@pytest.mark.parametrize("count", range(1, 13))
def test_a_short_list_gives_as_many_as_are_asked_for(count):
    tree = qclust.cluster(JAGUAR, query="jaguar", clusters=count)
    assert (len({found.label for found in tree.clusters}), tree.other) == (count, [])
    assert count != 3 or [set(found.members) for found in tree.clusters] == GROUPS


def test_a_text_that_is_repeated_often_is_one_of_them():
    tree = qclust.cluster(JAGUAR + ["Please reset my password"] * 30, query="jaguar", clusters=4)
    assert [set(found.members) for found in tree.clusters] == [set(range(12, 42)), *GROUPS]


def test_or_as_many_as_the_documents_allow():
    tree = qclust.cluster(["ice hockey", "lemon cake", "ice hockey!", "lemon cake", ""], clusters=4)
    assert (sorted(sorted(found.members) for found in tree.clusters), tree.other) == ([[0, 2], [1, 3]], [4])
    assert qclust.cluster(["alone"], clusters=2).labels != qclust.cluster([], clusters=2).labels == []


@pytest.mark.parametrize("count", [5, 77])
def test_a_long_list_does_too_in_any_order(pages, count):
    tree = qclust.cluster(pages, clusters=count)
    assert (len({found.label for found in tree.clusters}), tree.other) == (count, [])
    assert len(tree.clusters[0].members) < 4 * len(pages) / count
    assert qclust.cluster(pages[::-1], clusters=count).labels == tree.labels[::-1]


@pytest.mark.parametrize("more", [{"threshold": 0.5}, {"max_clusters": 2}, {"metric": "qgram"}])
def test_options_that_contradict_the_number_are_refused(more):
    with pytest.raises(qclust.InputError, match=r"\[clusters\].* Remove"):
        qclust.cluster(JAGUAR, clusters=3, **more)


def test_a_finer_cut_gives_more_clusters_and_not_a_larger_other(pages):
    trees = [qclust.cluster(pages, granularity=p) for p in (0.6, 1.4, 2.2)]
    counts = [len(tree.clusters) for tree in trees]
    assert counts[0] < counts[1] < counts[2] > 20
    assert all(len(tree.other) < 0.02 * len(pages) for tree in trees)


def test_a_large_cluster_is_divided_into_its_subtopics():
    rng, asides = random.Random(0), [f"{a}{b}{c}ix" for a, b, c in product("bdfgklmnprs", "aeiou", "lmnrst")]
    truth = [(theme, thing) for theme, things in THEMES.items() for thing in things for _ in range(40)]
    docs = [f"{theme}; the {thing}; {'; '.join(rng.sample(asides, 3))}; {theme}" for theme, thing in truth]
    tree = qclust.cluster(docs, clusters=3)
    assert {found.label.lower(): {child.label.lower() for child in found.children} for found in tree.clusters} == {
        theme: set(things) for theme, things in THEMES.items()
    }
    assert adjusted_rand_score(list(map(str, truth)), tree.labels) > 0.95


def test_a_burst_is_a_cluster_of_its_own_even_inside_a_larger_topic():
    docs = [{"text": doc["text"]} for doc in jaguars(600)]
    burst = [{"text": f"{doc['text']} Airbag recall notice"} for doc in jaguars(8, ("car",), seed=1)]
    assert set(range(8)) not in [set(found.members) for found in qclust.cluster(burst + docs, query="jaguar").clusters]
    tree = cluster_against(burst + docs, 108, query="jaguar")
    assert [found.label for found in tree.clusters if set(found.members) == set(range(8))] == ["Airbag"]
    assert sorted(row for found in tree.clusters for row in found.members) == list(range(608))
