"""The aggregation's two results: the whole tree, and strictly standard `terms` buckets."""

from operator import itemgetter

from qclust_plugin.search.buckets import OTHER, Bucket, Selection
from qclust_plugin.search.clustering import Counts, Outcome
from qclust_plugin.search.request.aggregations import Terms
from qclust_plugin.search.request.queries import Json


def as_tree(outcome: Outcome, counts: Counts, meta: Json | None) -> Json:
    def members(key: str, selection: Selection) -> Json:
        return {"doc_count": selection.doc_count, "filter": selection.filter, **counts.by_key.get(key, {})}

    def shown(bucket: Bucket) -> Json:
        return {
            "key": bucket.key,
            "label": bucket.label,
            "terms": bucket.terms,
            **({"folder": bucket.folder} if bucket.folder else {}),
            **members(bucket.key, bucket.members),
            "examples": bucket.examples,
            "buckets": [shown(child) for child in bucket.children],
        }

    return {
        **({} if meta is None else {"meta": meta}),
        "sampled": outcome.sampled.doc_count,
        "total": outcome.total,
        "fields": outcome.buckets.fields,
        **counts.notes,
        **outcome.notes,
        "buckets": [shown(bucket) for bucket in outcome.buckets.top],
        "other": members(OTHER, outcome.buckets.other),
    }


def terms_buckets(terms: Terms, counts: Counts) -> list[Json]:
    """The buckets that `terms` asks for, in its order."""
    buckets = [{"key": key, **each} for key, each in counts.by_key.items() if key != OTHER]
    buckets = [bucket for bucket in buckets if bucket["doc_count"] >= terms.min_doc_count]
    for by, descending in reversed(terms.ordering()):
        buckets.sort(key=itemgetter("key" if by == "_key" else "doc_count"), reverse=descending)
    return buckets[: terms.size]


def as_terms(buckets: list[Json], outside: int, notes: Json, meta: Json | None) -> Json:
    """Typed clients take any unknown key for a sub-aggregation, so notes go in `meta`."""
    if notes:
        meta = {**(meta or {}), "qclust": notes}
    return {
        **({} if meta is None else {"meta": meta}),
        "doc_count_error_upper_bound": 0,
        "sum_other_doc_count": outside,
        "buckets": buckets,
    }
