"""Learning the threshold from a few labelled documents (Daniels, figure 4.2)."""

from collections.abc import Callable, Hashable, Iterable
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import msgspec
import numpy as np

from qclust.documents import Document, as_documents, require_fields
from qclust.encoders.sources import embedding_source
from qclust.errors import InputError
from qclust.evaluation.f_measure import number_classes, partition_f
from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.points import Points
from qclust.options import Options
from qclust.records.grouping import link_around, read_records
from qclust.text.analysis import analyse
from qclust.topics.features import vectorise
from qclust.topics.linking import link
from qclust.topics.reading import read_corpus

STEPS = 40


class Curve(NamedTuple):
    thresholds: np.ndarray  # ascending
    scores: np.ndarray  # the F-measure on the labelled documents at each
    fields: list[str]  # the fields that were read

    def plateau(self) -> np.ndarray:
        """The thresholds with the highest F."""
        return self.thresholds[self.scores >= self.scores.max() - 1e-12]

    def best(self) -> float:
        """The middle of the plateau. The thesis takes its low end, which leaves no margin for unlabelled duplicates."""
        plateau = self.plateau()
        return float(plateau[len(plateau) // 2])


def learn_threshold(docs: Iterable[str | Document | None], labels: Iterable[Hashable | None], **given: Any) -> float:
    """The `threshold` that best groups the documents that share a label. `labels[i]` is None where it's unknown.

    Pass the unlabelled documents too, and the options that you will cluster with: both shape the distances.
    """
    return threshold_curve(docs, labels, **given).best()


def threshold_curve(docs: Iterable[str | Document | None], labels: Iterable[Hashable | None], **given: Any) -> Curve:
    """F against the threshold, at even steps from the lowest merge to the highest. One dendrogram serves them all."""
    options, documents = Options.parse(given), as_documents(docs)
    classes = number_classes(labels, len(documents))
    dendrogram, points, fields = _link(documents, options, lambda points: np.setdiff1d(points.of_row[classes >= 0], -1))
    leaf_of = np.full(len(points.copies) + 1, -1)  # one extra, which blank rows (point -1) index
    leaf_of[dendrogram.points] = np.arange(len(dendrogram))
    leaves = leaf_of[points.of_row]
    scored = (classes >= 0) & (leaves >= 0)
    classes, leaves = classes[scored], leaves[scored]
    if len(set(classes.tolist())) == len(classes):
        raise InputError("No two documents share a label, blank ones aside. Label some that belong together.")

    low = 0 if len(dendrogram) < 2 or points.copies[dendrogram.points].max() > 1 else dendrogram.heights.min()
    high = dendrogram.heights.max(initial=0)
    counts_fields = options.metric == "hamming" and all(boost.is_integer() for boost in options.boosts().values())
    thresholds = np.arange(low // 1, high + 1) if counts_fields else _steps(low, high)
    cuts = (np.append(0, np.cumsum(dendrogram.heights > threshold)) for threshold in thresholds)
    return Curve(thresholds, np.array([partition_f(classes, clusters[leaves]) for clusters in cuts]), fields)


def rows_to_label(docs: Iterable[str | Document | None], count: int, **given: Any) -> list[int]:
    """At most `count` rows whose labels would teach the most, with those that are alike side by side.

    A random sample holds few duplicates. This one is pairs of neighbours that merge at every height.
    """
    if count < 2:
        raise InputError(f"A sample of {count} can't hold a pair. Ask for at least 2 rows.")

    def spread(points: Points) -> np.ndarray:
        return np.arange(0, len(points.copies), len(points.copies) // (10 * count) + 1)

    dendrogram, points, _ = _link(as_documents(docs), Options.parse(given), spread)
    step = np.digitize(dendrogram.heights, np.linspace(0, dendrogram.heights.max(initial=0), STEPS))
    shuffled = np.random.default_rng(0).permutation(len(step))
    seams = chain.from_iterable(zip_longest(*(shuffled[step[shuffled] == each].tolist() for each in np.unique(step))))
    leaves = dict.fromkeys(leaf for seam in seams if seam is not None for leaf in (seam, seam + 1))
    row_of = {point: row for row, point in enumerate(points.of_row.tolist())}
    return [row_of[dendrogram.points[leaf]] for leaf in sorted(list(leaves)[:count])]


def _link(
    docs: list[Document], options: Options, focus: Callable[[Points], np.ndarray]
) -> tuple[Dendrogram, Points, list[str]]:
    """The dendrogram that `cluster` cuts at a threshold. Of very many records, it has those around the `focus`."""
    require_fields(docs, options.named_fields())
    if options.metric == "template":
        raise InputError("Metric [template] has no threshold to learn. Choose another [metric].")
    if options.metric != "cosine":
        metric = read_records(docs, options)
        return link_around(metric, focus(metric.points)), metric.points, metric.fields
    options = msgspec.structs.replace(options, threshold=0)  # every threshold gives the same dendrogram
    corpus = read_corpus(docs, options, embedding_source(docs, options, None, None), None)
    features = vectorise(analyse(corpus.texts, options), options, corpus.embeddings, None)
    return link(features, options).root, corpus.points, corpus.fields


def _steps(low: float, high: float) -> np.ndarray:
    """Rounded up to four digits, so that the threshold as printed is the one that was scored."""
    unit = 10 ** (np.floor(np.log10(high or 1)) - 3)
    return np.unique([float(f"{step:.5g}") for step in np.ceil(np.linspace(low, high, STEPS + 1) / unit) * unit])
