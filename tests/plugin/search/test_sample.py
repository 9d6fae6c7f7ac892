"""Which hits are clustered, and what is read from them."""

import base64
import random
from collections import Counter

import pytest

from support.searching import (
    JAGUAR,
    MAPPINGS,
    TOPICS,
    TREE,
    jaguars,
    refusal,
    search,
    selected,
    topics_of,
    tree,
    words_of,
)

EVERYTHING = {"match_all": {}}


def sampled(engine, index, result, query=EVERYTHING):
    return [hit for each in [*result["buckets"], result["other"]] for hit in selected(engine, index, each, query)]


@pytest.fixture(scope="module")
def bursts(make_index):
    """Three hundred lines of one kind, then of another, then of a third, all of one length."""
    return make_index([{"text": f"error in the {kind}", "topic": kind, "n": 1} for kind in TOPICS for _ in range(300)])


@pytest.mark.parametrize(
    "query",
    [
        EVERYTHING,
        {"bool": {"filter": {"range": {"n": {"gte": 0}}}}},
        {"query_string": {"query": "*"}},
        {"bool": {"filter": EVERYTHING, "should": {"term": {"n": 7}}}},  # every score is zero
        {"match": {"text": "error"}},  # it scores, but every score is the same
    ],
)
def test_without_a_ranking_the_sample_is_a_fair_and_steady_draw(sidecar, engine, bursts, query):
    result = tree(sidecar, bursts, query=query)
    kinds = Counter(hit["_source"]["topic"] for hit in sampled(engine, bursts, result))
    assert kinds.total() == 200
    assert min(kinds[kind] for kind in TOPICS) > 40
    assert tree(sidecar, bursts, query=query) == result


def test_the_sample_is_the_most_relevant_hits(sidecar, engine, jungle):
    query = {"match": {"text": "jaguar rainforest predator"}}
    scores = sorted(hit["_score"] for hit in search(engine, jungle, query=query, size=15)["hits"]["hits"])
    result = tree(sidecar, jungle, {"sample_size": 15}, query=query)
    assert sorted(hit["_score"] for hit in sampled(engine, jungle, result, query)) == scores


def test_min_score_and_rescore_apply(sidecar, engine, jungle):
    query = {"match": {"text": "jaguar rainforest predator"}}
    expected = search(engine, jungle, query=query, min_score=0.3)["hits"]["total"]["value"]
    assert 0 < expected == tree(sidecar, jungle, query=query, min_score=0.3)["sampled"] < 60
    rescore = {"window_size": 60, "query": {"rescore_query": {"term": {"topic": "team"}}}}
    result = tree(sidecar, jungle, {"sample_size": 10}, query=JAGUAR, rescore=rescore)
    assert {hit["_source"]["topic"] for hit in sampled(engine, jungle, result)} == {"team"}


def test_collapse_clusters_one_hit_of_each_group(sidecar, jungle):
    collapse = {"field": "topic", "inner_hits": {"name": "more"}}
    result = tree(sidecar, jungle, query=JAGUAR, collapse=collapse)
    assert (result["sampled"], result["total"]) == (3, 60)


def test_the_default_size_yields_to_a_smaller_window(sidecar, jungle, make_index):
    narrow = make_index(jaguars(), MAPPINGS, {"max_result_window": 25})
    for indices in (narrow, f"{narrow},{jungle}"):
        result = tree(sidecar, indices, query=JAGUAR)
        assert result["sampled"] == 25
        assert "_shards" not in result
    assert "at most 25" in refusal(sidecar, f"/{narrow}/_search", {"aggs": {"t": {"qclust": {"sample_size": 26}}}})


@pytest.fixture(scope="module")
def shop(make_index):
    draw = random.Random(0)
    return make_index(
        [
            {
                "sku": f"JX-{draw.randrange(10**6)}",
                "link": f"https://shop.example/p/{doc['n']}",
                "thumbnail": base64.b64encode(draw.randbytes(300)).decode(),
                "title": doc["title"],
                "text": doc["text"],
                "supplier": {"note": f"Secret {('margin rebate', 'recall lawsuit')[doc['n'] % 2]} for this product"},
            }
            for doc in jaguars()
        ],
        MAPPINGS,
    )


@pytest.mark.parametrize(
    ("params", "body", "expected"),
    [
        ("", {}, ["supplier.note", "text", "title"]),
        ("", {"_source": {"excludes": ["supplier"]}}, ["text", "title"]),
        ("_source_excludes=*.note", {}, ["text", "title"]),
        ("", {"_source": ["sku", "link", "thumbnail", "tit*"]}, ["text", "title"]),
        ("_source=title", {"query": EVERYTHING}, ["title"]),
        ("_source_includes=title", {"query": {"multi_match": {"query": "jaguar", "fields": ["*"]}}}, ["title"]),
        ("", {"_source": False}, ["text"]),
        ("", {"_source": False, "query": {"match": {"title.english": "jaguars"}}}, ["title"]),
        ("", {"_source": {"excludes": ["text", "supplier.*"]}}, ["title"]),
        ("", {"_source": False, "fields": [{"field": "*"}]}, ["supplier.note", "text", "title"]),
        ("", {"stored_fields": "_none_"}, ["text"]),
        ("", {"_source": "title", "query": {"bool": {"must_not": {"match": {"supplier.note": "x"}}}}}, ["title"]),
    ],
)
def test_only_prose_that_is_searched_or_returned_is_read(sidecar, shop, params, body, expected):
    result = tree(sidecar, shop, params=params, **{"query": JAGUAR} | body)
    assert sorted(result["fields"]) == expected
    if "supplier.note" not in expected:
        assert result["buckets"]
        assert not any(word in words_of(result) for word in ("secret", "margin", "recall", "shop", "jx"))


def test_a_search_that_shows_no_field_must_name_one(sidecar, shop):
    assert "[fields]" in refusal(sidecar, f"/{shop}/_search", {"_source": False, "aggs": TREE})
    assert tree(sidecar, shop, {"fields": ["title^2", "text"]}, _source=False)["buckets"]


def test_fields_that_are_mapped_but_not_in_the_source(sidecar, engine, make_index):
    more = {"body": {"type": "alias", "path": "text"}, "summary": {"type": "text"}}
    index = make_index(jaguars(), {"properties": MAPPINGS["properties"] | more})
    for fields in (["body"], ["title.english", "text"], ["text", "summary"]):
        assert topics_of(engine, index, tree(sidecar, index, {"fields": fields})) == sorted(TOPICS)


def test_a_nested_field_is_read(sidecar, engine, make_index):
    docs = [{"topic": doc["topic"], "reviews": [{"text": doc["text"]}, {"text": doc["title"]}]} for doc in jaguars()]
    index = make_index(docs, {"properties": {"reviews": {"type": "nested"}}})
    query = {"nested": {"path": "reviews", "query": {"match": {"reviews.text": "jaguar"}}, "inner_hits": {}}}
    result = tree(sidecar, index, query=query, _source=False)
    assert result["fields"] == ["reviews.text"]
    assert topics_of(engine, index, result, query) == sorted(TOPICS)


def test_highlights_cluster_the_passages_that_matched(sidecar, engine, make_index):
    filler = ["Bake the bread with flour and yeast. " * 80, "Tune the guitar before each concert. " * 80]
    docs = [doc | {"text": filler[doc["n"] % 2] + doc["text"] * 4} for doc in jaguars(30)]
    docs[0]["text"] += " More words." * 100_000  # past the highlighter's limit
    index = make_index(docs, MAPPINGS)
    result = tree(sidecar, index, {"fields": ["highlight.text"]}, query=JAGUAR, size=0)
    assert (result["fields"], result["sampled"]) == (["highlight.text"], 30)
    assert topics_of(engine, index, result) == sorted(TOPICS)


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ({"type": "text"}, True),
        ({"type": "keyword", "ignore_above": 999}, True),
        ({"type": "text", "store": True}, False),
    ],
)
def test_an_oversized_hit_is_read_only_in_part(sidecar, make_index, kind, source):
    docs = jaguars(30)
    docs[1]["text"] += f" {TOPICS['cat']}" + "." * (14 << 20)
    properties = MAPPINGS["properties"] | {"text": kind, "title": {"type": "text", "store": not source}}
    result = tree(sidecar, make_index(docs, {"_source": {"enabled": source}, "properties": properties}), size=0)
    assert (sorted(result["fields"]), result["sampled"]) == (["text", "title"], 30)
    (cats,) = (each for each in result["buckets"] if "1" in each["filter"]["ids"]["values"])
    assert all(int(row) % 3 == 1 for row in cats["filter"]["ids"]["values"])


def test_a_hit_that_cannot_be_parsed_costs_only_itself(sidecar, engine, make_index):
    index = make_index(jaguars(30), MAPPINGS | {"dynamic": False})
    assert (
        engine.request("PUT", f"/{index}/_doc/odd?refresh", b'{"text":"jaguar","x":"\\ud83d","y":1e999}').status == 201
    )
    result = tree(sidecar, index, query=JAGUAR)
    assert result["sampled"] == 31
    assert len(result["buckets"]) >= 3


def test_stored_vectors_decide_the_clusters(sidecar, make_index):
    docs = [doc | {"vector": [doc["n"] % 2, 1 - doc["n"] % 2, doc["n"] / 1000]} for doc in jaguars(30)]
    index = make_index(docs, {"properties": {"vector": {"type": "float"}}})
    result = tree(sidecar, index, {"vector_field": "vector"}, query=JAGUAR, _source=["title"])
    parities = [{int(row) % 2 for row in each["filter"]["ids"]["values"]} for each in result["buckets"]]
    assert sorted(map(sorted, parities)) == [[0], [1]]


def test_vectors_are_fetched_even_when_source_hides_them(sidecar, make_index):
    index = make_index([{"text": "one", "vector": [1, 0]}, {"text": "two", "vector": [1, 0, 0]}])
    body = {"_source": {"excludes": ["vec*"]}, "aggs": {"t": {"qclust": {"vector_field": "vector"}}}}
    assert "different lengths" in refusal(sidecar, f"/{index}/_search", body)


def test_record_metrics_get_whole_records(sidecar, make_index):
    index = make_index([{"name": "point", "x": x, "y": 0.5} for x in (1, 2, 3, 101, 102)])
    result = tree(sidecar, index, {"metric": "euclidean", "threshold": 5})
    assert [sorted(each["filter"]["ids"]["values"]) for each in result["buckets"]] == [["0", "1", "2"], ["3", "4"]]


def test_with_source_off_stored_fields_are_read(sidecar, jungle, make_index):
    properties = MAPPINGS["properties"] | {"text": {"type": "text", "store": True}}
    index = make_index(jaguars(), {"_source": {"enabled": False}, "properties": properties})
    for options in ({}, {"fields": ["text"]}):
        result = tree(sidecar, index, options, query=JAGUAR)
        assert result["fields"] == ["text"]
        assert all(len({int(row) % 3 for row in each["filter"]["ids"]["values"]}) == 1 for each in result["buckets"])
        mixed = tree(sidecar, f"{index},{jungle}", options, query=JAGUAR)
        assert (mixed["sampled"], "_shards" in mixed) == (120, False)
        assert mixed["other"]["doc_count"] < 20
    body = {"aggs": {"t": {"qclust": {"fields": ["title"]}}}}
    assert "[_source] off" in refusal(sidecar, f"/{index}/_search", body)


def test_comments_in_a_source_are_dropped(sidecar, engine, make_index):
    index = make_index(jaguars(), MAPPINGS)
    source = b'{"text": /* a "note" */ "jaguar car // dealer /* sedan */" // another\n}'
    assert engine.request("PUT", f"/{index}/_doc/odd?refresh", source).status == 201
    reply = search(sidecar, index, size=100, aggs={"topics": {"qclust": {}}})
    assert {"text": "jaguar car // dealer /* sedan */"} in [hit["_source"] for hit in reply["hits"]["hits"]]
    assert reply["aggregations"]["topics"]["sampled"] == 61


@pytest.mark.parametrize("depth", [98, 99, 100, 101, 900])
def test_one_hit_that_is_nested_too_deep_costs_the_search_nothing(sidecar, engine, make_index, depth):
    index = make_index(jaguars(30), {"properties": {"z": {"type": "object", "enabled": False}}})
    deep = b'{"text": "jaguar", "z": {"a": %b1%b}}' % (b"[" * depth, b"]" * depth)
    assert engine.request("PUT", f"/{index}/_doc/deep?refresh", deep).status == 201
    for options, source in ({}, True), ({}, {"excludes": ["n"]}), ({"metric": "qgram"}, True):
        assert tree(sidecar, index, options, size=0, _source=source)["sampled"] == 31
    assert len(tree(sidecar, index, size=0)["buckets"]) >= 3


def test_an_index_with_no_mapping_is_sampled_like_any_other(sidecar, engine, jungle, index_name):
    empty = index_name()
    engine.request("PUT", f"/{empty}")
    for indices, sampled in (empty, 0), (f"{empty},{jungle}", 60):
        result = tree(sidecar, indices)
        assert (result["sampled"], "_shards" in result) == (sampled, False)


def test_embeddings_that_were_not_named_are_left_out_of_a_large_sample(sidecar, make_index):
    vector = [-1.2345678901234567e-05] * 3_072  # 72 KB
    vectors = {"properties": MAPPINGS["properties"] | {"vector": {"type": "float", "index": False}}}
    embedded = make_index([doc | {"vector": vector} for doc in jaguars(210)], vectors)
    result = tree(sidecar, embedded, query=JAGUAR, size=0)
    assert (result["sampled"], sorted(result["fields"])) == (200, ["text", "title"])
    assert result["buckets"]
