"""Fetching a search's sample and clustering it. A failure becomes a note in the result, so that the hits survive it."""

import hashlib
from typing import NamedTuple, Self

from msgspec.structs import replace

from qclust import InputError
from qclust_index.engine import Json, encoded
from qclust_index.errors import HttpError
from qclust_index.queries.dsl import clause_budget, none_of
from qclust_plugin.cache import Cache
from qclust_plugin.filing.models import Learned
from qclust_plugin.search import buckets
from qclust_plugin.search.buckets import OTHER, Buckets, Selection, Selector, Task
from qclust_plugin.search.counting import Counts
from qclust_plugin.search.options import DEFAULT_SAMPLE_SIZE
from qclust_plugin.search.request.queries import SELECTING, Search
from qclust_plugin.search.sampling.sample import Sample, fetch_sample
from qclust_plugin.search.session import Session

# A worker's latest trees, since a search's next page, and a click on its facet, cluster the same hits again. A tree's
# size is its number of hits, but at least that of a default sample, so this holds up to 100.
_recent: Cache[Buckets] = Cache(100 * DEFAULT_SAMPLE_SIZE)


class Clustering(NamedTuple):
    buckets: Buckets
    sampled: Selection
    total: int
    notes: Json  # how the engine's reply fell short, and the `error` if there is no tree
    scope_all: bool  # whether the buckets' filters reach past the sample, so that only the engine can count them

    def without_tree(self) -> Self:
        """The same with no buckets, and with all that they would have covered in `other`."""
        other = Selection(self.total, none_of([])) if self.scope_all else self.sampled
        return self._replace(buckets=Buckets(members={OTHER: other}))

    def counted(self, counts: Counts) -> Self:
        """Under `scope: all`, the same with only the buckets that the engine found matches for, largest first."""
        if not counts.by_key:
            return self.without_tree()
        sizes = {key: each["doc_count"] for key, each in counts.by_key.items()}
        top = sorted((bucket for bucket in self.buckets.top if sizes[bucket.key]), key=lambda each: -sizes[each.key])
        if self.buckets.top and not (top or counts.notes):
            raise InputError(
                f"Scope [all] can't find the clusters' words in [{', '.join(self.buckets.fields)}]: the analyzer "
                "doesn't split the text into words. Name a field that has another in [fields], or use scope [sample]."
            )
        return self._replace(buckets=replace(self.buckets, top=top), total=counts.total)


def cluster_search(session: Session, search: Search, filters: list[Json], given: Json) -> Clustering:
    """Cluster a search's matches within `filters`, with the options `given`. Raises only InputError."""
    found = Clustering(Buckets(members={}), Selector([], search.indices)([]), 0, {}, scope_all=False)
    try:
        sample = fetch_sample(session, search, filters, given)
        page, options = sample.page, sample.options
        sampled = Selector(page.hits, search.indices)(page.hits)
        found = Clustering(found.buckets, sampled, page.total, page.shortfalls(), options.scope == "all")
        learned = session.learned(options.profile) if options.profile else None
        if page.hits:
            clauses = clause_budget([*map(search.body.get, SELECTING), filters]) if found.scope_all else 0
            task = Task(search.indices, sample.fields, options, sample.types, clauses)
            return found._replace(buckets=_buckets(session, sample, task, learned))
    except HttpError as error:
        found.notes["error"] = error.cause()
    return found.without_tree()


def _buckets(session: Session, sample: Sample, task: Task, learned: Learned | None) -> Buckets:
    """The cache's key holds the hits' text, so a caller only ever gets the tree of what they have just fetched."""
    hits = [(hit.index, hit.id, hit.routing, hit.source, hit.fields, hit.highlight) for hit in sample.page.hits]
    key = hashlib.sha256(encoded([hits, task, learned and (learned.key, learned.version)])).digest()
    if recent := _recent.get(key):
        return recent
    made = session.run(buckets.cluster, sample.reply, task, learned=learned)
    return _recent.put(key, made, max(len(hits), DEFAULT_SAMPLE_SIZE))
