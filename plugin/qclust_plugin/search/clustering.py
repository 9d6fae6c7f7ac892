"""Fetching a search's sample and clustering it. A failure becomes a note in the result, so that the hits survive it."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple, Self

from msgspec.structs import replace

from qclust import InputError
from qclust.cache import Cache
from qclust_index.engine import Json, encoded
from qclust_index.errors import HttpError
from qclust_index.queries.dsl import clause_budget, none_of
from qclust_plugin.clusterer import MAX_DOCS
from qclust_plugin.filing.models import Learned
from qclust_plugin.search import buckets
from qclust_plugin.search.background import contrast
from qclust_plugin.search.buckets import OTHER, Buckets
from qclust_plugin.search.counting import Counts, count
from qclust_plugin.search.draws import Draws
from qclust_plugin.search.options import DEFAULT_SAMPLE_SIZE
from qclust_plugin.search.request.queries import SELECTING, Search
from qclust_plugin.search.sampling.matches import with_query
from qclust_plugin.search.sampling.sample import Sample, Wanted, fetched_sample
from qclust_plugin.search.sampling.settled import settled_rows
from qclust_plugin.search.selection import Selection, Selector
from qclust_plugin.search.session import Session
from qclust_plugin.search.successors import successors
from qclust_plugin.search.task import Task

# Options that hold unless the request or the index says otherwise. Queries can use only the words that they have seen.
FACET = {"scope": "all", "sample_size": 500}
COMPARING = {"sample_size": 1_000}
BACKGROUND = 2_000  # documents drawn from it; the more there are, the smaller a burst can be told from chance

# A filter takes two clauses for each routing that it names, and the engine allows a query 1,024.
FEW_ROUTINGS = 16  # a filter names up to this many; with more, we first ask whether the ids alone would do
MAX_ROUTINGS = 400  # in one sample, which leaves over 200 clauses for the caller's own query

# A worker's latest trees, since a search's next page, and a click on its facet, cluster the same hits again. A tree's
# size is its number of hits, but at least that of a default sample, so this holds up to 100.
_recent: Cache[Buckets] = Cache(100 * DEFAULT_SAMPLE_SIZE)


class Clustering(NamedTuple):
    buckets: Buckets
    sample: Selector
    total: int
    notes: Json  # how the engine's reply fell short, and the `error` if there is no tree
    scope_all: bool  # whether the buckets' filters reach past the sample, so that only the engine can count them
    failure: HttpError | None = None  # why there is no tree
    successors: Mapping[str, str] = {}

    def without_tree(self) -> Self:
        """The same with no buckets, and with all that they would have covered in `other`."""
        other = Selection(self.total, none_of([])) if self.scope_all else self.sample.everything()
        return self._replace(buckets=Buckets(members={OTHER: other}))

    def top_level(self) -> dict[str, Selection]:
        """The top-level buckets by key, and under OTHER every match that is in none of them, sampled or not."""
        top = {bucket.key: self.buckets.members[bucket.key] for bucket in self.buckets.top}
        if self.scope_all:
            return top | {OTHER: self.buckets.members[OTHER]}
        clustered = self.sample.select(row for own in top.values() for row in own.rows)
        return top | {OTHER: Selection(self.total - clustered.doc_count, none_of([clustered.filter]))}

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


def cluster_search(
    session: Session, search: Search, filters: list[Json], given: Json, clicked: Sequence[str] = (), facet: bool = False
) -> Clustering:
    """Cluster a search's matches within `filters`, with the options `given`. Raises only InputError.

    `clicked` are keys from an earlier tree of this search. A `facet` is the `terms` spelling, counting every match.
    """
    found = Clustering(Buckets(members={}), Selector([], search.indices), 0, {}, scope_all=False)
    try:
        learned = session.learned(given["profile"]) if given.get("profile") else None
        wanted = Wanted(given, _usual(given, facet), whole=bool(learned and learned.kept))
        with ExitStack() as admission:
            sample = admission.enter_context(fetched_sample(session, search, filters, wanted))
            page, sample = sample.page, _for_scope(sample, facet)
            options, scope_all = sample.options, sample.options.scope == "all"
            selector = _selector(sample, search)
            selector = selector if scope_all else _exact(session, search, selector)
            found = Clustering(found.buckets, selector, page.total, page.shortfalls(), scope_all)
            if not page.hits:
                return found.without_tree()
            clauses = clause_budget([*map(search.body.get, SELECTING), filters]) if scope_all else 0
            size, by_routing = len(selector.hits), selector.by_routing
            task = Task(search.indices, size, by_routing, sample.fields, options, sample.types, clauses)
            cluster = partial(_buckets, session, learned=learned)
            if options.background_filter is not None and options.metric != "template":
                admission.close()  # each further fetch waits for its own turn
                others = contrast(search, filters, options.background_filter, selector)
                room = min(BACKGROUND, MAX_DOCS - size) or 1
                more = Wanted(given | {"sample_size": None}, wanted.usual, room, fields=sample.fields)
                sample = sample.joined(admission.enter_context(fetched_sample(session, others, [], more)))
                task = task._replace(size=len(sample.page.hits), foreground=size)
            made = cluster(sample, task)
            if scope_all and options.metric == "template":
                admission.close()
                draws = Draws(session, search, filters, wanted, task, cluster, sample, made)
                selector, made = draws.exhausted()
                sample, task = draws.sample, task._replace(size=len(selector.hits))
            gone = [key for key in dict.fromkeys(clicked) if key not in made.members]
            heirs = session.run(successors, sample.reply, task, made, gone, learned=None) if gone and made.top else {}
        notes = found.notes | ({"approximate": True} if made.approximate else {})
        return found._replace(sample=selector, buckets=made, notes=notes, successors=heirs)
    except HttpError as error:
        return found._replace(notes=found.notes | {"error": error.cause()}, failure=error).without_tree()


def _usual(given: Json, facet: bool) -> Json:
    if given.get("background_filter") is not None:
        return COMPARING
    return FACET if facet else {}


def _for_scope(sample: Sample, facet: bool) -> Sample:
    """A sample that holds every match is counted as it is, with no queries.

    But `scope: all` promises that the `filter` of a topic or a template is a query that also finds later documents.
    """
    options, page = sample.options, sample.page
    if options.scope == "sample" or options.background_filter is not None:
        return sample
    if len(page.hits) == page.total and (facet or options.metric not in ("cosine", "template")):
        depth = options.max_depth if facet else 1
        return sample._replace(options=replace(options, scope="sample", max_depth=depth))
    return sample.only(settled_rows(page.hits)) if facet and options.metric == "cosine" else sample


def _selector(sample: Sample, search: Search) -> Selector:
    return Selector([hit.identity() for hit in sample.page.hits], search.indices)


def _exact(session: Session, search: Search, by_id: Selector) -> Selector:
    """A selector whose filters select no document but those meant. If need be, it has only the sample's first hits."""
    if not any(routing for *_, routing in by_id.hits):
        return by_id
    first_rows: dict[tuple[str, str | None], int] = {}
    for row, (index, _, routing) in enumerate(by_id.hits):
        first_rows.setdefault((index, routing), row)
    if len(first_rows) > FEW_ROUTINGS:
        sample = by_id.everything()
        counted = count(session, with_query(search, sample.filter), [], {"sample": sample}, {}, among=None)
        distinct = len({(index, doc_id) for index, doc_id, _ in by_id.hits})
        if not counted.notes and counted.total == distinct == sample.doc_count:  # no other document has those ids
            return by_id
    end = list(first_rows.values())[MAX_ROUTINGS] if len(first_rows) > MAX_ROUTINGS else None
    return Selector(by_id.hits[:end], by_id.indices, by_routing=True)


def _buckets(session: Session, sample: Sample, task: Task, learned: Learned | None) -> Buckets:
    """The cache's key holds the hits' text, so a caller only ever gets the tree of what they have just fetched."""
    hits = sample.page.hits
    shapes = [(hit.identity(), len(hit.source), hit.fields, hit.highlight) for hit in hits]
    digest = hashlib.sha256(encoded([shapes, task, learned and (learned.key, learned.version)]))
    for hit in hits:  # one at a time, which saves a copy of the whole sample
        digest.update(hit.source)
    key = digest.digest()
    if recent := _recent.get(key):
        return recent
    made = session.run(buckets.cluster, sample.reply, task, learned=learned)
    return _recent.put(key, made, max(len(hits), DEFAULT_SAMPLE_SIZE))
