"""The differential test: a request gets the same status, headers and body from the sidecar as from the engine."""

import gzip
import json
import re
import zlib
from http.client import HTTPResponse

import pytest

MATCH = {"query": {"match": {"text": "jaguar"}}, "aggs": {"years": {"terms": {"field": "year"}}}}
MATCH_JSON = json.dumps(MATCH).encode()
MATCH_ALL_CBOR = b"\xa1\x65query\xa1\x69match_all\xa0"
ODD_IDS = {"a/b": "a%2Fb", "..": "..", ".": "%2E", "a b+c": "a%20b%2Bc", "100%": "100%25", "ü?#": "%c3%bc%3F%23"}
GZIPPED = {"Content-Encoding": "gzip"}

# Method, target, body and headers. INDEX stands for the index's name, and a tuple for a body sent in chunks.
READS = [
    ("GET", "/"),
    ("HEAD", "/"),
    ("GET", "/?pretty&format=yaml"),
    ("HEAD", "/INDEX"),
    ("HEAD", "/INDEX-missing"),
    ("GET", "/INDEX/_mapping"),
    ("OPTIONS", "/INDEX/_search"),
    ("PATCH", "/INDEX/_search"),
    ("PUT", "/INDEX/_search"),
    ("GET", "/_no_such/route/at/all"),
    ("GET", "//INDEX//_count"),
    ("GET", "/INDEX/_count/"),
    ("GET", "/_cat/indices/INDEX?v&h=index,docs.count"),
    ("GET", "/_cat/indices/INDEX?h=index", None, {"Accept": "application/json"}),
    ("GET", "/%3CINDEX-%7Bnow%2Fy%7Byyyy%7D%7D%3E/_search"),
    ("GET", "/INDEX*,-INDEX-x/_count?ignore_unavailable=true"),
    *[(method, f"/INDEX/_doc/{encoded}") for encoded in ODD_IDS.values() for method in ("GET", "HEAD")],
    ("GET", "/INDEX/_doc/missing"),
    ("GET", "/INDEX/_doc/%zz"),
    ("GET", "/INDEX/_source/big"),
    ("GET", "/INDEX/_source/big", None, {"Accept-Encoding": "gzip"}),
    ("GET", "/INDEX/_search?q=text:jaguar+AND+year:%5B1+TO+*%5D&filter_path=hits.hits._id"),
    ("GET", '/INDEX/_search?q="jaguar"|{x}&_source=false'),
    ("GET", "/INDEX/_search?no_such_parameter=1"),
    ("GET", "/INDEX/_count?q=" + "a" * 3_800),
    ("GET", "/INDEX/_count", None, {"Cookie": "a" * 7_000}),
    ("GET", "/INDEX/_count", None, {"X-Opaque-Id": "trace me"}),
    ("GET", "/INDEX/_search", MATCH),
    ("POST", "/INDEX/_search", MATCH),
    ("POST", "/INDEX/_search?pretty&typed_keys", MATCH),
    ("POST", "/INDEX/_search", MATCH, {"Accept-Encoding": "gzip"}),
    ("POST", "/INDEX/_search", (MATCH_JSON[:9], MATCH_JSON[9:])),
    ("POST", "/INDEX/_search", gzip.compress(MATCH_JSON), GZIPPED),
    ("POST", "/INDEX/_search", (gzip.compress(MATCH_JSON),), GZIPPED),
    ("POST", "/INDEX/_search", zlib.compress(MATCH_JSON), {"Content-Encoding": "deflate"}),
    ("POST", "/INDEX/_search?filter_path=hits.total", MATCH_ALL_CBOR, {"Content-Type": "application/cbor"}),
    ("POST", "/INDEX/_count", b"query:\n  match_all: {}\n", {"Content-Type": "application/yaml"}),
    ("POST", "/INDEX/_search", MATCH_JSON, {"Content-Type": "text/plain"}),
    ("POST", "/INDEX/_search", b'{"size": 0 /* a comment */}'),
    ("POST", "/INDEX/_search", b'{"size": 0, "size": 1}'),
    ("POST", "/INDEX/_search", b'{"query": {"match": '),
    ("POST", "/INDEX/_search", b"\xff\xfe\x00"),
    ("POST", "/INDEX/_search", b""),
    ("POST", "/INDEX/_search", {"query": {"no_such_query": {}}}),
    ("POST", "/INDEX/_search", {"query": {"match": {"text": "qclust"}}}),
    ("POST", "/INDEX/_search", {"size": 20_000}),
    ("POST", "/INDEX-missing/_search", MATCH),
    ("POST", "/INDEX/_msearch", b"{}\n" + MATCH_JSON + b"\n\n{}\n", {"Content-Type": "application/x-ndjson"}),
    ("POST", "/INDEX/_msearch", b"{}\n" + MATCH_JSON),
    ("POST", "/INDEX/_mget", {"ids": ["a/b", "missing"]}),
    ("POST", "/_search/scroll", {"scroll_id": "nonsense"}),
    ("POST", "/_bulk", b"not json\n"),
    ("PUT", "/INDEX/_create/big", {"text": "it exists"}),
    ("PUT", "/INDEX/_doc/bad", {"year": "not a number"}),
]

BULK = b'{"index": {"_id": "1"}}\n{"text": "one"}\n{"delete": {"_id": "2"}}\n{"create": {"_id": "1"}}\n{}\n'
WRITES = [
    *[("PUT", f"/INDEX/_doc/{encoded}", {"text": name}) for name, encoded in ODD_IDS.items()],
    ("DELETE", "/INDEX/_doc/.."),
    ("POST", "/INDEX/_update/a%2Fb", {"doc": {"year": 1}}),
    ("POST", "/INDEX/_bulk", BULK),
    ("POST", "/INDEX/_bulk", (BULK[:7], BULK[7:])),
    ("POST", "/INDEX/_bulk?refresh", gzip.compress(BULK), GZIPPED),
    ("GET", "/INDEX/_search?sort=_seq_no"),
    ("DELETE", "/INDEX"),
]


def observe(endpoint, index, method, target, body=None, headers=None):
    """A reply without what differs between any two calls: times taken, and the headers of one connection."""
    body = iter(body) if isinstance(body, tuple) else body
    response = endpoint.request(method, target.replace("INDEX", index), body, headers)
    plain = gzip.decompress(response.body) if response.headers["Content-Encoding"] == "gzip" else response.body
    plain, timed = re.subn(rb'"took" ?: ?\d+', b"", plain)
    ignored = {"server", "date", "connection", "transfer-encoding", *["content-length"] * bool(timed)}
    kept = [(name, value.replace(index, "")) for name, value in response.headers.items() if name.lower() not in ignored]
    return response.status, kept, re.sub(rb'"index_uuid":"[\w-]+"', b"", plain.replace(index.encode(), b""))


@pytest.fixture(scope="module")
def index(make_index):
    docs = {name: {"text": "jaguar", "year": year} for year, name in enumerate(ODD_IDS)}
    return make_index(docs | {"big": {"text": " ".join(map(str, range(200_000)))}})


@pytest.mark.parametrize("case", READS, ids=lambda case: f"{case[0]} {case[1][:50]}")
def test_a_request_gets_the_engines_own_reply(engine, sidecar, index, case):
    assert observe(sidecar, index, *case) == observe(engine, index, *case)


def test_writes_have_the_same_effect(engine, sidecar, make_index):
    relayed, direct = make_index(), make_index()
    for case in WRITES:
        expected = observe(engine, direct, *case)
        assert expected[0] < 300, case
        assert observe(sidecar, relayed, *case) == expected


def test_unescaped_utf8_in_the_target_is_sent_as_it_came(engine, sidecar, index):
    def fetch(endpoint):
        with endpoint.connect() as connection:
            connection.sendall(f"GET /{index}/_doc/é HTTP/1.1\r\nHost: x\r\n\r\n".encode())
            response = HTTPResponse(connection)
            response.begin()
            return response.status, response.read()

    assert fetch(sidecar) == fetch(engine)


def test_the_body_limit_does_not_cap_relayed_writes(engine, start_sidecar, make_index):
    name = make_index(mappings={"enabled": False})
    line = b'{"index": {}}\n{"text": "%b"}\n' % (b"x" * 100_000)
    sidecar = start_sidecar("--max-body-mb", 1)
    for body in (line * 50, iter([line] * 50)):
        assert sidecar.request("POST", f"/{name}/_bulk?refresh", body).json()["errors"] is False
    assert engine.request("GET", f"/{name}/_count").json()["count"] == 100
