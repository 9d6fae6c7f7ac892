"""Clustering a search, and having the engine count and aggregate each cluster. Failures become notes, not errors."""

from typing import NamedTuple

import msgspec

from qclust_plugin.errors import HttpError
from qclust_plugin.search.buckets import Buckets, Selection, grow, select
from qclust_plugin.search.engine import Engine, Refused, Search, read
from qclust_plugin.search.reply.raw import opened
from qclust_plugin.search.request.queries import Json, all_of
from qclust_plugin.search.sampling.hits import Page
from qclust_plugin.search.sampling.matches import aggregating
from qclust_plugin.search.sampling.sample import fetch_sample


class Outcome(NamedTuple):
    buckets: Buckets
    sampled: Selection
    total: int
    notes: Json  # how the engine's reply fell short, and the `error` if there is no tree


class Counts(NamedTuple):
    by_key: dict[str, Json]  # each selection's doc_count, and its sub-aggregations still raw
    total: int
    notes: Json


def cluster_search(engine: Engine, search: Search, filters: list[Json], options: Json) -> Outcome:
    """Raises only InputError. After any other failure, all that was sampled is in `other`."""
    sampled, total, notes = select([], search.indices), 0, {}
    try:
        sample = fetch_sample(engine, search, filters, options)
        hits = sample.page.hits
        sampled, total, notes = select(hits.hits, search.indices), hits.total.value, sample.page.shortfalls()
        if hits.hits:
            buckets = engine.cluster(grow, sample.reply, search.indices, sample.fields, sample.options)
            return Outcome(buckets, sampled, total, notes)
    except HttpError as error:
        notes["error"] = error.cause()
    return Outcome(Buckets(other=sampled), sampled, total, notes)


def count(
    engine: Engine,
    search: Search,
    filters: list[Json],
    selections: dict[str, Selection],
    subs: Json,
    among: Json | None,
) -> Counts:
    """Count the search's matches in each selection, with sub-aggregations. Raises the engine's 400 for a bad one."""
    each = {"filters": {"filters": {str(row): one.filter for row, one in enumerate(selections.values())}}, "aggs": subs}
    aggs = {"enclosing": {"filter": all_of(filters), "aggs": {"each": each}}}
    try:
        page = read(engine.search(aggregating(search, aggs, among)), Page)
    except HttpError as error:
        if isinstance(error, Refused) and error.status == 400:
            raise
        return Counts({}, 0, {"error": error.cause()})
    if not page.aggregations:  # no shard was searched
        return Counts({}, 0, page.shortfalls())
    (enclosing,) = map(opened, page.aggregations.values())  # `typed_keys` changes their names
    total = msgspec.json.decode(enclosing.pop("doc_count"))
    rows = opened(opened(enclosing.get("each") or enclosing["filters#each"])["buckets"])
    by_key = {key: opened(rows[str(row)]) for row, key in enumerate(selections)}
    for bucket in by_key.values():
        bucket["doc_count"] = msgspec.json.decode(bucket["doc_count"])
    return Counts(by_key, total, page.shortfalls())
