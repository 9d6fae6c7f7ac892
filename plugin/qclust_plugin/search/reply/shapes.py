"""The aggregation's two results: the whole tree, and strictly standard `terms` buckets."""

from operator import itemgetter

from qclust_plugin.search.buckets import Bucket, Selection
from qclust_plugin.search.outcome import Counts, Outcome
from qclust_plugin.search.request.aggregations import Terms
from qclust_plugin.search.request.queries import Json

OTHER = ""  # stands for `other` among the keys, since no label is empty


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


def as_terms(terms: Terms, counts: Counts, meta: Json | None) -> Json:
    """Typed clients take any unknown key for a sub-aggregation, so notes go in `meta`."""
    buckets = [{"key": key, **each} for key, each in counts.by_key.items() if each["doc_count"] >= terms.min_doc_count]
    for by, descending in reversed(terms.ordering()):
        buckets.sort(key=itemgetter("key" if by == "_key" else "doc_count"), reverse=descending)
    buckets = buckets[: terms.size]
    if counts.notes:
        meta = {**(meta or {}), "qclust": counts.notes}
    return {
        **({} if meta is None else {"meta": meta}),
        "doc_count_error_upper_bound": 0,
        "sum_other_doc_count": counts.total - sum(bucket["doc_count"] for bucket in buckets),
        "buckets": buckets,
    }
