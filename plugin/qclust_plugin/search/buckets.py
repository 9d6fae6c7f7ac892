"""From a sample to buckets, each with the filter that selects its members. `cluster` runs in a clustering process."""

from collections.abc import Sequence

import msgspec

import qclust
from qclust.tree import SEPARATOR
from qclust_index.engine import Hit, Json, Page, decoded, encoded
from qclust_index.queries.dsl import clauses_in, none_of
from qclust_plugin.filing.models import Model
from qclust_plugin.search.sampling.documents import documents, readable
from qclust_plugin.search.sampling.fields import Fields
from qclust_plugin.search.selection import NO_FILTER, Selection, Selector
from qclust_plugin.search.significance import Tally
from qclust_plugin.search.task import Task

OTHER = ""  # stands for `other` among the keys, since no label is empty
NO_FIELD = "_none_"  # the engine's name for it; given an empty list of fields, the library would choose among them all
EXAMPLES = 3  # of each bucket's members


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
    sampled: tuple[Tally, dict[str, Tally]] = (Tally(0, 0), {})  # with a background: in all, and in each bucket
    approximate: bool = False  # whether folders are counted by words or a stale field, or records only in the sample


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
    given = options.for_library()
    given |= {"profile": model.profile if model else None, "filed": filed}
    if task.fields.shown and not options.fields:
        given["fields"] = _prose_shown(hits, task.fields.shown, options.max_chars) or [NO_FIELD]
        docs[0].setdefault(NO_FIELD, None)
    if task.foreground and options.metric == "cosine":
        from qclust.pipeline import cluster_against  # a worker imports this module, but must not load that one

        tree = cluster_against(docs, task.foreground, **given)
    else:
        tree = qclust.cluster(docs, **given)
    selector = Selector([hit.identity() for hit in hits], task.indices, task.by_routing)
    members: dict[str, Selection] = {}

    def bucket(cluster: qclust.Cluster, above: str, selection: Selection) -> Bucket:
        key, copy = above + cluster.label, 1
        while key in members:  # a label may itself hold the separator
            copy += 1
            key = f"{above}{cluster.label} ({copy})"
        members[key] = selection
        return Bucket(
            key=key,
            label=cluster.label,
            label_coverage=cluster.label_coverage,
            terms=cluster.terms,
            examples=[_address(hits[row]) for row in selection.rows[:EXAMPLES]],
            folder=cluster.folder,
            slots=cluster.slots if options.metric == "template" else None,
            children=[bucket(child, key + SEPARATOR, selector.select(child.members)) for child in cluster.children],
        )

    if options.scope == "sample":
        top = [bucket(each, "", selector.select(each.members)) for each in tree.clusters]
        return Buckets(top=top, members=members | {OTHER: selector.select(tree.other)}, fields=tree.fields)

    from qclust_plugin.search import carrying  # a worker imports this module, but must not load that one

    if model and model.profile.kept and options.metric == "cosine":
        carried, is_exact = carrying.carried_folders(tree, docs, task, selector, model.profile)
    else:
        carried = carrying.carried(tree, docs, task, selector)
        is_exact = not any(each.by_id for each in carried)
    top, searched = [], range(task.foreground or len(hits))
    for each in carried:
        matched = set(each.rows).intersection(searched)
        rows = [row for row in each.cluster.members if row in matched]
        top.append(bucket(each.cluster, "", Selection(len(rows), each.filter, rows)))
    other = none_of(list({encoded(each.claim): each.claim for each in carried}.values()))
    # The queries of topics are made to fit the engine's limit together, but templates and ids may be any number.
    fits = options.metric == "cosine" or clauses_in(other) <= task.clauses

    def tally(rows: Sequence[int]) -> Tally:
        own = sum(row < task.foreground for row in rows)
        return Tally(own, len(rows) - own) if task.foreground else Tally(0, 0)

    tallies = {made.key: tally(each.rows) for made, each in zip(top, carried, strict=True)}
    return Buckets(
        top=top,
        members=members | {OTHER: Selection(0, other if fits else NO_FILTER)},
        fields=tree.fields,
        familiar=[each.familiar for each in carried if each.familiar],
        loose=[each.filter for each in carried if each.is_loose],
        sampled=(tally(range(len(hits))), tallies),
        approximate=not is_exact,
    )


def _prose_shown(hits: list[Hit], shown: Fields, max_chars: int) -> list[str]:
    from qclust.fields import prose_columns  # a worker imports this module, but must not load that one

    return list(prose_columns(documents(hits, shown), [], max_chars))


def _address(hit: Hit) -> Json:
    return {"_index": hit.index, "_id": hit.id} | ({"_routing": hit.routing} if hit.routing else {})
