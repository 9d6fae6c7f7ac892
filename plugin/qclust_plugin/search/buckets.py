"""From a sample to buckets, each with the filter that selects its members. `cluster` runs in a clustering process."""

from typing import NamedTuple

import msgspec

import qclust
from qclust_index.engine import Hit, Json, Page, decoded
from qclust_index.queries.dsl import clauses_in, none_of
from qclust_plugin.filing.models import Model
from qclust_plugin.search.options import AggregationOptions
from qclust_plugin.search.sampling.documents import documents, readable
from qclust_plugin.search.sampling.fields import Fields
from qclust_plugin.search.selection import NO_FILTER, Selection, Selector

SEPARATOR = " > "  # between the labels in a key
OTHER = ""  # stands for `other` among the keys, since no label is empty
EXAMPLES = 3  # of each bucket's members


class Task(NamedTuple):
    """All that a tree depends on, beside the hits and a profile."""

    indices: str
    size: int  # how many of the hits to cluster
    by_routing: bool  # whether filters must name routings
    fields: Fields
    options: AggregationOptions
    types: dict[str, Json]  # for `scope: all`: the fields' capabilities,
    clauses: int  # and how many clauses the buckets' queries may take


class Bucket(msgspec.Struct, frozen=True, kw_only=True):
    key: str  # the labels from the top level down, unique in the tree
    label: str
    label_coverage: float
    terms: list[str]
    examples: list[Json]
    folder: str | None
    slots: list[dict[str, int]] | None  # None unless it is a template
    children: list["Bucket"]


class Buckets(msgspec.Struct, frozen=True, kw_only=True):
    top: list[Bucket] = []
    members: dict[str, Selection]  # of the buckets at every level and of OTHER, by key
    fields: list[str] = []
    familiar: list[Json] = []  # for templates under `scope: all`, the lines that a further draw leaves out,
    loose: list[Json] = []  # and the filters under which an event that no draw has met may hide


def cluster(reply: bytes, task: Task, model: Model | None = None) -> Buckets:
    """Cluster the hits in the engine's reply. Under `scope: all`, the counts are only those of the sample."""
    hits = decoded(reply, Page).hits[: task.size]
    try:
        return _cluster(hits, task, model)
    except (qclust.InputError, RecursionError):
        # Retry without any hits that are nested too deep. They are too rare to look for beforehand.
        if (flat := [readable(hit) for hit in hits]) == hits:
            raise
        return _cluster(flat, task, model)


def _cluster(hits: list[Hit], task: Task, model: Model | None) -> Buckets:
    docs, options = documents(hits, task.fields), task.options
    for name in options.named_fields():
        docs[0].setdefault(name, None)  # it is mapped, so the library must not take it for a typo if these hits lack it
    filed = [model.filed.get(hit.identity()) for hit in hits] if model else None
    tree = qclust.cluster(docs, profile=model.profile if model else None, filed=filed, **options.for_library())
    select = Selector([hit.identity() for hit in hits], task.indices, task.by_routing).select
    members: dict[str, Selection] = {}

    def bucket(cluster: qclust.Cluster, above: str, rows: list[int], query: Json | None = None) -> Bucket:
        key, copy = above + cluster.label, 1
        while key in members:  # a label may itself hold the separator
            copy += 1
            key = f"{above}{cluster.label} ({copy})"
        members[key] = Selection(len(rows), query) if query else select(rows)
        return Bucket(
            key=key,
            label=cluster.label,
            label_coverage=cluster.label_coverage,
            terms=cluster.terms,
            examples=[_address(hits[row]) for row in rows[:EXAMPLES]],
            folder=cluster.folder,
            slots=cluster.slots if options.metric == "template" else None,
            children=[bucket(child, key + SEPARATOR, child.members) for child in cluster.children],
        )

    if options.scope == "all":
        from qclust_index.queries.rules import rules_for  # a worker imports this module, but must not load that one

        rules = sorted(rules_for(tree, docs, task.fields.by_path(), task.types, options, task.clauses).items())
        ruled = [(tree.clusters[place], rule) for place, rule in rules]
        top = [
            bucket(each, "", [row for row in each.members if rule.matched[row]], rule.filter) for each, rule in ruled
        ]
        other = none_of([rule.claim for _, rule in rules])
        fits = options.metric != "template" or clauses_in(other) <= task.clauses  # the others' rules are made to fit
        members[OTHER] = Selection(0, other if fits else NO_FILTER)
        familiar = [rule.familiar for _, rule in rules if rule.familiar]
        loose = [rule.filter for _, rule in rules if rule.is_loose]
        return Buckets(top=top, members=members, fields=tree.fields, familiar=familiar, loose=loose)
    top = [bucket(each, "", each.members) for each in tree.clusters]
    members[OTHER] = select(tree.other)
    return Buckets(top=top, members=members, fields=tree.fields)


def _address(hit: Hit) -> Json:
    return {"_index": hit.index, "_id": hit.id} | ({"_routing": hit.routing} if hit.routing else {})
