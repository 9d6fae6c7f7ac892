"""What every metric promises, whatever the documents."""

from typing import get_args

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import qclust
from qclust.options import Metric

WORDS = (
    "car cars engine dealer cat jungle prey the of Bank England <b>bold</b> &amp; 42 B-52 naïve İzmir "
    "北京 大学 ภาษาไทย हिन्दी ホテル http://example.com/a , . - |"
)
texts = st.one_of(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join), st.text(max_size=20))
values = st.one_of(texts, texts, st.none(), st.integers(-5, 5), st.booleans(), st.lists(texts, max_size=2))
records = st.one_of(texts, st.dictionaries(st.sampled_from(["title", "body", "size"]), values))
rows = st.fixed_dictionaries({"x": st.integers(-9, 9), "y": st.floats(-9, 9, width=16)})
options = st.fixed_dictionaries(
    {},
    optional={
        "linkage": st.sampled_from(["average", "complete", "single"]),
        "threshold": st.floats(0, 1),
        "granularity": st.floats(0, 2),
        "max_clusters": st.integers(1, 4),
        "min_cluster_size": st.integers(1, 4),
        "max_depth": st.integers(1, 4),
        "query": texts,
    },
)
METRICS = get_args(Metric)


def check_level(clusters, allowed, given, depth):
    fewest = 1 if given.get("metric") == "template" else 2
    members = [row for found in clusters for row in found.members]
    assert len(members) == len(set(members))
    assert set(members) <= allowed
    assert len({found.label for found in clusters}) == len(clusters) <= given.get("max_clusters", len(clusters))
    assert not clusters or depth <= given.get("max_depth", 3)
    for found in clusters:
        assert found.label.strip()
        assert len(found.members) == len(found.likeness) >= given.get("min_cluster_size", fewest)
        assert all(0 <= like <= 1 for like in found.likeness)
        assert len(found.children) != 1 or given.get("metric", "cosine") != "cosine"
        assert all(len(child.members) < len(found.members) for child in found.children)
        check_level(found.children, set(found.members), given, depth + 1)


def checked_tree(docs, **given):
    tree = qclust.cluster(docs, **given)
    check_level(tree.clusters, set(range(len(docs))), given, 1)
    assert sorted([*tree.other, *(row for found in tree.clusters for row in found.members)]) == list(range(len(docs)))
    return tree


def shape(clusters, originals):
    return [
        (found.label, found.terms, sorted(originals[row] for row in found.members), shape(found.children, originals))
        for found in clusters
    ]


@pytest.mark.parametrize("metric", METRICS)
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(data=st.data(), chosen=options)
def test_any_documents_in_any_order_give_one_valid_tree_that_keeps_copies_together(metric, data, chosen):
    kinds = data.draw(st.lists(rows if metric == "euclidean" else records, min_size=1, max_size=25))
    docs = kinds + data.draw(st.lists(st.sampled_from(kinds), max_size=8))
    order = data.draw(st.permutations(range(len(docs))))
    shuffled = [dict(reversed(docs[row].items())) if isinstance(docs[row], dict) else docs[row] for row in order]

    tree = checked_tree(docs, metric=metric, **chosen)
    again = checked_tree(shuffled, metric=metric, **chosen)

    assert shape(again.clusters, order) == shape(tree.clusters, range(len(docs)))
    for found in tree.walk():
        inside = {repr(docs[row]) for row in found.members}
        assert sorted(found.members) == [row for row, doc in enumerate(docs) if repr(doc) in inside]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("docs", [[], [{"x": 1}], ["", " ", None], [{}, {}], [{"x": None}] * 3], ids=repr)
def test_nothing_to_compare_gives_no_clusters(metric, docs):
    assert checked_tree(docs, metric=metric).clusters == []


@pytest.mark.parametrize("metric", METRICS)
def test_identical_and_huge_documents_are_one_cluster(metric):
    doc = {"x": 3} if metric == "euclidean" else {"text": "Diesel engines need oil. " * 200_000}
    (only,) = checked_tree([doc] * 4, metric=metric).clusters
    assert only.members == [0, 1, 2, 3]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(st.characters(), max_size=30), max_size=6))
@example(["\ud800 lone surrogate", "▁ <s> </s> <unk>", "ǅ ẞ İ ŉ", "\u0301\u0301 \u200d", "ํา ะ เ"])
def test_topics_read_any_characters(docs):
    checked_tree(docs + [f"{doc} again" for doc in docs])
