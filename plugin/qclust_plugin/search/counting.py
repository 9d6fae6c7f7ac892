"""Having the engine count and sub-aggregate the buckets."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from qclust_index.engine import Json, Page, decoded
from qclust_index.errors import HttpError
from qclust_index.queries.dsl import all_of
from qclust_plugin.http.raw_json import opened
from qclust_plugin.search.buckets import OTHER
from qclust_plugin.search.request.aggregations import Terms
from qclust_plugin.search.request.queries import Search
from qclust_plugin.search.request.virtual import FIELD
from qclust_plugin.search.sampling.matches import aggregating, with_query
from qclust_plugin.search.selection import Selection
from qclust_plugin.search.session import Session


class Counts(NamedTuple):
    by_key: dict[str, Json]  # each selection's doc_count, and its sub-aggregations still raw
    total: int
    notes: Json


def count(
    session: Session,
    search: Search,
    filters: list[Json],
    selections: dict[str, Selection],
    subs: Json,
    among: Json | None,
) -> Counts:
    """Count the search's matches in each selection, and aggregate `subs` over them. A bad one raises the engine's 400.

    `among` is the filter of a sample that holds all the selections. Without it, OTHER must mean the matches in no
    other selection, and the engine's `other_bucket` finds those more cheaply than OTHER's own filter would.
    """
    rows = {key: str(row) for row, key in enumerate(selections)}
    named: Json = {"filters": {rows[key]: one.filter for key, one in selections.items()}}
    if among is None and OTHER in rows and len(rows) > 1:
        del named["filters"][rows[OTHER]]
        named["other_bucket_key"] = rows[OTHER]
    each = {"filters": named, "aggs": subs}
    aggs = {"enclosing": {"filter": all_of(filters), "aggs": {"each": each}}}
    try:
        page = decoded(session.search(aggregating(search, aggs, among)), Page)
    except HttpError as error:
        if error.status == 400:
            raise
        return Counts({}, 0, {"error": error.cause()})
    if not page.aggregations:  # no shard was searched
        return Counts({}, 0, page.shortfalls())
    (enclosing,) = map(opened, page.aggregations.values())  # not by name, which `typed_keys` changes
    total = msgspec.json.decode(enclosing.pop("doc_count"))
    found = opened(opened(enclosing.get("each") or enclosing["filters#each"])["buckets"])
    by_key = {key: opened(found[row]) for key, row in rows.items()}
    for bucket in by_key.values():
        bucket["doc_count"] = msgspec.json.decode(bucket["doc_count"])
    # OpenSearch reports `terminated_early` when it merely stops counting hits. The aggregations are still complete.
    return Counts(by_key, total, {key: note for key, note in page.shortfalls().items() if key != "terminated_early"})


def included(session: Session, search: Search, terms: Terms, keys: Sequence[str]) -> list[str]:
    """The keys that pass `include` and `exclude`.

    The engine has its own kind of regular expression, so it is asked. Each key is given to it as the `missing` value
    of a field that no document has.
    """
    tests = {name: test for name in ("include", "exclude") if (test := getattr(terms, name)) is not None}
    if not (tests and keys):
        return list(keys)
    aggs = {str(row): {"terms": {"field": FIELD, "missing": key, **tests}} for row, key in enumerate(keys)}
    probe = with_query(search, {"match_all": {}})
    page = decoded(session.search(probe._replace(body=probe.body | {"terminate_after": 1, "aggs": aggs})), Page)
    return [key for row, key in enumerate(keys) if page.aggregation(str(row)).get("buckets")]
