"""Learning the threshold from a few labelled documents (Daniels, figure 4.2)."""

from collections.abc import Hashable, Iterable
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np

from qclust.documents import Document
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
    space = measure(docs, options)
    classes = number_classes(labels, len(space.point_of))
    labelled = (classes >= 0) & (space.point_of >= 0)
    classes, points = classes[labelled], space.point_of[labelled]
    if len(set(classes.tolist())) == len(classes):
        raise InputError("No two documents share a label, so there is nothing to learn. Label some that are alike.")
    dendrogram = _dendrogram(space, np.unique(points))
    position = np.full(len(space.copies), -1)
    position[dendrogram.points] = np.arange(len(dendrogram))
    classes, leaves = classes[position[points] >= 0], position[points][position[points] >= 0]

    low = 0 if len(dendrogram) < 2 or space.copies.max() > 1 else dendrogram.heights.min()
    high = dendrogram.heights.max(initial=0)
    thresholds = np.arange(low // 1, high + 1) if options.metric == "hamming" else _steps(low, high)
    cuts = (np.append(0, np.cumsum(dendrogram.heights > threshold)) for threshold in thresholds)
    return Curve(thresholds, np.array([partition_f(classes, clusters[leaves]) for clusters in cuts]), space.fields)


def rows_to_label(docs: Iterable[str | Document | None], count: int, **given: Any) -> list[int]:
    """At most `count` rows whose labels would teach the most, with those that are alike side by side.

    A random sample holds few duplicates. This one is pairs of neighbours that merge at every height.
    """
    space = measure(docs, Options.parse(given))
    points, first_rows = np.unique(space.point_of, return_index=True)
    if (total := len(points := points[points >= 0])) == 0:
        return []
    dendrogram = _dendrogram(space, points[:: total // (10 * count) + 1])
    step = np.digitize(dendrogram.heights, np.linspace(0, dendrogram.heights.max(initial=0), STEPS))
    shuffled = np.random.default_rng(0).permutation(len(step))
    seams = chain.from_iterable(zip_longest(*(shuffled[step[shuffled] == each].tolist() for each in np.unique(step))))
    leaves = dict.fromkeys(leaf for seam in seams if seam is not None for leaf in (seam, seam + 1))
    return first_rows[-total:][dendrogram.points[sorted(list(leaves or [0])[:count])]].tolist()


def _dendrogram(space: Space, points: np.ndarray) -> Dendrogram:
    return space.dendrogram_around(points) if isinstance(space, RecordSpace) else space.dendrogram()


def _steps(low: float, high: float) -> np.ndarray:
    """Rounded up to four digits, so that the threshold as printed is the one that was scored."""
    unit = 10 ** (np.floor(np.log10(high or 1)) - 3)
    return np.unique([float(f"{step:.5g}") for step in np.ceil(np.linspace(low, high, STEPS + 1) / unit) * unit])
