"""Every way to send a search, and every parameter that shapes its reply."""

import gzip
import json
import zlib
from urllib.parse import quote, urlencode

import pytest

from support.searching import (
    FACET,
    JAGUAR,
    MAPPINGS,
    TREE,
    every_bucket,
    jaguars,
    ndjson,
    refusal,
    search,
    selected,
    tree,
)

BODY = {"query": JAGUAR, "size": 2, "aggs": TREE}


@pytest.fixture(scope="module")
def expected(sidecar, jungle):
    return tree(sidecar, jungle, query=JAGUAR)


@pytest.fixture(scope="module")
def before_elastic(start_sidecar, elastic):
    return start_sidecar(upstream=elastic)


def test_get_with_a_body_or_source(sidecar, jungle, expected):
    source = urlencode({"source": json.dumps(BODY), "source_content_type": "application/json"})
    assert sidecar.request("GET", f"/{jungle}/_search", BODY).json()["aggregations"]["topics"] == expected
    assert sidecar.request("GET", f"/{jungle}/_search/?{source}").json()["aggregations"]["topics"] == expected


def test_gzip(sidecar, jungle, expected):
    body = gzip.compress(json.dumps(BODY).encode())
    response = sidecar.request(
        "POST", f"/{jungle}/_search", body, {"Content-Encoding": "gzip", "Accept-Encoding": "gzip"}
    )
    assert "Content-Encoding" not in response.headers
    assert response.json()["aggregations"]["topics"] == expected


def test_q_replaces_the_query(sidecar, jungle, expected):
    assert tree(sidecar, jungle, params="q=jaguar&df=text", query={"match_none": {}}) == expected
    assert tree(sidecar, jungle, params=urlencode({"q": "topic:cat jaguar", "default_operator": "AND"}))["total"] == 20


def test_pretty_and_total_as_int(sidecar, jungle, expected):
    response = sidecar.request("POST", f"/{jungle}/_search?pretty&rest_total_hits_as_int=true", BODY)
    assert b'\n      "sampled": 60,\n' in response.body
    assert (response.json()["hits"]["total"], response.json()["aggregations"]["topics"]) == (60, expected)


def test_typed_keys(sidecar, jungle):
    subs = {"aggs": {"top": {"max": {"field": "n"}}}}
    aggs = {"f": {"filter": JAGUAR, "aggs": {"a": TREE["topics"] | subs, "b": FACET["topics"] | subs}}}
    inside = search(sidecar, jungle, "typed_keys=true", aggs=aggs)["aggregations"]["filter#f"]
    assert inside.keys() == {"doc_count", "qclust#a", "sterms#b"}
    assert inside["sterms#b"]["buckets"][0].keys() == {"key", "doc_count", "max#top"}
    assert "max#top" in inside["qclust#a"]["buckets"][0]


@pytest.mark.parametrize(
    "paths",
    [
        "hits.hits._id",
        "hits.total,aggregations.by.buckets.key",
        "-took,-hits.hits._source.te*,-aggregations.topics",
        "**._source.n,_shards.*,-**.failed",
        "h*s.**.value,aggregations.by.**",
        "hits.max_score,hits.hits.sort",
        "nothing.here",
    ],
)
def test_filter_path_works_as_the_engines_does(sidecar, engine, jungle, paths):
    body = {"query": JAGUAR, "sort": "n"}
    by = {"by": {"terms": {"field": "topic"}}}
    direct = search(engine, jungle, f"filter_path={paths}", aggs=by, **body)
    assert search(sidecar, jungle, f"filter_path={paths}", aggs=by | TREE, **body) == direct


def test_filter_path_reaches_into_the_tree(sidecar, jungle, expected):
    keys = [{"key": bucket["key"]} for bucket in expected["buckets"]]
    result = search(sidecar, jungle, "filter_path=aggregations.*.buckets.key", **BODY)
    assert result == {"aggregations": {"topics": {"buckets": keys}}}
    slim = search(sidecar, jungle, "filter_path=-**.filter", **BODY)["aggregations"]["topics"]
    assert all("filter" not in bucket for bucket in every_bucket(slim))


@pytest.mark.parametrize(("params", "headers"), [("?format=yaml", {}), ("", {"Accept": "application/cbor"})])
def test_other_reply_formats_are_refused(sidecar, jungle, params, headers):
    assert "only as JSON" in refusal(sidecar, f"/{jungle}/_search{params}", BODY, headers=headers)


def test_scroll_opens_one_context_and_goes_on(sidecar, engine, make_index):
    index = make_index(jaguars(), MAPPINGS)
    first = search(sidecar, index, "scroll=1m", **BODY)
    assert first["aggregations"]["topics"]["sampled"] == 60
    assert engine.request("GET", f"/{index}/_stats/search").json()["_all"]["total"]["search"]["scroll_current"] == 1
    following = sidecar.request("POST", "/_search/scroll", {"scroll_id": first["_scroll_id"]}).json()
    assert len(following["hits"]["hits"]) == 2
    assert "slice" in refusal(sidecar, f"/{index}/_search?scroll=1m", BODY | {"slice": {"id": 0, "max": 2}})


def test_a_point_in_time_holds_the_tree_still(sidecar, engine, make_index):
    index = make_index(jaguars(), MAPPINGS)
    opened = engine.request("POST", f"/{index}/_search/point_in_time?keep_alive=1m").json()
    pit = {"id": opened.get("pit_id") or engine.request("POST", f"/{index}/_pit?keep_alive=1m").json()["id"]}
    first = tree(sidecar, "", query=JAGUAR, pit=pit, sort="n")
    assert all(len(selected(engine, index, bucket)) == bucket["doc_count"] for bucket in first["buckets"])
    engine.request("POST", f"/{index}/_delete_by_query?refresh", {"query": {"term": {"topic": "cat"}}})
    assert first["sampled"] == 60
    assert tree(sidecar, "", query=JAGUAR, pit=pit, sort="n", search_after=[9]) == first
    assert "[titel]" in refusal(sidecar, "/_search", {"pit": pit, "aggs": {"t": {"qclust": {"fields": ["titel"]}}}})


def test_aliases_wildcards_and_date_math(sidecar, engine, jungle, expected):
    alias = f"{jungle}.cats"
    engine.request("PUT", f"/{jungle}/_alias/{alias}", {"filter": {"term": {"topic": "cat"}}})
    result = tree(sidecar, alias, query=JAGUAR)
    assert result["total"] == 20
    assert all(len(selected(engine, alias, bucket)) == bucket["doc_count"] for bucket in result["buckets"])
    engine.request("DELETE", f"/{jungle}/_alias/{alias}")
    for indices in (f"{jungle}*", quote(f"<{jungle}>,<missing-{{now/d}}>", safe="")):
        found = tree(sidecar, indices, params="ignore_unavailable=true", query=JAGUAR)
        assert [bucket["key"] for bucket in found["buckets"]] == [bucket["key"] for bucket in expected["buckets"]]


def test_msearch_answers_each_search_by_itself(sidecar, engine, jungle, expected):
    plain = {"query": JAGUAR, "size": 1}
    lines = ndjson(
        *({}, plain),
        *({"index": [jungle], "ignore_unavailable": True}, BODY),
        *({}, {"aggs": {"t": {"qclust": {"depth": 1}}}}),
        *({"index": f"{jungle}-missing"}, BODY),
        *({}, {"aggs": {"t": {"qclust": {"fields": ["titel"]}}}}),
    )
    responses = sidecar.request("POST", f"/{jungle}/_msearch", lines + b"\n" + ndjson(BODY)).json()["responses"]
    assert [response["status"] for response in responses] == [200, 200, 400, 404, 400, 200]
    assert responses[0]["hits"] == search(engine, jungle, **plain)["hits"]
    assert responses[1]["aggregations"]["topics"] == responses[5]["aggregations"]["topics"] == expected
    assert "[depth]" in responses[2]["error"]["reason"]


def test_msearch_takes_the_reply_parameters(sidecar, jungle):
    target = "/_msearch?typed_keys&filter_path=responses.aggregations.*.sampled"
    response = sidecar.request("POST", target, ndjson({"index": jungle}, {}, {"index": jungle}, BODY))
    assert response.json() == {"responses": [{"aggregations": {"qclust#topics": {"sampled": 60}}}]}


def test_msearch_limits_its_clustered_searches(sidecar, jungle):
    body = {"size": 0, "query": {"match_none": {}}, "aggs": TREE}
    responses = sidecar.request("POST", f"/{jungle}/_msearch", ndjson({}, body) * 21).json()["responses"]
    assert [response["status"] for response in responses] == [200] * 20 + [400]


def test_an_async_search_comes_back_finished(before_elastic, jungle, expected):
    params = "wait_for_completion_timeout=0s&keep_on_completion=true&keep_alive=1m&batched_reduce_size=64"
    response = before_elastic.request("POST", f"/{jungle}/_async_search?{params}", BODY)
    result = response.json()
    assert (result["is_running"], result["is_partial"], "id" in result) == (False, False, False)
    assert result["start_time_in_millis"] <= result["expiration_time_in_millis"]
    assert result["response"]["aggregations"]["topics"] == expected
    assert response.headers["X-Elasticsearch-Async-Is-Running"] == "?0"
    assert "id" in before_elastic.request("POST", f"/{jungle}/_async_search?{params}", {"query": JAGUAR}).json()


@pytest.mark.parametrize(("endpoint", "kind"), [("_search", "json"), ("_msearch", "x-ndjson")])
def test_vendor_media_types(before_elastic, jungle, expected, endpoint, kind):
    vendor = "application/vnd.elasticsearch+{}; compatible-with=8"
    headers = {"Accept": vendor.format("json"), "Content-Type": vendor.format(kind)}
    body = BODY if endpoint == "_search" else ndjson({}, BODY)
    response = before_elastic.request("POST", f"/{jungle}/{endpoint}", body, headers)
    assert response.headers["Content-Type"].startswith("application/vnd.elasticsearch+json")
    assert response.headers["X-Elastic-Product"] == "Elasticsearch"
    assert response.json().get("responses", [response.json()])[0]["aggregations"]["topics"] == expected


@pytest.mark.parametrize("route", ["_search", "_msearch", "_count"])
@pytest.mark.parametrize("encoding", ["gzip", "deflate"])
def test_a_body_that_is_not_compressed_as_it_claims_gets_a_400(sidecar, jungle, route, encoding):
    reason = refusal(sidecar, f"/{jungle}/{route}", b"\xff not compressed", headers={"Content-Encoding": encoding})
    assert f"Content-Encoding [{encoding}]" in reason


@pytest.mark.parametrize("window", [zlib.MAX_WBITS, -zlib.MAX_WBITS])
def test_deflate_is_read_with_or_without_its_header_as_the_engine_reads_it(sidecar, engine, jungle, window):
    def send(endpoint, body):
        packed = zlib.compress(json.dumps(body).encode(), wbits=window)
        return endpoint.request("POST", f"/{jungle}/_search", packed, {"Content-Encoding": "deflate"}).json()

    reply = send(sidecar, {"query": JAGUAR, "aggs": TREE})
    assert reply["aggregations"]["topics"]["buckets"] and reply["hits"] == send(engine, {"query": JAGUAR})["hits"]


def test_a_search_in_an_encoding_that_qclust_lacks_is_left_to_the_engine(sidecar, engine, jungle):
    request = "POST", f"/{jungle}/_search", {"query": JAGUAR}, {"Content-Encoding": "unheard-of"}
    assert sidecar.request(*request).json()["hits"] == engine.request(*request).json()["hits"]
