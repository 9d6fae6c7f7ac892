"""The `terms` spelling on `_qclust`, and clicks on it."""

import random
from itertools import combinations, pairwise

import pytest

from qclust_index.engine import Hit
from qclust_plugin.search.sampling.settled import settled_rows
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

CROWD = 660
STRAYS = ["piano lessons for beginners, scales and chords, price", "wool socks knitted by hand in winter season"]


def click(key):
    return {"term": {"_qclust": key}}


def total(result):
    return result["hits"]["total"]["value"]


@pytest.fixture(scope="module")
def crowd(make_index):
    """More matches than a sample holds, so a click has to find the very same sample."""
    return make_index(jaguars(CROWD), MAPPINGS, {"number_of_shards": 2})


@pytest.fixture(scope="module")
def facet(sidecar, crowd):
    return search(sidecar, crowd, query=JAGUAR, aggs=FACET)["aggregations"]["topics"]


def terms(sidecar, index, **given):
    aggs = {"_qclust": {"terms": {"field": "_qclust", "shard_size": 9, **given}}}
    return search(sidecar, index, query=JAGUAR, aggs=aggs)["aggregations"]["_qclust"]


def test_buckets_are_standard_and_count_every_match(facet):
    buckets = [{"key": bucket["key"], "doc_count": CROWD // len(TOPICS)} for bucket in facet["buckets"]]
    assert facet == {"doc_count_error_upper_bound": 0, "sum_other_doc_count": 0, "buckets": buckets}
    assert len(buckets) == len(TOPICS)


def test_a_sample_that_holds_every_match_gives_the_exact_clusters(sidecar, make_index):
    # Each stray holds a topic's word, so a query would take it in.
    index = make_index(jaguars(60) + [{"text": f"Jaguar {word}"} for word in STRAYS], MAPPINGS)
    exact = tree(sidecar, index, query=JAGUAR)
    found = terms(sidecar, index)
    assert found["buckets"] == [{"key": each["key"], "doc_count": each["doc_count"]} for each in exact["buckets"]]
    assert found["sum_other_doc_count"] == exact["other"]["doc_count"] > 0
    for bucket in every_bucket(exact):
        query = {"bool": {"must": JAGUAR, "filter": click(bucket["key"])}}
        assert total(search(sidecar, index, query=query)) == bucket["doc_count"]


def test_where_every_match_cannot_be_counted_it_falls_back_to_the_sample_and_says_so(sidecar, make_index):
    index = make_index(jaguars(CROWD), {"dynamic": False})
    found = search(sidecar, index, aggs=FACET)["aggregations"]["topics"]
    assert (found["meta"]["qclust"]["scope"], found["meta"]["qclust"]["sampled"]) == ("sample", 200)
    assert "not indexed" in found["meta"]["qclust"]["reason"]
    assert found["sum_other_doc_count"] == CROWD - sum(each["doc_count"] for each in found["buckets"]) >= CROWD - 200
    assert total(search(sidecar, index, query=click(found["buckets"][0]["key"]))) == found["buckets"][0]["doc_count"]


def test_include_exclude_and_cardinality(sidecar, crowd, facet):
    first, second, third = facet["buckets"]
    some_case = "".join(
        f"[{letter.lower()}{letter.upper()}]" for letter in second["key"].split()[-1] if letter.isalpha()
    )
    assert terms(sidecar, crowd, include=f".*{some_case}.*")["buckets"] == [second]
    assert terms(sidecar, crowd, include=[third["key"], "Nothing"])["buckets"] == [third]
    rest = terms(sidecar, crowd, include=".*", exclude=f'"{first["key"]}"')
    assert (rest["buckets"], rest["sum_other_doc_count"]) == ([second, third], first["doc_count"])
    assert refusal(sidecar, f"/{crowd}/_search", {"aggs": {"t": {"terms": {"field": "_qclust", "include": "(["}}}})

    number = {"n": {"cardinality": {"field": "_qclust", "precision_threshold": 100}}}
    assert search(sidecar, crowd, "typed_keys", query=JAGUAR, aggs=number)["aggregations"] == {
        "cardinality#n": {"value": 3}
    }
    clicked = {"bool": {"must": JAGUAR, "filter": click(first["key"])}}
    assert search(sidecar, crowd, query=clicked, aggs=number)["aggregations"]["n"] == {"value": 1}


@pytest.mark.parametrize("count", [60, CROWD])
def test_missing_names_the_matches_in_no_cluster_and_can_be_clicked(sidecar, make_index, count):
    index = make_index(jaguars(count) + [{"text": "jaguar", "n": -1}] * 2, MAPPINGS)
    aggs = {"t": {"terms": {"field": "_qclust", "missing": "N/A"}, "aggs": {"most": {"max": {"field": "n"}}}}}
    found = search(sidecar, index, query=JAGUAR, aggs=aggs)["aggregations"]["t"]
    assert (found["buckets"][-1], found["sum_other_doc_count"]) == (
        {"key": "N/A", "doc_count": 2, "most": {"value": -1}},
        0,
    )
    assert total(search(sidecar, index, query=JAGUAR, post_filter=click("N/A"), aggs=aggs)) == 2
    first, *rest = found["buckets"]
    for ticked, hits in (rest, count + 2 - first["doc_count"]), (found["buckets"], count + 2):
        keys = {"terms": {"_qclust": [each["key"] for each in ticked]}}
        assert total(search(sidecar, index, query=JAGUAR, post_filter=keys, aggs=aggs)) == hits


def test_size_order_and_min_doc_count(sidecar, crowd, facet):
    largest = facet["buckets"][0]
    assert terms(sidecar, crowd, size=1, order={"_count": "desc"})["buckets"] == [largest]
    assert terms(sidecar, crowd, size=1)["sum_other_doc_count"] == CROWD - largest["doc_count"]
    by_key = sorted(facet["buckets"], key=lambda bucket: bucket["key"], reverse=True)
    assert terms(sidecar, crowd, order=[{"_key": "desc"}])["buckets"] == by_key
    assert terms(sidecar, crowd, min_doc_count=largest["doc_count"] + 1)["buckets"] == []
    assert "script" in refusal(
        sidecar, f"/{crowd}/_search", {"aggs": {"t": {"terms": {"field": "_qclust", "script": ""}}}}
    )


@pytest.mark.parametrize(
    "place",
    [
        lambda clause: {"query": {"bool": {"must": JAGUAR, "filter": [clause]}}},
        lambda clause: {"query": {"bool": {"must": [JAGUAR, clause]}}, "aggs": FACET},
        lambda clause: {"query": {"bool": {"must": JAGUAR, "filter": {"bool": {"should": [clause]}}}}, "sort": "n"},
        lambda clause: {"query": JAGUAR, "post_filter": clause, "aggs": TREE | {"facet": FACET["topics"]}},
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
    assert total(search(start_sidecar(), crowd, query=query)) == CROWD - bucket["doc_count"]


def test_a_click_on_any_level_of_a_tree_that_the_search_asks_for_again(sidecar, crowd):
    for bucket in list(every_bucket(tree(sidecar, crowd)))[:4]:
        assert total(search(sidecar, crowd, post_filter=click(bucket["key"]), aggs=TREE)) == bucket["doc_count"]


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


@pytest.mark.parametrize("key", ["Rainforests", "Cats > Jungle, prey", "Animal"])
def test_a_key_that_has_gone_selects_the_cluster_that_it_was(sidecar, crowd, key):
    body = {"query": JAGUAR, "post_filter": click(key), "aggs": FACET, "size": CROWD}
    response = sidecar.request("POST", f"/{crowd}/_search", body)
    found = response.json()
    assert [hit["_source"]["topic"] for hit in found["hits"]["hits"]] == ["cat"] * (CROWD // len(TOPICS))
    facet = found["aggregations"]["topics"]
    assert facet["meta"]["qclust"]["gone"][key] in [bucket["key"] for bucket in facet["buckets"]]
    assert "Warning" not in response.headers


def test_a_key_that_is_no_cluster_any_more_selects_by_its_words_and_says_so(sidecar, engine, crowd):
    label = "Rainforest cubs prey habitat jungle spotted hunting"
    words = {"multi_match": {"query": label, "type": "cross_fields", "operator": "and", "lenient": True}}
    response = sidecar.request("POST", f"/{crowd}/_search", {"query": click(label), "aggs": FACET})
    assert 0 < total(response.json()) == total(search(engine, crowd, query=words))
    assert response.json()["aggregations"]["topics"]["meta"]["qclust"]["gone"] == {label: None}
    assert "no cluster has that key" in response.headers["Warning"]


def test_the_sample_holds_still_while_the_index_grows():
    order = random.Random(0).sample(range(6_000), 6_000)

    def clustered(size):
        drawn = [Hit(index="i", id=str(n), sort=b"[0.5, %d]" % n) for n in order if n < size][:500]
        return [drawn[row].id for row in settled_rows(drawn)]

    samples = list(map(clustered, range(5_000, 6_000, 50)))
    assert {len(each) for each in samples} == {450}
    assert 0 < sum(a != b for a, b in pairwise(samples)) <= 3


def test_as_many_keys_as_a_search_may_hold_can_have_gone(sidecar, crowd):
    gone = [f"Some label that has gone {n}" for n in range(255)]
    expected = total(search(sidecar, crowd, query=click("Rainforest cubs")))
    together = {"terms": {"_qclust": [*gone, "Rainforest cubs"]}}
    apart = {"bool": {"should": [click(key) for key in [*gone, "Rainforest cubs"]]}}
    assert [total(search(sidecar, crowd, query=query)) for query in (together, apart)] == [expected] * 2


def test_gone_keys_whose_words_pass_the_engines_limit_get_a_refusal_that_says_so(sidecar, crowd):
    keys = [" ".join(words) for topic in TOPICS.values() for words in combinations(topic.split(), 7)][:256]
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
        {"aggs": {"n": {"value_count": {"field": "_qclust"}}}},
        {"sort": [{"_qclust": "asc"}]},
        {"query": {"terms": {"_qclust": ["Cars"] * 257}}},
    ],
)
def test_other_uses_in_a_search_are_refused(sidecar, jungle, body):
    assert "[_qclust]" in refusal(sidecar, f"/{jungle}/_search", body)
