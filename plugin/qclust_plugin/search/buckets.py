"""From a sample to buckets, each with the filter that selects its members. `cluster` runs in a clustering process."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

import qclust
from qclust_index.engine import Hit, Json, Page, decoded
from qclust_index.queries.dsl import all_of, any_of, none_of
from qclust_plugin.filing.models import Model
from qclust_plugin.search.options import DEFAULT_SAMPLE_SIZE, AggregationOptions
from qclust_plugin.search.sampling.documents import documents, readable
from qclust_plugin.search.sampling.fields import Fields

SEPARATOR = " > "  # between the labels in a key
OTHER = ""  # stands for `other` among the keys, since no label is empty
EXAMPLES = 3  # of each bucket's members
MAX_ROUTINGS = 16  # that a large sample's filters tell apart: each costs clauses, and the engine allows 1,024


class Task(NamedTuple):
    """All that a tree depends on, beside the hits and a profile."""

    indices: str
    fields: Fields
    options: AggregationOptions
    types: dict[str, Json]  # for `scope: all`: the fields' capabilities,
    clauses: int  # and how many clauses the buckets' queries may take


class Selection(msgspec.Struct, frozen=True):
    """Some of a search's matches."""

    doc_count: int
    filter: Json


class Bucket(msgspec.Struct, frozen=True, kw_only=True):
    key: str  # the labels from the top level down, unique in the tree
    label: str
    terms: list[str]
    examples: list[Json]
    folder: str | None
    children: list["Bucket"]


class Buckets(msgspec.Struct, frozen=True, kw_only=True):
    top: list[Bucket] = []
    members: dict[str, Selection]  # of the buckets at every level and of OTHER, by key
    fields: list[str] = []


def cluster(reply: bytes, task: Task, model: Model | None = None) -> Buckets:
    """Cluster the hits in the engine's reply. Under `scope: all`, the counts are only those of the sample."""
    hits = decoded(reply, Page).hits
    try:
        return _cluster(hits, task, model)
    except (qclust.InputError, RecursionError):
        # A hit that is nested too deep must not cost a search its tree. That is too rare to look for beforehand.
        if (flat := [readable(hit) for hit in hits]) == hits:
            raise
        return _cluster(flat, task, model)


def _cluster(hits: list[Hit], task: Task, model: Model | None) -> Buckets:
    docs, options = documents(hits, task.fields), task.options
    for name in options.named_fields():
        docs[0].setdefault(name, None)  # it is mapped, so the library must not take it for a typo if these hits lack it
    filed = [model.filed.get(hit.identity()) for hit in hits] if model else None
    tree = qclust.cluster(docs, profile=model.profile if model else None, filed=filed, **options.for_library())
    select = Selector(hits, task.indices)
    members: dict[str, Selection] = {}

    def bucket(cluster: qclust.Cluster, above: str, rows: list[int], query: Json | None = None) -> Bucket:
        key, copy = above + cluster.label, 1
        while key in members:  # a label may itself hold the separator
            copy += 1
            key = f"{above}{cluster.label} ({copy})"
        members[key] = Selection(len(rows), query) if query else select([hits[row] for row in rows])
        return Bucket(
            key=key,
            label=cluster.label,
            terms=cluster.terms,
            examples=[_address(hits[row]) for row in rows[:EXAMPLES]],
            folder=cluster.folder,
            children=[bucket(child, key + SEPARATOR, child.members) for child in cluster.children],
        )

    if options.scope == "all":
        from qclust_index.queries.rules import rules_for  # a worker imports this module, but must not load that one

        rules = sorted(rules_for(tree, docs, task.fields.by_path(), task.types, options, task.clauses).items())
        ruled = [(tree.clusters[place], rule) for place, rule in rules]
        top = [
            bucket(each, "", [row for row in each.members if rule.matched[row]], rule.filter) for each, rule in ruled
        ]
        members[OTHER] = Selection(0, none_of([rule.claim for _, rule in rules]))
    else:
        top = [bucket(each, "", each.members) for each in tree.clusters]
        members[OTHER] = select([hits[row] for row in tree.other])
    return Buckets(top=top, members=members, fields=tree.fields)


def _address(hit: Hit) -> Json:
    return {"_index": hit.index, "_id": hit.id} | ({"_routing": hit.routing} if hit.routing else {})


class Selector:
    """Gives the filter for exactly some hits of one sample. An id is unique only in one index, under one routing."""

    def __init__(self, sample: Sequence[Hit], indices: str) -> None:
        places = {(hit.index, hit.routing) for hit in sample}
        fits = len(sample) <= DEFAULT_SAMPLE_SIZE or len(places) <= MAX_ROUTINGS
        self._by_routing = fits and any(routing for _, routing in places)
        self._indices = indices

    def __call__(self, hits: Sequence[Hit]) -> Selection:
        ids = defaultdict(list)
        for hit in hits:
            ids[hit.index, (hit.routing or "") if self._by_routing else ""].append(hit.id)
        clauses = [self._clause(*place, ids[place]) for place in sorted(ids)]
        return Selection(len(hits), any_of(clauses) if clauses else {"ids": {"values": []}})

    def _clause(self, index: str, routing: str, ids: list[str]) -> Json:
        in_index, by_id = {"term": {"_index": index}}, {"ids": {"values": ids}}
        if not self._by_routing:
            return by_id if index == self._indices else all_of([in_index, by_id])
        routed = {"term": {"_routing": routing}} if routing else none_of([{"exists": {"field": "_routing"}}])
        return all_of([in_index, by_id, routed])
