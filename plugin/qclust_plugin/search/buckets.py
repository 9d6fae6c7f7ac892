"""From a sample to buckets: the one place that clusters, and the one that gives a bucket its filter and count."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec

import qclust
from qclust_index.engine import decoded
from qclust_index.queries import rules as scope
from qclust_plugin.filing.models import Model
from qclust_plugin.search.options import DEFAULT_SAMPLE_SIZE, AggregationOptions
from qclust_plugin.search.request.queries import Json, all_of, any_of, none_of
from qclust_plugin.search.sampling.documents import Hit, Page, documents
from qclust_plugin.search.sampling.fields import Fields

SEPARATOR = " > "
OTHER = ""  # stands for `other` among the keys, since no label is empty
EXAMPLES = 3
MAX_ROUTINGS = 16  # that a large sample's filters tell apart: each costs clauses, and the engine allows 1,024


class Selection(msgspec.Struct, frozen=True):
    """Some of a search's matches."""

    doc_count: int
    filter: Json


class Bucket(msgspec.Struct, frozen=True, kw_only=True):
    key: str  # the labels from the top level down, unique in the tree
    label: str
    terms: list[str]
    members: Selection
    examples: list[Json]
    folder: str | None
    children: list["Bucket"]


class Buckets(msgspec.Struct, frozen=True, kw_only=True):
    top: list[Bucket] = []
    other: Selection
    fields: list[str] = []


def walk(buckets: list[Bucket]) -> Iterator[Bucket]:
    for bucket in buckets:
        yield bucket
        yield from walk(bucket.children)


def grow(
    reply: bytes,
    indices: str,
    fields: Fields,
    options: AggregationOptions,
    types: dict[str, Json],
    clauses: int,
    model: Model | None = None,
) -> Buckets:
    """Cluster the hits in the engine's reply. This runs in a clustering process.

    `types` and `clauses` serve `scope: all`, whose buckets the engine has yet to count.
    """
    hits = decoded(reply, Page).hits.hits
    try:
        return _grow(hits, indices, fields, options, types, clauses, model)
    except (qclust.InputError, RecursionError):
        # One hit's nesting must not cost a search its reply. It is too rare to look for beforehand.
        if (readable := [hit.readable() for hit in hits]) == hits:
            raise
        return _grow(readable, indices, fields, options, types, clauses, model)


def _grow(
    hits: list[Hit],
    indices: str,
    fields: Fields,
    options: AggregationOptions,
    types: dict[str, Json],
    clauses: int,
    model: Model | None,
) -> Buckets:
    docs = documents(hits, fields)
    for name in options.named_fields():
        docs[0].setdefault(name, None)  # it's in the mapping, so it's no slip if these hits lack it
    filed = [model.filed.get((hit.index, hit.id, hit.routing)) for hit in hits] if model else None
    tree = qclust.cluster(docs, profile=model.profile if model else None, filed=filed, **options.for_library())
    select = Selector(hits, indices)
    keys: set[str] = set()

    def bucket(cluster: qclust.Cluster, above: str = "", rule: scope.Rule | None = None) -> Bucket:
        key, copy = above + cluster.label, 1
        while key in keys:  # a label may hold the separator
            copy += 1
            key = f"{above}{cluster.label} ({copy})"
        keys.add(key)
        members = [hits[row] for row in cluster.members if rule is None or rule.matched[row]]
        return Bucket(
            key=key,
            label=cluster.label,
            terms=cluster.terms,
            members=Selection(len(members), rule.filter) if rule else select(members),
            examples=[hit.address() for hit in members[:EXAMPLES]],
            folder=cluster.folder,
            children=[bucket(child, key + SEPARATOR) for child in cluster.children],
        )

    if options.scope == "all":
        rules = scope.rules_for(tree, docs, fields, types, options, clauses)
        top = [bucket(tree.clusters[place], rule=rules[place]) for place in sorted(rules)]
        other = Selection(0, none_of([rules[place].claim for place in sorted(rules)]))
    else:
        top, other = [*map(bucket, tree.clusters)], select([hits[row] for row in tree.other])
    return Buckets(top=top, other=other, fields=tree.fields)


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
