"""What qclust asks the engine, and what the caller is told when part of it fails. A scripted engine plays faults."""

import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler

import pytest

from support.double import elasticsearch_double
from support.filing import counter
from support.http import eventually, serving
from support.searching import FACET, JAGUAR, TREE, jaguars, search
from support.variants import holding

SHARDS = {"total": 2, "successful": 2, "failed": 0}
HITS = {"total": {"value": 30}, "hits": [{"_index": "docs", "_id": str(d["n"]), "_source": d} for d in jaguars(30)]}
REPLY = {"took": 1, "timed_out": False, "_shards": SHARDS, "hits": HITS}
BUSY = {"error": {"root_cause": [{"type": "rejected_execution_exception", "reason": "queue is full"}]}, "status": 429}


class Scripted(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])) or b"{}")
        kind = (
            "sample" if body.get("track_total_hits") else "count" if "enclosing" in body.get("aggs", {}) else "search"
        )
        self.script["seen"].append((kind, body))
        kind = "field_caps" if "_field_caps" in self.path else kind
        if "together" in self.script:
            self.script["together"].wait(20)
        status, reply = self.script.get(kind, (200, REPLY))
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.close_connection = status is None
        self.send_response_only(status or 200)
        self.send_header("Content-Length", str(len(data) + self.close_connection))
        self.end_headers()
        self.wfile.write(data)


@pytest.fixture(scope="module")
def sidecar(start_sidecar):
    with serving(Scripted) as engine:
        yield start_sidecar(upstream=engine)


@pytest.fixture(autouse=True)
def script():
    Scripted.script = {"seen": []}
    return Scripted.script


def sample_of(script):
    (sample,) = (body for kind, body in script["seen"] if kind == "sample")
    return sample


def test_the_default_path_is_two_requests_side_by_side(sidecar, script):
    script["together"] = threading.Barrier(2)  # neither is answered until both have arrived
    assert search(sidecar, "docs", query=JAGUAR, aggs=TREE | {"again": TREE["topics"]})["aggregations"]["again"][
        "buckets"
    ]
    assert sorted(kind for kind, _ in script["seen"]) == ["sample", "search"]


def test_only_the_named_fields_are_fetched(sidecar, script):
    search(sidecar, "docs", aggs={"t": {"qclust": {"fields": ["title^2"]}}}, highlight={"fields": {"text": {}}})
    assert sample_of(script)["_source"]["includes"] == ["title"]
    assert "highlight" not in sample_of(script)


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ((429, BUSY), "rejected_execution_exception"),
        ((503, b"<html>Down</html>"), "engine_exception"),
        ((200, b"<html>Sign in</html>"), "engine_reply_exception"),
        ((None, REPLY), "engine_disconnected_exception"),
    ],
)
def test_a_failed_sample_keeps_the_hits(sidecar, script, reply, kind):
    script["sample"] = reply
    result = search(sidecar, "docs", aggs=TREE | {"facet": FACET["topics"]})
    topics, facet = result["aggregations"].values()
    assert result["hits"] == HITS
    assert (topics["buckets"], topics["error"]["type"]) == ([], kind)
    assert (facet["buckets"], facet["meta"]["qclust"]["error"]["type"]) == ([], kind)
    clicked = sidecar.request("POST", "/docs/_search", {"query": {"term": {"_qclust": "Cars"}}})
    assert kind in clicked.headers["Warning"]


def test_a_partial_sample_says_so(sidecar, script):
    shards = {"total": 2, "successful": 1, "failed": 1, "failures": [{"shard": 1, "reason": {"type": "io_exception"}}]}
    script["sample"] = 200, REPLY | {"_shards": shards, "timed_out": True}
    topics = search(sidecar, "docs", aggs=TREE)["aggregations"]["topics"]
    assert (topics["_shards"], topics["timed_out"], bool(topics["buckets"])) == (shards, True, True)


def test_failed_sub_aggregations_keep_the_tree(sidecar, script):
    script["count"] = 429, BUSY
    aggs = {"t": {"qclust": {}, "aggs": {"top": {"max": {"field": "n"}}}}}
    result = search(sidecar, "docs", aggs=aggs)["aggregations"]["t"]
    assert result["error"]["reason"] == "queue is full"
    assert "top" not in result["buckets"][0]


def test_running_out_of_time_keeps_the_hits(start_sidecar):
    with serving(Scripted) as engine:
        result = search(start_sidecar("--time-budget", 0.000001, upstream=engine), "docs", aggs=TREE)
    topics = result["aggregations"]["topics"]
    assert result["hits"] == HITS
    assert (topics["buckets"], topics["other"]["doc_count"]) == ([], 30)
    assert topics["error"]["type"] == "clustering_timeout_exception"


KNN = {"field": "vector", "query_vector": [1, 0], "num_candidates": 50}
RRF = {"retrievers": [{"standard": {"query": JAGUAR}}, {"knn": KNN | {"k": 20}}]}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"knn": KNN | {"k": 30}}, {"knn": [KNN | {"k": 30}], "size": 200}),
        ({"knn": KNN, "query": JAGUAR, "size": 5}, {"knn": [KNN | {"k": 5}], "query": JAGUAR}),
        ({"retriever": {"rrf": RRF}}, {"retriever": {"rrf": RRF}, "size": 10}),
        ({"retriever": {"rrf": RRF | {"rank_window_size": 80}}}, {"size": 80}),
        ({"query": {"hybrid": {"queries": [JAGUAR]}}}, {"query": {"hybrid": {"queries": [JAGUAR]}}, "size": 200}),
    ],
)
def test_vector_searches_and_retrievers_are_sampled_within_their_rules(sidecar, script, body, expected):
    """The local engine has neither, so this checks the request against what Elasticsearch documents."""
    inside = {"f": {"filter": {"term": {"topic": "cat"}}, "aggs": TREE}}
    assert search(sidecar, "docs", aggs=inside, **body)["aggregations"]["f"]["topics"]["buckets"]
    sample = sample_of(script)
    assert expected.items() <= sample.items()
    assert sample["post_filter"] == {"bool": {"filter": [{"term": {"topic": "cat"}}]}}
    assert "sort" not in sample
    assert not {"query", "retriever"} <= sample.keys()


def test_a_click_in_a_vector_searchs_filter(sidecar, script):
    key = search(sidecar, "docs", knn=KNN, aggs=FACET)["aggregations"]["topics"]["buckets"][0]["key"]
    before = sample_of(script)
    script["seen"].clear()
    search(sidecar, "docs", knn=KNN | {"filter": {"term": {"_qclust": key}}})
    assert sample_of(script) == before
    assert "ids" in script["seen"][-1][1]["knn"]["filter"]["constant_score"]["filter"]


def test_scope_all_never_passes_off_the_samples_counts(sidecar, script):
    text = {"text": {"searchable": True}}
    script |= {
        "field_caps": (200, {"indices": ["docs"], "fields": {"title": text, "text": text}}),
        "count": (429, BUSY),
    }
    reply = search(sidecar, "docs", query=JAGUAR, aggs={"topics": {"qclust": {"scope": "all"}}})
    result = reply["aggregations"]["topics"]
    assert (reply["hits"], result["error"]["reason"]) == (HITS, "queue is full")
    assert (result["buckets"], result["other"]) == ([], {"doc_count": 30, "filter": {"match_all": {}}})


def test_a_search_that_waits_for_its_turn_has_fetched_no_sample(start_sidecar, engine, jungle):
    def is_sample(request):
        if b"track_total_hits" in request.body:
            samples.append(request)
        return b"track_total_hits" in request.body

    samples, release, large = [], threading.Event(), {"t": {"qclust": {"sample_size": 10_000}}}
    with elasticsearch_double(engine, variants=[holding(is_sample, release)]) as double, ThreadPoolExecutor(30) as pool:
        sidecar = start_sidecar("--time-budget", 4, upstream=double)
        eventually(lambda: sidecar.request("GET", "/_qclust/health").status == 200)
        searches = [pool.submit(search, sidecar, jungle, aggs=large) for _ in range(30)]
        try:
            eventually(lambda: sum(each.done() for each in searches) == 28 or len(samples) > 2)
            assert len(samples) == 2
        finally:
            release.set()
        replies = [each.result() for each in searches]
    assert all(reply["hits"]["total"]["value"] == 60 for reply in replies)
    errors = Counter(reply["aggregations"]["t"].get("error", {}).get("type") for reply in replies)
    assert errors == {None: 2, "clustering_busy_exception": 28}
    assert counter(sidecar, 'qclust_clustering_seconds_count{outcome="busy"}') == 28
