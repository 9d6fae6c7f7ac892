"""qclust's own routes."""

import gzip
import json

import pytest
from elasticsearch import Elasticsearch

import qclust

DOCS = [
    "The jaguar is a big cat of the rainforest",
    "Big cats such as the jaguar hunt in the rainforest",
    "A rainforest cat, the jaguar swims well",
    "Jaguar car dealers list new prices",
    "Used Jaguar car prices at local dealers",
    "Car dealers offer the new Jaguar sedan",
]
GZIPPED = {"Content-Encoding": "gzip"}


def test_cluster_returns_the_librarys_tree(sidecar):
    body = {"docs": DOCS, "query": "jaguar", "max_depth": 1}
    tree = sidecar.request("POST", "/_qclust/cluster", body).json()
    assert tree["clusters"]
    assert tree == qclust.cluster(DOCS, query="jaguar", max_depth=1).to_dict()
    assert sidecar.request("POST", "/_qclust/cluster", gzip.compress(json.dumps(body).encode()), GZIPPED).json() == tree


def test_the_official_client_accepts_qclusts_replies(sidecar):
    reply = Elasticsearch(sidecar.url, request_timeout=100).perform_request(
        "POST",
        "/_qclust/cluster",
        body={"docs": []},
        headers={"Accept": "application/json", "Content-Type": "application/json"},
    )
    assert reply["clusters"] == []


@pytest.mark.parametrize(
    ("body", "headers", "message"),
    [
        (b"", {}, "not valid JSON"),
        (b'{"docs": ["\xff"]}', {}, "not valid JSON"),
        ([], {}, "needs [docs]"),
        ({"docs": "text"}, {}, "needs [docs]"),
        ({"docs": ["a"] * 10_001}, {}, "at most 10000"),
        ({"docs": DOCS, "max_dept": 1}, {}, "Did you mean [max_depth]"),
        ({"docs": DOCS, "max_depth": 0}, {}, "[max_depth] can't be 0"),
        (b"[" * 101 + b"]" * 101, {}, "100 levels"),
        (b"[" * 100 + b"]" * 100, {}, "needs [docs]"),
        (b"[" * 200_000, {}, "100 levels"),
        (b"plain", GZIPPED, "Content-Encoding [gzip]"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_body_gets_a_400_that_names_the_cause(sidecar, body, headers, message):
    response = sidecar.request("POST", "/_qclust/cluster", body, headers)
    assert response.status == 400
    assert message in response.json()["error"]["reason"]


def test_the_body_limit_counts_bytes_after_decompression(start_sidecar):
    sidecar = start_sidecar("--max-body-mb", 1)
    at_limit = b'{"docs": []}'.ljust(1 << 20)
    for body, status in ((at_limit, 200), (at_limit + b" ", 413)):
        assert sidecar.request("POST", "/_qclust/cluster", body).status == status
        assert sidecar.request("POST", "/_qclust/cluster", iter([body])).status == status
        assert sidecar.request("POST", "/_qclust/cluster", gzip.compress(body), GZIPPED).status == status
    refused = sidecar.request("POST", "/_qclust/cluster", b" " * 30_000_000)
    assert "--max-body-mb" in refused.json()["error"]["reason"]


def test_only_the_clusterer_parses_large_json(sidecar, make_index):
    padding = b" " * (10 << 20)
    assert sidecar.request("POST", "/_qclust/cluster", b'{"docs": []}' + padding).status == 200
    search = f"/{make_index()}/_search"
    assert sidecar.request("POST", search, b"{}" + padding).status == 200
    assert sidecar.request("POST", search, b'{"aggs": {"topics": {"qclust": {}}}}' + padding).status == 413


def test_an_unknown_route_or_method_is_told_the_known_ones(sidecar):
    missing = sidecar.request("GET", "/_qclust/clusters")
    assert missing.status == 404
    assert "/_qclust/cluster," in missing.json()["error"]["reason"]
    wrong = sidecar.request("DELETE", "/_qclust/cluster")
    assert (wrong.status, wrong.headers["Allow"]) == (405, "OPTIONS, POST")


def test_an_unknown_encoding_gets_a_415(sidecar):
    response = sidecar.request("POST", "/_qclust/cluster", b"plain", {"Content-Encoding": "br"})
    assert response.status == 415 and "Content-Encoding [br]" in response.json()["error"]["reason"]
