"""The `qclust` aggregation on a plain `_search`."""

import re

import pytest

from support.searching import (
    JAGUAR,
    MAPPINGS,
    TOPICS,
    TREE,
    every_bucket,
    jaguars,
    ndjson,
    refusal,
    search,
    selected,
    topics_of,
    tree,
)


def test_finds_the_senses_of_a_query(sidecar, engine, jungle):
    result = tree(sidecar, jungle, query=JAGUAR)
    assert (result["sampled"], result["total"], sorted(result["fields"])) == (60, 60, ["text", "title"])
    assert topics_of(engine, jungle, result) == sorted(TOPICS)
    buckets = list(every_bucket(result))
    assert len({bucket["key"] for bucket in buckets}) == len(buckets)
    for bucket in buckets:
        assert bucket.keys() == {
            "key",
            "label",
            "label_coverage",
            "terms",
            "doc_count",
            "filter",
            "examples",
            "buckets",
        }
        assert bucket["label"].lower() != "jaguar"
        assert {example["_id"] for example in bucket["examples"]} <= set(bucket["filter"]["ids"]["values"])
        assert all(child["key"] == f"{bucket['key']} > {child['label']}" for child in bucket["buckets"])


def test_hits_and_other_aggregations_are_the_engines(sidecar, engine, jungle):
    body = {"query": JAGUAR, "from": 3, "size": 5, "highlight": {"fields": {"text": {}}}}
    others = {"by": {"terms": {"field": "topic"}}}
    direct = search(engine, jungle, aggs=others, **body)
    through = search(sidecar, jungle, aggs=others | TREE, **body)
    assert through["aggregations"].pop("topics")["buckets"]
    assert through | {"took": 0} == direct | {"took": 0}


def test_hits_are_kept_byte_for_byte(sidecar, engine, make_index):
    index = make_index(mappings={"dynamic": False})
    source = b'{"price":1.50,  "big":123456789012345678901234567890, "text":"caf\\u00e9"}'
    engine.request("PUT", f"/{index}/_doc/1?refresh", source)
    assert source in sidecar.request("POST", f"/{index}/_search", {"aggs": TREE}).body


def test_filters_give_their_counts_across_indices_that_share_ids(sidecar, engine, jungle, make_index):
    both = f"{jungle},{make_index(jaguars(topics=('team', 'car', 'cat'), seed=1), MAPPINGS)}"
    for size in (200, 30, 2):
        result = tree(sidecar, both, {"sample_size": size}, query=JAGUAR)
        assert sum(each["doc_count"] for each in [*result["buckets"], result["other"]]) == min(size, 120)
        for bucket in [*every_bucket(result), result["other"]]:
            assert len(selected(engine, both, bucket)) == bucket["doc_count"]


@pytest.mark.parametrize(
    ("params", "body"),
    [
        ("", {"size": 0}),
        ("", {"from": 10, "size": 10}),
        ("from=20&size=3&sort=n:desc", {}),
        ("", {"sort": [{"n": "desc"}], "search_after": [30]}),
        ("", {"post_filter": {"term": {"topic": "cat"}}}),
        ("", {"track_total_hits": False, "explain": True, "profile": True}),
        ("rest_total_hits_as_int=true", {}),
    ],
)
def test_paging_and_sorting_leave_the_tree_alone(sidecar, jungle, params, body):
    options = {"sample_size": 40}
    assert tree(sidecar, jungle, options, params, query=JAGUAR, **body) == tree(sidecar, jungle, options, query=JAGUAR)


def test_several_in_one_search_and_under_filters(sidecar, engine, jungle):
    low = {"filter": {"range": {"n": {"lt": 30}}}, "aggs": TREE}
    wild = {"filter": {"terms": {"topic": ["cat", "car"]}}, "aggregations": {"low": low}}
    aggs = {"few": {"qclust": {"sample_size": 9}, "meta": {"a": 1}}, "wild": wild}
    results = search(sidecar, jungle, query=JAGUAR, aggs=aggs)["aggregations"]
    assert (results["few"]["sampled"], results["few"]["total"], results["few"]["meta"]) == (9, 60, {"a": 1})
    inner = results["wild"]["low"]
    assert inner["doc_count"] == inner["topics"]["total"] == inner["topics"]["sampled"] == 20
    assert topics_of(engine, jungle, inner["topics"]) == ["car", "cat"]


def test_sub_aggregations_are_the_engines_for_every_bucket(sidecar, engine, jungle):
    subs = {"top": {"max": {"field": "n"}}, "best": {"top_hits": {"size": 1}}, "by": {"terms": {"field": "topic"}}}
    aggs = {"topics": {"qclust": {"sample_size": 45, "max_clusters": 2}, "aggs": subs}}
    result = search(sidecar, jungle, query=JAGUAR, aggs=aggs)["aggregations"]["topics"]
    assert result["other"]["doc_count"]
    for bucket in [*every_bucket(result), result["other"]]:
        direct = search(engine, jungle, query={"bool": {"must": JAGUAR, "filter": bucket["filter"]}}, aggs=subs)
        assert {name: bucket[name] for name in subs} == direct["aggregations"]


@pytest.mark.parametrize("docs", [[], [{"text": "one"}], [{"text": " "}] * 3, [{"n": 1}, {"n": 2}], [{}] * 2])
def test_hits_with_nothing_to_cluster_are_other(sidecar, make_index, docs):
    aggs = {"topics": {"qclust": {}, "aggs": {"top": {"max": {"field": "n"}}}}}
    result = search(sidecar, make_index(docs), aggs=aggs)["aggregations"]["topics"]
    assert "error" not in result
    assert (result["buckets"], result["sampled"], result["other"]["doc_count"]) == ([], len(docs), len(docs))


def test_a_wildcard_that_matches_no_index(sidecar, index_name):
    aggs = {"topics": {"qclust": {"fields": ["text"]}, "aggs": {"top": {"max": {"field": "n"}}}}}
    result = search(sidecar, f"{index_name()}*", aggs=aggs)["aggregations"]["topics"]
    assert (result["buckets"], result["total"]) == ([], 0)


@pytest.mark.parametrize(
    ("aggs", "expected"),
    [
        ({"t": {"qclust": {"sample_sise": 5}}}, "[sample_sise]. Did you mean [sample_size]?"),
        ({"t": {"qclust": {"sample_size": 10_001}}}, "from 1 up to 10000"),
        ({"t": {"qclust": {"linkage": "ward"}}}, "average"),
        ({"t": {"qclust": {"fields": ["titel"]}}}, "[titel] is not in the mapping. Did you mean [title]?"),
        ({"t": {"qclust": {"fields": ["highlight.texts"]}}}, "[texts] is not in the mapping"),
        ({"t": {"qclust": {"vector_field": "nowhere"}}}, "[nowhere] is not in the mapping"),
        ({"t": {"qclust": {"fields": ["_id"]}}}, "[_id] is not in the mapping"),
        ({"t": {"qclust": True}}, "must be an object"),
        ({"t": {"qclust": {}, "fields": ["text"]}}, "Options go inside [qclust]"),
        ({"t": {"qclust": {}, "aggs": {"label": {"max": {"field": "n"}}}}}, "[label] of [t] is named like a key"),
        ({"t": {"qclust": {}, "aggs": {"s": {"bucket_sort": {"size": 1}}}}}, "[bucket_sort] can't"),
        ({"t": {"qclust": {}, "aggs": {"s": {"maximum": {"field": "n"}}}}}, "[maximum]"),
        ({"t": {"qclust": {}, "aggs": TREE}}, "[topics] can't be clustered under [t]"),
        ({"by": {"terms": {"field": "topic"}, "aggs": TREE}}, "[topics] can't be clustered under [by]"),
        ({"all": {"global": {}, "aggs": {"f": {"filter": JAGUAR, "aggs": TREE}}}}, "under [all]"),
        ({f"t{n}": {"qclust": {}} for n in range(11)}, "at most 10"),
        (TREE | {"most": {"max_bucket": {"buckets_path": "topics>_count"}}}, "[topics>_count]"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(sidecar, jungle, aggs, expected):
    assert expected in refusal(sidecar, f"/{jungle}/_search", {"query": JAGUAR, "aggs": aggs})


def test_an_unmapped_field_is_refused_even_with_no_hits(sidecar, jungle):
    body = {"query": {"match_none": {}}, "aggs": {"t": {"qclust": {"fields": ["titel"]}}}}
    assert "[titel]" in refusal(sidecar, f"/{jungle}/_search", body)


def test_deep_nesting_is_refused(sidecar, jungle):
    body = b'{"aggs":{"t":{"qclust":{}}},"query":' + b'{"bool":{"must":' * 5000 + b"[]" + b"}}" * 5000 + b"}"
    assert "nested more than" in refusal(sidecar, f"/{jungle}/_search", body)


@pytest.mark.parametrize(("suffix", "query"), [("-missing", JAGUAR), ("", {"range": {"n": {"gt": "many"}}})])
def test_the_engines_error_passes_through(sidecar, engine, jungle, suffix, query):
    direct = engine.request("POST", f"/{jungle}{suffix}/_search", {"query": query})
    through = sidecar.request("POST", f"/{jungle}{suffix}/_search", {"query": query, "aggs": TREE})
    assert through.status == direct.status >= 400
    assert through.json()["error"]["root_cause"][0] == direct.json()["error"]["root_cause"][0]


def test_filters_tell_apart_documents_that_share_an_id_through_routing(sidecar, engine, make_index):
    index = make_index(mappings=MAPPINGS, settings={"number_of_shards": 8})
    routings = {"car": {"routing": "dealers"}, "cat": {"routing": "zoo"}, "team": {}}
    pairs = (({"index": {"_id": str(doc["n"] // 3), **routings[doc["topic"]]}}, doc) for doc in jaguars())
    engine.request("POST", f"/{index}/_bulk?refresh", ndjson(*(line for pair in pairs for line in pair)))
    for name in index, f"{index}*":
        result = tree(sidecar, name, query=JAGUAR)
        assert result["sampled"] > 50 and topics_of(engine, name, result) == ["car", "cat", "team"]
        for bucket in [*every_bucket(result), result["other"]]:
            assert len(selected(engine, name, bucket)) == bucket["doc_count"]
        assert {bucket["examples"][0].get("_routing") for bucket in result["buckets"]} == {"dealers", "zoo", None}


@pytest.mark.parametrize("size", [200, 1_200])
def test_a_routing_for_each_document_stays_within_the_engines_clauses(sidecar, engine, make_index, size):
    index = make_index(mappings=MAPPINGS)
    pairs = (({"index": {"routing": f"user{doc['n']}"}}, doc) for doc in jaguars(size))
    engine.request("POST", f"/{index}/_bulk?refresh", ndjson(*(line for pair in pairs for line in pair)))
    aggs = {"t": {"qclust": {"sample_size": size}, "aggs": {"top": {"max": {"field": "n"}}}}}
    result = search(sidecar, f"{index}*", aggs=aggs)["aggregations"]["t"]
    assert sum(bucket["doc_count"] for bucket in [*result["buckets"], result["other"]]) == size
    assert all(bucket["top"]["value"] for bucket in result["buckets"])


def test_the_same_hits_are_clustered_once_and_an_edit_is_seen_at_once(sidecar, engine, make_index):
    def clusterings():
        metrics = sidecar.request("GET", "/_qclust/metrics").body.decode()
        return float(re.search(r'qclust_clustering_seconds_count{outcome="ok"} (\S+)', metrics)[1])

    index = make_index(jaguars(), MAPPINGS)
    first, before = tree(sidecar, index, query=JAGUAR), clusterings()
    assert tree(sidecar, index, query=JAGUAR, size=3) == first
    assert clusterings() == before
    engine.request("POST", f"/{index}/_update/0?refresh", {"doc": {"text": "Jaguar: a recipe for lemon cake"}})
    tree(sidecar, index, query=JAGUAR)
    assert clusterings() == before + 1


@pytest.mark.parametrize(("routings", "size"), [(40, 300), (700, 1_200)])
def test_filters_stay_exact_when_many_routings_share_ids(sidecar, engine, make_index, routings, size):
    index, docs = make_index(mappings=MAPPINGS, settings={"number_of_shards": 5}), jaguars(2_000)
    actions = ({"index": {"_id": str(doc["n"] // 3), "routing": f"user{doc['n'] % routings}"}} for doc in docs)
    engine.request(
        "POST", f"/{index}/_bulk?refresh", ndjson(*(line for pair in zip(actions, docs, strict=True) for line in pair))
    )
    aggs = {"t": {"qclust": {"sample_size": size, "max_depth": 2}}}
    result = search(sidecar, index, aggs=aggs)["aggregations"]["t"]
    assert result["sampled"] == size if routings == 40 else 400 <= result["sampled"] < size
    for bucket in [*every_bucket(result), result["other"]]:
        assert len(selected(engine, index, bucket)) == bucket["doc_count"]

    every_key = {"terms": {"_qclust": [bucket["key"] for bucket in every_bucket(result)][:256]}}
    clicked = search(sidecar, index, post_filter=every_key, aggs=aggs)["hits"]["total"]["value"]
    assert clicked == sum(bucket["doc_count"] for bucket in result["buckets"])
