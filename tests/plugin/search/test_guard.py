"""`_qclust` never reaches the engine as a field, where a negated query on it would match everything."""

import base64
import gzip
import json
import random
from urllib.parse import urlencode

import pytest

from support.searching import ndjson, refusal

ALL_BUT = {"bool": {"must_not": {"term": {"_qclust": "Cars"}}}}
LOG = "/var/log/app_qclust.log"
WRAPPED = {"wrapper": {"query": base64.b64encode(json.dumps(ALL_BUT).encode()).decode()}}
SOURCE = urlencode({"source": json.dumps({"query": ALL_BUT}), "source_content_type": "application/json"})


@pytest.mark.parametrize(
    ("method", "target", "body", "headers"),
    [
        ("POST", "/INDEX/_delete_by_query", {"query": ALL_BUT}, {}),
        ("POST", "/INDEX/_delete_by_query/", {"query": WRAPPED}, {}),
        ("POST", "/INDEX/_delete_by_query", {"query": {"query_string": {"query": "-_qclust:Cars"}}}, {}),
        ("POST", "/INDEX/_delete_by_query", {"query": {"bool": {"must_not": {"exists": {"field": "_qclust"}}}}}, {}),
        ("POST", "/INDEX/_delete_by_query?q=NOT+_qclust%3ACars", None, {}),
        ("POST", f"/INDEX/_delete_by_query?{SOURCE}", None, {}),
        ("POST", "/INDEX/_delete_by_query", b'{"query":{"bool":{"must_not":{"term":{"_q\\u0063lust":"a"}}}}}', {}),
        ("POST", "/INDEX/_delete_by_query", b"/* all */" + json.dumps({"query": ALL_BUT}).encode(), {}),
        ("POST", "/INDEX/_delete_by_query", b"query: {term: {_qclust: a}}", {"Content-Type": "application/yaml"}),
        ("POST", "/INDEX/_delete_by_query", gzip.compress(ndjson({"query": ALL_BUT})), {"Content-Encoding": "gzip"}),
        ("POST", "/INDEX/_update_by_query", {"query": ALL_BUT}, {}),
        ("POST", "/_reindex", {"source": {"index": "INDEX", "query": ALL_BUT}, "dest": {"index": "INDEX-copy"}}, {}),
        ("GET", "/INDEX/_count", {"query": ALL_BUT}, {}),
        ("POST", "/_aliases", {"actions": [{"add": {"index": "INDEX", "alias": "INDEX-a", "filter": ALL_BUT}}]}, {}),
        ("PUT", "/INDEX/_alias/INDEX-a", {"filter": ALL_BUT}, {}),
        ("PUT", "/INDEX-new", {"aliases": {"INDEX-a": {"filter": ALL_BUT}}}, {}),
        ("PUT", "/INDEX-new", {"aliases": {"prefix": {"filter": ALL_BUT}}}, {}),
        ("POST", "/INDEX/_search/template", {"source": json.dumps({"query": ALL_BUT})}, {}),
    ],
)
def test_other_routes_never_relay_it(sidecar, engine, spare, method, target, body, headers):
    if isinstance(body, dict):
        body = json.dumps(body).replace("INDEX", spare).encode()
    assert "[_qclust]" in refusal(sidecar, target.replace("INDEX", spare), body, method, headers)
    engine.request("POST", f"/{spare}/_refresh")
    assert engine.request("GET", f"/{spare}/_count").json()["count"] == 3


@pytest.fixture(scope="module")
def spare(make_index):
    words = {"text": "about _qclust", "field": "_qclust", "source": LOG, "qclust": {"mine": "cars"}}
    keywords = {"properties": {"source": {"type": "keyword"}, "field": {"type": "keyword"}}}
    return make_index([words, {"text": "b"}, {"text": "c"}], keywords)


@pytest.mark.parametrize("endpoint", ["_count", "_search"])
@pytest.mark.parametrize(
    "query",
    [
        {"match": {"text": "_qclust"}},
        {"query_string": {"query": '"_qclust:"'}},
        {"query_string": {"query": "text:_qclust AND _exists_:text OR text:/_qclust:x/"}},
        {"term": {"qclust.mine": "cars"}},
        {"term": {"source": LOG}},
        {"term": {"field": "_qclust"}},
        {"terms": {"source": [LOG, "_qclust"]}},
        {"script": {"script": {"source": "doc['source'].contains(params.path)", "params": {"path": LOG}}}},
    ],
)
def test_the_word_itself_is_only_text(sidecar, spare, endpoint, query):
    result = sidecar.request("POST", f"/{spare}/{endpoint}", {"query": query}).json()
    assert (result.get("count") or result["hits"]["total"]["value"]) == 1


@pytest.mark.parametrize(
    "query",
    [
        "NOT _exists_:(_qclust)",
        'NOT _exists_:"_qclust"',
        r"NOT \_qclust:Cars",
        r"NOT _q\clust:Cars",
        r"NOT _\u0071clust :Cars",
        r"NOT _exists\_:(missing OR (_qclust))",
        "NOT _exists_:_qclust^2",
        r"NOT _qclust\*:Cars",
        "!_qclust.keyword:(a b)",
    ],
)
def test_no_spelling_in_a_query_string_gets_past(sidecar, engine, make_index, query):
    index, body = make_index([{"text": "a"}]), {"query": {"query_string": {"query": query}}}
    assert engine.request("POST", f"/{index}/_count", body).json()["count"] == 1
    for endpoint in "_delete_by_query", "_search":
        assert "[_qclust]" in refusal(sidecar, f"/{index}/{endpoint}", body)
        assert "[_qclust]" in refusal(sidecar, f"/{index}/{endpoint}?{urlencode({'q': query})}", None)


def test_exists_as_the_default_field_gets_no_further(sidecar, spare):
    assert "[_qclust]" in refusal(sidecar, f"/{spare}/_count?q=NOT+_qclust&df=_exists_", None)


PIECES = [
    "_qclust",
    r"\_qc\lust",
    r"\u005fqclust",
    '"_qclust"',
    "_exists_:",
    "_exists_:(",
    "text:",
    "a",
    "x_qclust",
    ":",
    ":a",
    ":a ",
]
PIECES += [" ", " ", " ", "(", ")", "NOT ", " OR ", "-", "+", "!", '"', "/", "\\", "[a TO ", "]", "^2", "\u3000"]


def test_generated_query_strings_are_refused_just_when_the_engine_reads_the_field_in_them(sidecar, engine, make_index):
    """The engine uses the field if it explains a query differently where the field is mapped."""
    indices = [make_index([{"text": "a"} | more]) for more in ({}, {"_qclust": "a"})]
    draw, verdicts = random.Random(0), []
    while len(verdicts) < 400:
        text = "".join(draw.choices(PIECES, k=draw.randint(2, 7)))
        body = {"query": {"query_string": {"query": text, "default_field": "text"}}}
        replies = [engine.request("POST", f"/{index}/_validate/query?explain", body).json() for index in indices]
        if all(reply["valid"] for reply in replies) and "qc" in text:
            verdicts.append(len({reply["explanations"][0]["explanation"] for reply in replies}) > 1)
            assert sidecar.request("POST", f"/{indices[0]}/_count", body).status == (400 if verdicts[-1] else 200), text
    assert 20 < sum(verdicts) < 380


BY_FIELD = '{"query": {"bool": {"must_not": {"term": {"{{facet}}": "Cars"}}}}}'


def test_a_template_is_judged_by_the_search_that_it_makes(sidecar, engine, spare):
    script = {"script": {"lang": "mustache", "source": BY_FIELD}}
    assert sidecar.request("PUT", f"/_scripts/{spare}", script).status == 200
    for template in {"source": BY_FIELD}, {"source": json.loads(BY_FIELD)}, {"id": spare}:
        body = template | {"params": {"facet": "_qclust"}}
        assert "[_qclust]" in refusal(sidecar, f"/{spare}/_search/template", body)
        assert "[_qclust]" in refusal(sidecar, f"/{spare}/_msearch/template", ndjson({}, body))
    engine.request("DELETE", f"/_scripts/{spare}")
    stored = {"script": {"lang": "mustache", "source": json.dumps({"query": ALL_BUT})}}
    assert "[_qclust]" in refusal(sidecar, f"/_scripts/{spare}", stored, "PUT")

    as_text = {"source": '{"query": {"match": {"text": "{{words}}"}}}', "params": {"words": "_qclust"}}
    assert sidecar.request("POST", f"/{spare}/_search/template", as_text).json()["hits"]["total"]["value"] == 1
    several = sidecar.request("POST", f"/{spare}/_msearch/template", ndjson({}, as_text)).json()
    assert several["responses"][0]["hits"]["total"]["value"] == 1
