"""Learning the threshold from a few labelled documents (Daniels, figure 4.2)."""

from collections.abc import Hashable, Iterable
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np

from qclust.documents import Document, as_documents
from qclust.errors import InputError
from qclust.evaluation.f_measure import number_classes, partition_f
from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.space import Space
from qclust.options import Options
from qclust.pipeline import measure
from qclust.records.space import RecordSpace

STEPS = 40


class Curve(NamedTuple):
    thresholds: np.ndarray  # ascending
    scores: np.ndarray  # the F-measure on the labelled documents at each
    fields: list[str]  # the fields that were read

    def plateau(self) -> np.ndarray:
        """The thresholds with the highest F."""
        return self.thresholds[self.scores >= self.scores.max() - 1e-12]

    def best(self) -> float:
        """The middle of the plateau. Its low end, which the thesis takes, just fits the few duplicates labelled."""
        plateau = self.plateau()
        return float(plateau[len(plateau) // 2])


def learn_threshold(docs: Iterable[str | Document | None], labels: Iterable[Hashable | None], **given: Any) -> float:
    """The `threshold` that best groups the documents that share a label. `labels[i]` is None where it's unknown.

    Pass the unlabelled documents too, and the options that you will cluster with: both shape the distances.
    """
    return threshold_curve(docs, labels, **given).best()


def threshold_curve(docs: Iterable[str | Document | None], labels: Iterable[Hashable | None], **given: Any) -> Curve:
    """F against the threshold, at even steps from the lowest merge to the highest. One dendrogram serves them all."""
    options = Options.parse(given)
    space = measure(as_documents(docs), options)
    classes = number_classes(labels, len(space.point_of))
    dendrogram = _dendrogram(space, np.setdiff1d(space.point_of[classes >= 0], [-1]))
    leaf_of = np.full(len(space.copies) + 1, -1)  # the last is for point -1
    leaf_of[dendrogram.points] = np.arange(len(dendrogram))
    leaves = leaf_of[space.point_of]
    scored = (classes >= 0) & (leaves >= 0)
    classes, leaves = classes[scored], leaves[scored]
    if len(set(classes.tolist())) == len(classes):
        raise InputError("No two documents share a label, blank ones aside. Label some that belong together.")

    low = 0 if len(dendrogram) < 2 or space.copies.max() > 1 else dendrogram.heights.min()
    high = dendrogram.heights.max(initial=0)
    thresholds = np.arange(low // 1, high + 1) if options.metric == "hamming" else _steps(low, high)
    cuts = (np.append(0, np.cumsum(dendrogram.heights > threshold)) for threshold in thresholds)
    return Curve(thresholds, np.array([partition_f(classes, clusters[leaves]) for clusters in cuts]), space.fields)


def rows_to_label(docs: Iterable[str | Document | None], count: int, **given: Any) -> list[int]:
    """At most `count` rows whose labels would teach the most, with those that are alike side by side.

    A random sample holds few duplicates. This one is pairs of neighbours that merge at every height.
    """
    if count < 2:
        raise InputError(f"A sample of {count} can't hold a pair. Ask for at least 2 rows.")
    space = measure(as_documents(docs), Options.parse(given))
    total = len(space.copies)
    dendrogram = _dendrogram(space, np.arange(0, total, total // (10 * count) + 1))
    step = np.digitize(dendrogram.heights, np.linspace(0, dendrogram.heights.max(initial=0), STEPS))
    shuffled = np.random.default_rng(0).permutation(len(step))
    seams = chain.from_iterable(zip_longest(*(shuffled[step[shuffled] == each].tolist() for each in np.unique(step))))
    leaves = dict.fromkeys(leaf for seam in seams if seam is not None for leaf in (seam, seam + 1))
    row_of = {point: row for row, point in enumerate(space.point_of.tolist())}
    return [row_of[dendrogram.points[leaf]] for leaf in sorted(list(leaves)[:count])]


def _dendrogram(space: Space, points: np.ndarray) -> Dendrogram:
    return space.dendrogram_around(points) if isinstance(space, RecordSpace) else space.dendrogram()


def _steps(low: float, high: float) -> np.ndarray:
    """Rounded up to four digits, so that the threshold as printed is the one that was scored."""
    unit = 10 ** (np.floor(np.log10(high or 1)) - 3)
    return np.unique([float(f"{step:.5g}") for step in np.ceil(np.linspace(low, high, STEPS + 1) / unit) * unit])
