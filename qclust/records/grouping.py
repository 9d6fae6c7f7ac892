"""The stages of the pipeline for records: reading them, linking them, and where to cut."""

from collections.abc import Sequence

import numpy as np

from qclust.documents import Document
from qclust.errors import InputError
from qclust.fields import record_columns
from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.extraction import MIN_CLUSTER_SIZE, Rule, given_cut
from qclust.options import Options
from qclust.records import linking
from qclust.records.metric import Metric
from qclust.records.qgram import QGram
from qclust.records.strings import JaroWinkler, Levenshtein, PlainQGram
from qclust.records.tables import Euclidean, Hamming

METRICS: dict[str, type[Metric]] = {
    "qgram": QGram,
    "qgram_plain": PlainQGram,
    "jaro_winkler": JaroWinkler,
    "levenshtein": Levenshtein,
    "euclidean": Euclidean,
    "hamming": Hamming,
}


def read_records(docs: Sequence[Document], options: Options) -> Metric:
    if options.vector_field:
        raise InputError(f"Option [vector_field] needs the cosine metric. Remove it, or remove [{options.metric}].")
    return METRICS[options.metric](record_columns(docs, list(options.boosts()), options.max_chars), len(docs), options)


def link_records(metric: Metric) -> Dendrogram:
    given = metric.options.threshold
    return linking.link(metric, np.arange(len(metric.records)), metric.threshold if given is None else given)


def link_around(metric: Metric, points: np.ndarray) -> Dendrogram:
    """The dendrogram of these points and the others nearest to them, as many as can be linked at every height."""
    everything = np.arange(len(metric.records))
    if len(everything) > linking.MAX_LINKED:
        points = points[: linking.MAX_LINKED]
        _, gaps = linking.nearest(metric, everything, points)
        gaps[points] = -1
        everything = np.sort(np.argsort(gaps, kind="stable")[: linking.MAX_LINKED])
    return linking.link(metric, everything, np.inf)


def record_top_level(root: Dendrogram, metric: Metric) -> list[Dendrogram]:
    return (given_cut(root, metric.options) or root.cut(metric.threshold)) if len(root) else []


def record_rule(metric: Metric) -> Rule:
    """Children are cut at the metric's default threshold, or by `granularity`. An only child is kept."""
    options = metric.options
    min_size = options.min_cluster_size or MIN_CLUSTER_SIZE
    return Rule(options.max_depth, options.max_clusters, min_size, options.granularity, metric.threshold)
