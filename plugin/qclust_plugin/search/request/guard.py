"""Keeping `_qclust` from the routes that can't resolve it.

Relayed as it is, a `must_not` on it would match everything, and `_delete_by_query` would delete it all.
"""

import msgspec

from qclust import InputError
from qclust_plugin.http.messages import Call
from qclust_plugin.search.request.virtual import FIELD, in_query_string, may_mention, names_field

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
    if "q" in call.params and (in_query_string(call.params["q"]) or call.params.get("df") == FIELD):
        raise _refusal()


def refuse_in_body(body: bytes) -> None:
    if not may_mention(body):
        return
    try:
        named = names_field(msgspec.json.decode(body))
    except (ValueError, RecursionError):
        named = FIELD.encode() in body  # the engine also reads YAML, CBOR, SMILE and JSON with comments
    if named:
        raise _refusal()


def _refusal() -> InputError:
    return InputError(
        f"[{FIELD}] can't be used here, only in the JSON body of _search, _msearch or _async_search. "
        "Use the [filter] of a bucket from the [qclust] aggregation, which is plain query DSL."
    )
