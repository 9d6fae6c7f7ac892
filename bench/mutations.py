"""Good requests on every kind of route, and seeded ways to spoil them."""

import gzip
import json
import random
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import quote

INDEX = "docs"
QUERY = {"match": {"text": "jaguar"}}
DOC = {"title": "Jaguar car", "text": "The jaguar and its dealer, price and gearbox", "tags": ["a", "b"], "n": 1}
DOCS = [DOC, DOC | {"n": 2}, {"title": "Jaguar cat", "text": "rainforest predator", "v": [0.1, 2]}, "a big cat"]
ADDRESSES = [{"_index": INDEX, "_id": "1"}, {"_index": INDEX, "_id": "2", "_routing": "2"}]
OPTIONS = {"fields": ["title^2", "text"], "max_depth": 2, "stop_words": ["its"], "blocked_labels": ["c*"]}
TREE = {"t": {"qclust": OPTIONS | {"sample_size": 20}, "aggs": {"n": {"max": {"field": "n"}}}}}
SEARCHES = [
    {"query": QUERY, "size": 3, "_source": {"includes": ["t*"]}, "aggs": TREE},
    {"query": QUERY, "aggs": {"t": {"qclust": {"scope": "all", "sample_size": 20, "metric": "qgram"}}}},
    {"query": QUERY, "sort": ["n"], "aggs": {"f": {"filter": QUERY, "aggs": {"t": {"qclust": {"profile": "mine"}}}}}},
    {
        "query": {"bool": {"must": [QUERY], "filter": [{"term": {"_qclust": "Car"}}]}},
        "post_filter": {"terms": {"_qclust": ["Cat"]}},
        "aggs": {"t": {"terms": {"field": "_qclust", "size": 5, "order": {"_key": "asc"}}, "meta": {"a": 1}}},
    },
]
CLUSTER = {"label": "Cars", "terms": ["car"], "members": [0, 1], "likeness": [1, 0.5], "children": []}
EXPORT = {"qclust_profile": 1, "docs": [{"text": "car"}, {"text": "cat"}], "folders": ["cars", None]}
PROFILE = "/_qclust/profiles/mine"

# A method, a target, and the lines of a body.
GOOD: dict[str, list[tuple[str, str, list[Any]]]] = {
    "own routes": [
        ("POST", "/_qclust/cluster", [{"docs": DOCS, **OPTIONS, "language": "en", "granularity": 1}]),
        ("POST", "/_qclust/cluster", [{"docs": DOCS, "metric": "qgram", "threshold": 0.4, "label_field": "title"}]),
        ("POST", "/_qclust/cluster", [{"docs": DOCS, "vector_field": "v", "profile": "mine", "merge": "deep"}]),
        (
            "POST",
            "/_qclust/cluster",
            [{"docs": [{"x": 1, "y": 2.5}, {"x": 2, "y": 2}, {"x": 9}], "metric": "euclidean"}],
        ),
        ("POST", "/_qclust/read?name=a.jsonl&encoding=utf-8", DOCS[:3]),
        ("POST", "/_qclust/read?name=a.csv&header=true", [b'title,n\n"Jaguar, a car",1\nA cat,2']),
        *(
            ("POST", f"/_qclust/export?format={form}", [{"docs": DOCS, "tree": tree}])
            for form in ("csv", "html")
            for tree in [{"clusters": [CLUSTER], "other": [2, 3], "fields": ["title"]}]
        ),
        ("POST", f"{PROFILE}/_file", [{"folder": "cars/new", "docs": ADDRESSES}]),
        ("POST", f"{PROFILE}/_file", [{"folder": "cats", "index": INDEX, "filter": {"ids": {"values": ["4"]}}}]),
        ("POST", f"{PROFILE}/_unfile", [{"docs": ADDRESSES[:1]}]),
        ("POST", f"{PROFILE}/_resample", [{}, {"index": INDEX}]),
        ("POST", f"{PROFILE}/_move_folder", [{"folder": "cats", "to": "pets/cats"}]),
        ("POST", f"{PROFILE}/_delete_folder", [{"folder": "pets"}]),
        ("POST", f"{PROFILE}/_threshold", [{"threshold": 0.4, "metric": "qgram"}]),
        ("POST", f"{PROFILE}/_import", [EXPORT]),
        ("POST", f"{PROFILE}/_bind", [{"index": "absent"}]),
        ("POST", f"{PROFILE}/_unbind", [{"index": INDEX}]),
        ("POST", "/_qclust/profiles/bound/_apply", [{"index": INDEX, "size": 5, "slices": 1, "cursor": None}]),
        ("POST", "/_qclust/profiles/_erase", [{"docs": ADDRESSES[:1]}]),
        ("GET", f"{PROFILE}/_filings?folder=cars&from=0&size=5", []),
        ("GET", f"{PROFILE}/_export", []),
        ("GET", "/_qclust/static/index.html", []),
    ],
    "searches": [
        *(("POST", f"/{INDEX}/_search?typed_keys=true&filter_path=-took", [search]) for search in SEARCHES),
        ("POST", f"/{INDEX}/_search?q=jaguar&size=2", [{"aggs": TREE}]),
        ("POST", f"/{INDEX}/_async_search?keep_alive=1m", SEARCHES[:1]),
        ("POST", f"/{INDEX}/_count", [{"query": {"term": {"_qclust": "Car"}}}]),
    ],
    "_msearch": [("POST", f"/{INDEX}/_msearch", [{"index": INDEX}, each, {}, {"query": QUERY}]) for each in SEARCHES],
    "_bulk": [
        ("POST", "/written/_bulk", [{"index": {"_id": "1"}}, DOC, {"delete": {"_id": "2"}}, {"create": {}}, DOC]),
        ("POST", "/_bulk?refresh=false", [{"index": {"_index": "written"}}, DOC | {"qclust": {"bound": ["cars"]}}]),
        ("POST", "/written/_bulk", [{"update": {"_id": "1"}}, {"doc": DOC, "doc_as_upsert": True}]),
        ("PUT", "/written/_doc/3", [DOC]),
    ],
}

WORDS = ["qclust", "_qclust", "aggs", "query", "bool", "filter", "terms", "field", "fields", "index", "_index", "_id"]
WORDS += [
    "docs",
    "knn",
    "pit",
    "collapse",
    "_source",
    "profile",
    "scope",
    "all",
    "hamming",
    "levenshtein",
    "jaro_winkler",
]
TEXTS = [
    "",
    " ",
    "*",
    ".",
    "..",
    "a..b",
    "a/b",
    "^",
    "a^x",
    "%",
    "(",
    "\x00",
    "\n",
    "\ud800",
    "İß😀",
    "_all",
    "-1",
    "x" * 9_000,
]
NUMBERS = [0, -1, 1.5, 2**31, 2**63, 10**30, 1e308, 5e-324, float("nan"), float("inf")]
VALUES = [
    None,
    True,
    [],
    {},
    [[]],
    [None],
    [{}],
    {"": {}},
    ["a"] * 2_000,
    TREE,
    QUERY,
    *WORDS,
    *TEXTS * 2,
    *NUMBERS * 2,
]
SCRAPS = [
    b"\n",
    b"\r\n",
    b"\xff",
    b"\x00",
    b'"',
    b"\\",
    b"{",
    b"]",
    b",",
    b"/*",
    b"\xef\xbb\xbf",
    b"\\ud800",
    b"9" * 5_000,
]
PARAMS = ["source", "source_content_type", "q", "size", "from", "scroll", "filter_path", "format", "pretty", "_source"]
PARAMS += ["routing", "pipeline", "typed_keys", "folder", "input", "sheet", "encoding", "header", "name"]
HEADERS = {
    "Content-Type": ["", "text/plain", "application/cbor", "application/json; charset=utf-16", "/json", "\xff"],
    "Content-Encoding": ["gzip", "deflate", "br", "gzip, gzip", "\xff"],
    "Accept": ["application/yaml", "application/vnd.elasticsearch+json; compatible-with=x", ";;", "\xff"],
    "Authorization": ["", "Basic", "Basic \xff", "ApiKey " + "A" * 9_000],
    "Origin": ["null", "\xff", "["],
    "Range": ["bytes=9-1", "bytes=99999999-", "x"],
}


class Request(NamedTuple):
    family: str
    method: str
    target: str
    headers: dict[str, str]
    body: bytes

    @property
    def misframed(self) -> bool:
        return bool(self.headers.keys() & {"Content-Length", "Transfer-Encoding"})


def spoiled(seed: int) -> Request:
    """A good request with one to three faults. A few of the results are odd but legal."""
    draw = random.Random(seed)
    family = draw.choice(["own routes", *GOOD])
    method, target, lines = draw.choice(GOOD[family])
    headers = {"Content-Type": "application/json"}
    kinds = ["value", "bytes", "target", "method", "header", "nesting", "framing", "bomb"]
    faults = draw.choices(kinds, [55, 15, 14, 2, 8, 3, 2.8, 0.2], k=draw.choice([1, 1, 1, 2, 3]))
    for _ in range(faults.count("value")):
        lines = _with_bad_value(lines, draw)
    body = b"".join((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n" for line in lines)
    for fault in faults:
        at = draw.randint(0, len(body))
        match fault:
            case "bytes":
                body = draw.choice([body[:at], body[:at] + body[at + 3 :], body[:at] + draw.choice(SCRAPS) + body[at:]])
            case "nesting":
                depth = draw.choice([99, 101, 990, 50_000])
                body = body.replace(b"{", b'{"deep": ' + b"[" * depth + b"]" * depth + b", ", draw.randint(1, 3))
            case "bomb":
                body, headers["Content-Encoding"] = _bomb(), "gzip"
            case "method":
                method = draw.choice(["GET", "HEAD", "PUT", "PATCH", "OPTIONS"])
            case "header":
                name = draw.choice(list(HEADERS))
                headers[name] = draw.choice(HEADERS[name])
            case "framing":
                lengths = [{"Content-Length": each} for each in ("-1", "x", str(len(body) + 9), str(10**20))]
                headers |= draw.choice([*lengths, {"Transfer-Encoding": "chunked"}, {"Transfer-Encoding": "zip"}])
            case "target":
                target = _with_bad_target(target, draw)
    if not lines and faults == ["value"] * len(faults):
        target = _with_bad_target(target, draw)
    return Request(family, method, target, headers, body)


def _with_bad_target(target: str, draw: random.Random) -> str:
    junk = draw.choice([*(quote(text[:600], errors="surrogatepass") for text in TEXTS), "%zz", "%ff", "%2F", "{"])
    if draw.random() < 0.7:
        return f"{target}{'&' if '?' in target else '?'}{draw.choice(PARAMS)}={junk}"
    parts = target.split("/")
    parts[draw.randrange(1, len(parts))] = junk
    return "/".join(parts)


def _with_bad_value(lines: list[Any], draw: random.Random) -> list[Any]:
    lines = [line if isinstance(line, bytes) else json.loads(json.dumps(line)) for line in lines]
    if places := list(_places(lines)):
        holder, key = draw.choice(places)
        change = draw.choice(["replace"] * 4 + ["remove", "add", "rename"])
        if change == "replace":
            holder[key] = draw.choice(VALUES)
        elif change == "remove":
            del holder[key]
        elif isinstance(holder, dict):
            holder[draw.choice(WORDS + TEXTS)] = holder.pop(key) if change == "rename" else draw.choice(VALUES)
        else:
            holder.insert(key, draw.choice(VALUES))
    return lines


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    """Every container and key in a value."""
    for key in value if isinstance(value, dict) else range(min(len(value), 9)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@cache
def _bomb() -> bytes:
    """Twice the default limit on a body, in 200 KB."""
    return gzip.compress(b'{"qclust": "') + gzip.compress(b" " * (1 << 20)) * 200
