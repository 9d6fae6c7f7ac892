"""The `terms` spelling on `_qclust`, and clicks on it."""

from itertools import combinations

import pytest

from support.searching import (
    FACET,
    JAGUAR,
    MAPPINGS,
    TOPICS,
    TREE,
    every_bucket,
    jaguars,
    ndjson,
    refusal,
    search,
    tree,
)


def click(key):
    return {"term": {"_qclust": key}}


def total(result):
    return result["hits"]["total"]["value"]


@pytest.fixture(scope="module")
def crowd(make_index):
    """More matches than a sample holds, so a click has to find the very same sample."""
    return make_index(jaguars(330), MAPPINGS, {"number_of_shards": 2})


@pytest.fixture(scope="module")
def facet(sidecar, crowd):
    return search(sidecar, crowd, query=JAGUAR, aggs=FACET)["aggregations"]["topics"]


def test_buckets_are_standard_and_match_the_tree(sidecar, crowd, facet):
    top = tree(sidecar, crowd, query=JAGUAR)["buckets"]
    assert facet == {
        "doc_count_error_upper_bound": 0,
        "sum_other_doc_count": 330 - sum(bucket["doc_count"] for bucket in top),
        "buckets": [{"key": bucket["key"], "doc_count": bucket["doc_count"]} for bucket in top],
    }


def test_size_order_and_min_doc_count(sidecar, crowd, facet):
    def terms(**given):
        aggs = {"_qclust": {"terms": {"field": "_qclust", "shard_size": 9, **given}}}
        return search(sidecar, crowd, query=JAGUAR, aggs=aggs)["aggregations"]["_qclust"]

    largest = facet["buckets"][0]
    assert terms(size=1, order={"_count": "desc"})["buckets"] == [largest]
    assert terms(size=1)["sum_other_doc_count"] == 330 - largest["doc_count"]
    assert terms(order=[{"_key": "asc"}])["buckets"] == sorted(facet["buckets"], key=lambda bucket: bucket["key"])
    assert terms(min_doc_count=largest["doc_count"] + 1)["buckets"] == []
    body = {"aggs": {"t": {"terms": {"field": "_qclust", "include": "c.*"}}}}
    assert "include" in refusal(sidecar, f"/{crowd}/_search", body)


@pytest.mark.parametrize(
    "place",
    [
        lambda clause: {"query": {"bool": {"must": JAGUAR, "filter": [clause]}}},
        lambda clause: {"query": {"bool": {"must": [JAGUAR, clause]}}, "aggs": FACET},
        lambda clause: {"query": {"bool": {"must": JAGUAR, "filter": {"bool": {"should": [clause]}}}}, "sort": "n"},
        lambda clause: {"query": JAGUAR, "post_filter": clause, "aggs": TREE},
    ],
)
def test_a_click_returns_what_the_facet_showed(sidecar, crowd, facet, place):
    first, second = facet["buckets"][:2]
    key = first["key"]
    for clause in (click(key), click({"value": key}), {"match_phrase": {"_qclust": key}}):
        assert total(search(sidecar, crowd, **place(clause))) == first["doc_count"]
    both = {"terms": {"_qclust": [key, second["key"]]}}
    assert total(search(sidecar, crowd, **place(both))) == first["doc_count"] + second["doc_count"]


def test_a_click_resolves_on_a_sidecar_that_never_showed_the_facet(start_sidecar, crowd, facet):
    bucket = facet["buckets"][0]
    query = {"bool": {"must": JAGUAR, "must_not": click(bucket["key"])}}
    assert total(search(start_sidecar(), crowd, query=query)) == 330 - bucket["doc_count"]


def test_a_click_as_the_whole_query_and_on_any_level(sidecar, crowd):
    for bucket in list(every_bucket(tree(sidecar, crowd)))[:4]:
        assert total(search(sidecar, crowd, query=click(bucket["key"]))) == bucket["doc_count"]


def test_after_a_click_the_facet_keeps_its_key(sidecar, crowd, facet):
    bucket = facet["buckets"][1]
    query = {"bool": {"must": JAGUAR, "filter": click(bucket["key"])}}
    results = search(sidecar, crowd, query=query, aggs=FACET | {"inside": TREE["topics"]})["aggregations"]
    assert (results["topics"]["buckets"], results["topics"]["sum_other_doc_count"]) == ([bucket], 0)
    assert results["inside"]["total"] == bucket["doc_count"]


def test_a_click_inside_the_filter_of_another_facet(sidecar, crowd):
    """Search UI puts every ticked facet in `post_filter`, and in a `filter` aggregation around the facets."""

    def ticked(*clauses):
        both = {"bool": {"must": [{"bool": {"should": [clause]}} for clause in clauses]}}
        result = search(sidecar, crowd, query=JAGUAR, post_filter=both, aggs={"all": {"filter": both, "aggs": FACET}})
        return total(result), result["aggregations"]["all"]["topics"]["buckets"]

    early = {"range": {"n": {"lt": 250}}}
    bucket = ticked(early)[1][0]
    assert ticked(early, click(bucket["key"])) == (bucket["doc_count"], [bucket])


def test_a_key_that_has_gone_selects_by_its_words(sidecar, engine, crowd):
    words = {"multi_match": {"query": "rainforest jaguar", "type": "cross_fields", "operator": "and", "lenient": True}}
    query = {"bool": {"must": JAGUAR, "filter": click("Cats > Rainforest jaguar")}}
    assert 0 < total(search(sidecar, crowd, query=query)) == total(search(engine, crowd, query=words))


def test_as_many_keys_as_a_search_may_hold_can_have_gone(sidecar, crowd):
    gone = [f"Some label that has gone {n}" for n in range(255)]
    expected = total(search(sidecar, crowd, query=click("Rainforest cubs")))
    together = {"terms": {"_qclust": [*gone, "Rainforest cubs"]}}
    apart = {"bool": {"should": [click(key) for key in [*gone, "Rainforest cubs"]]}}
    assert [total(search(sidecar, crowd, query=query)) for query in (together, apart)] == [expected] * 2


def test_gone_keys_whose_words_pass_the_engines_limit_get_a_refusal_that_says_so(sidecar, crowd):
    keys = [" ".join(words) for topic in TOPICS.values() for words in combinations(topic.split(), 3)][:256]
    body = {"query": {"terms": {"_qclust": keys}}}
    assert "Select fewer" in refusal(sidecar, f"/{crowd}/_search", body)
    (response,) = sidecar.request("POST", f"/{crowd}/_msearch", ndjson({}, body)).json()["responses"]
    assert response["status"] == 400 and "Select fewer" in response["error"]["reason"]


@pytest.mark.parametrize(
    "body",
    [
        {"query": {"exists": {"field": "_qclust"}}},
        {"query": {"prefix": {"_qclust": "Ca"}}},
        {"query": {"query_string": {"query": "NOT _qclust:Cars"}}},
        {"query": {"terms": {"_qclust": {"index": "keys", "id": "1", "path": "keys"}}}},
        {"aggs": {"n": {"cardinality": {"field": "_qclust"}}}},
        {"sort": [{"_qclust": "asc"}]},
        {"query": {"terms": {"_qclust": ["Cars"] * 257}}},
    ],
)
def test_other_uses_in_a_search_are_refused(sidecar, jungle, body):
    assert "[_qclust]" in refusal(sidecar, f"/{jungle}/_search", body)
