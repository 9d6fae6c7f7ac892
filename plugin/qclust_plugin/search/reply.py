"""The aggregation's two results: the whole tree, and strictly standard `terms` buckets."""

from operator import itemgetter

from qclust_index.engine import Json
from qclust_plugin.search.buckets import OTHER, Bucket
from qclust_plugin.search.clustering import Clustering
from qclust_plugin.search.counting import Counts
from qclust_plugin.search.request.aggregations import Terms
from qclust_plugin.search.selection import NO_FILTER

_NO_FILTER = (
    "There is no filter, since one that excludes so many clusters would pass the engine's limit on clauses. "
    "Narrow the search, or see these matches with a top_hits sub-aggregation."
)


def as_tree(clustering: Clustering, counts: Counts, meta: Json | None) -> Json:
    def members(key: str) -> Json:
        selection = clustering.buckets.members[key]
        selected_by = {"notice": _NO_FILTER} if selection.filter == NO_FILTER else {"filter": selection.filter}
        return {"doc_count": selection.doc_count, **selected_by, **counts.by_key.get(key, {})}

    def shown(bucket: Bucket) -> Json:
        return {
            "key": bucket.key,
            "label": bucket.label,
            "label_coverage": bucket.label_coverage,
            "terms": bucket.terms,
            **({"folder": bucket.folder} if bucket.folder else {}),
            **({} if bucket.slots is None else {"slots": bucket.slots}),
            **members(bucket.key),
            "examples": bucket.examples,
            "buckets": [shown(child) for child in bucket.children],
        }

    return {
        **({} if meta is None else {"meta": meta}),
        "sampled": len(clustering.sample.hits),
        "total": clustering.total,
        "fields": clustering.buckets.fields,
        **counts.notes,
        **clustering.notes,
        "buckets": [shown(bucket) for bucket in clustering.buckets.top],
        "other": members(OTHER),
    }


def terms_buckets(terms: Terms, by_key: dict[str, Json]) -> list[Json]:
    """The buckets that `terms` asks for, in its order."""
    buckets = [{"key": key, **each} for key, each in by_key.items()]
    buckets = [bucket for bucket in buckets if bucket["doc_count"] >= terms.min_doc_count]
    for by, descending in reversed(terms.ordering()):
        buckets.sort(key=itemgetter("key" if by == "_key" else "doc_count"), reverse=descending)
    return buckets[: terms.size]


def as_standard(result: Json, notes: Json, meta: Json | None) -> Json:
    """A result with notes in its `meta`, since typed clients take any unknown key for a sub-aggregation."""
    if notes:
        meta = {**(meta or {}), "qclust": notes}
    return result if meta is None else {"meta": meta, **result}
