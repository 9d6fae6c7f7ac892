"""Clustering a search, and having the engine count and aggregate each cluster. Failures become notes, not errors."""

from functools import partial
from typing import NamedTuple

import msgspec

from qclust import InputError
from qclust_index.engine import decoded
from qclust_index.errors import HttpError
from qclust_index.queries.rules import clause_budget
from qclust_plugin.http.raw_json import opened
from qclust_plugin.search.buckets import OTHER, Buckets, Selection, Selector, grow
from qclust_plugin.search.recent import remembered
from qclust_plugin.search.request.queries import SELECTING, Json, all_of, none_of
from qclust_plugin.search.sampling.documents import Page
from qclust_plugin.search.sampling.matches import aggregating
from qclust_plugin.search.sampling.sample import fetch_sample
from qclust_plugin.search.session import Engine, Refused, Search


class Outcome(NamedTuple):
    buckets: Buckets
    sampled: Selection
    total: int
    notes: Json  # how the engine's reply fell short, and the `error` if there is no tree
    everywhere: bool  # whether the buckets' filters reach past the sample, so that only the engine can count them

    def without_tree(self) -> "Outcome":
        """With all that the buckets would have covered in `other`."""
        other = Selection(self.total, none_of([])) if self.everywhere else self.sampled
        return self._replace(buckets=Buckets(other=other))


class Counts(NamedTuple):
    by_key: dict[str, Json]  # each selection's doc_count, and its sub-aggregations still raw
    total: int
    notes: Json


def cluster_search(engine: Engine, search: Search, filters: list[Json], options: Json) -> Outcome:
    """Raises only InputError. After any other failure, there is no tree."""
    nothing = Selector([], search.indices)([])
    outcome = Outcome(Buckets(other=nothing), nothing, 0, {}, everywhere=False)
    try:
        sample = fetch_sample(engine, search, filters, options)
        hits, everywhere = sample.page.hits, sample.options.scope == "all"
        sampled = Selector(hits.hits, search.indices)(hits.hits)
        outcome = Outcome(outcome.buckets, sampled, hits.total.value, sample.page.shortfalls(), everywhere)
        learned = engine.learned(sample.options.profile) if sample.options.profile else None
        if hits.hits:
            clauses = clause_budget([*map(search.body.get, SELECTING), filters]) if everywhere else 0
            inputs = [search.indices, sample.fields, sample.options, sample.types, clauses]
            job = partial(engine.cluster, grow, sample.reply, *inputs, learned=learned)
            profile = learned and (learned.key, learned.version)
            return outcome._replace(buckets=remembered(hits.hits, [inputs, profile], job))
    except HttpError as error:
        outcome.notes["error"] = error.cause()
    return outcome.without_tree()


def counted(outcome: Outcome, counts: Counts) -> Outcome:
    """An outcome of `scope: all` with the buckets that the engine found matches for, largest first."""
    if not counts.by_key:
        return outcome.without_tree()
    sizes = {key: each["doc_count"] for key, each in counts.by_key.items()}
    top = sorted((bucket for bucket in outcome.buckets.top if sizes[bucket.key]), key=lambda each: -sizes[each.key])
    if outcome.buckets.top and not (top or counts.notes):
        raise InputError(
            f"Scope [all] can't find the clusters' words in [{', '.join(outcome.buckets.fields)}]: the analyzer "
            "doesn't split the text into words. Name a field that has another in [fields], or use scope [sample]."
        )
    return outcome._replace(buckets=msgspec.structs.replace(outcome.buckets, top=top), total=counts.total)


def count(
    engine: Engine,
    search: Search,
    filters: list[Json],
    selections: dict[str, Selection],
    subs: Json,
    among: Json | None,
) -> Counts:
    """Count the search's matches in each selection, with sub-aggregations. Raises the engine's 400 for a bad one.

    Without `among`, OTHER must be the matches in no other selection. The engine then finds them without its filter.
    """
    rows = {key: str(row) for row, key in enumerate(selections)}
    named: Json = {"filters": {rows[key]: one.filter for key, one in selections.items()}}
    if among is None and OTHER in rows and len(rows) > 1:
        del named["filters"][rows[OTHER]]
        named["other_bucket_key"] = rows[OTHER]
    each = {"filters": named, "aggs": subs}
    aggs = {"enclosing": {"filter": all_of(filters), "aggs": {"each": each}}}
    try:
        page = decoded(engine.search(aggregating(search, aggs, among)), Page)
    except HttpError as error:
        if isinstance(error, Refused) and error.status == 400:
            raise
        return Counts({}, 0, {"error": error.cause()})
    if not page.aggregations:  # no shard was searched
        return Counts({}, 0, page.shortfalls())
    (enclosing,) = map(opened, page.aggregations.values())  # `typed_keys` changes their names
    total = msgspec.json.decode(enclosing.pop("doc_count"))
    found = opened(opened(enclosing.get("each") or enclosing["filters#each"])["buckets"])
    by_key = {key: opened(found[row]) for key, row in rows.items()}
    for bucket in by_key.values():
        bucket["doc_count"] = msgspec.json.decode(bucket["doc_count"])
    # OpenSearch may say that it ended early when it only stopped counting hits, which costs aggregations nothing.
    return Counts(by_key, total, {key: note for key, note in page.shortfalls().items() if key != "terminated_early"})
