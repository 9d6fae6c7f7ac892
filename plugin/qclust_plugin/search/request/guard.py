"""Keeping `_qclust` from the routes that can't resolve it.

The engine has no such field. So a `must_not` on it would match everything, and `_delete_by_query` would delete it all.
"""

from typing import Any

import msgspec

from qclust import InputError
from qclust_index.engine import Engine, decoded
from qclust_index.errors import HttpError
from qclust_plugin.http.messages import Call
from qclust_plugin.search.request.queries import as_object
from qclust_plugin.search.request.virtual import FIELD, may_mention, names_field

# Endpoints whose bodies hold queries, some of them as the filter of an alias or in a job to run later.
ENDPOINTS = {
    *("_delete_by_query", "_update_by_query", "_reindex", "_count", "_validate", "_explain", "_field_caps"),
    *("_alias", "_aliases", "_rollover", "_clone", "_shrink", "_split"),
    *("_template", "_index_template", "_component_template", "_scripts"),
    *("_search", "_msearch", "_asynchronous_search", "_knn_search", "_mvt", "_terms_enum", "_rank_eval", "_graph"),
    *("_sql", "_query", "_eql", "_transform", "_rollup", "_enrich", "_watcher"),
}


def holds_query(call: Call) -> bool:
    creates_index = call.method == "PUT" and len(call.path) == 1 and not call.path[0].startswith("_")
    return creates_index or not ENDPOINTS.isdisjoint(call.path[:2])


def refuse_in_url(call: Call) -> None:
    query = {"query": call.params.get("q"), "default_field": call.params.get("df")}
    if "q" in call.params and names_field({"query_string": query}):
        raise _refusal()


def refuse_in_body(call: Call, body: bytes, engine: Engine) -> None:
    if not may_mention(body):
        return
    try:
        lines = body.splitlines() if "_msearch" in call.path else [body]
        requests = [decoded(line, Any) for line in lines if line.strip()]
        if call.path[-2:] in (["_search", "template"], ["_msearch", "template"]):
            requests = [_rendered(engine, each) for each in requests]
        named = names_field(requests)
    except HttpError:  # not JSON. It may be YAML, CBOR or SMILE, which we can't parse, so any mention is refused.
        named = FIELD.encode() in body.replace(b"\\", b"")
    if named:
        raise _refusal()


def _rendered(engine: Engine, request: Any) -> Any:
    """The search that a template makes. Only the engine can tell whether a parameter becomes a field or a value."""
    template = {key: value for key, value in as_object(request).items() if key in ("id", "source", "params")}
    if not (template and may_mention(msgspec.json.encode(template))):
        return None
    try:
        return engine.json("POST", "/_render/template", template)
    except HttpError:
        return {"template": template}


def _refusal() -> InputError:
    return InputError(
        f"[{FIELD}] can't be used here, only in the JSON body of _search, _msearch or _async_search. "
        "Use the [filter] of a bucket from the [qclust] aggregation, which is plain query DSL."
    )
