"""Dividing documents into a given number of parts: Ward's method on those that are linked, then k-means on all."""

import numpy as np

from qclust.compiled import compiled
from qclust.hierarchy.dendrogram import Dendrogram
from qclust.text.vectors import Rows
from qclust.topics.features import Features, multiply, to_centre
from qclust.topics.linking import SAME, Linked, distances

ROUNDS = 3  # of k-means; later ones move few documents


def partition(node: Dendrogram, count: int, linked: Linked, features: Features) -> list[Dendrogram]:
    """`count` parts that hold all of a node's points, or fewer if so many can't be told apart."""
    sampled = np.flatnonzero(node.points < len(linked.cosines))
    if len(sampled) < 2:
        return [node]
    points = node.points[sampled]
    ward = Dendrogram.link(sampled, distances(linked.cosines[np.ix_(points, points)]), "ward")
    lowest_kept = np.sort(np.append(ward.heights, SAME))[::-1][min(count, len(ward)) - 1]
    home = np.full(len(node), -1)
    for number, part in enumerate(parts := ward.cut(max(lowest_kept, SAME))):
        home[part.points] = number
    for _ in range(ROUNDS):
        home = _unless_emptied(home, _nearest_means(node.points, home, *features[:2]))
    # Topics are seldom round, so on the borders a document's neighbours know better than the centres do.
    inside = np.zeros((len(features.dense), len(parts)), np.float32)
    inside[node.points, home] = 1
    home = _unless_emptied(home, multiply(linked.blend, inside)[node.points].argmax(axis=1))
    return [node.select(np.flatnonzero(home == number)) for number in range(len(parts))]


def _unless_emptied(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The points' new homes, except that a part which would lose all its members keeps them."""
    while len(emptied := np.setdiff1d(before[before >= 0], after)):
        after = np.where(np.isin(before, emptied), before, after)
    return after


@compiled
def _nearest_means(points: np.ndarray, home: np.ndarray, sparse: Rows, dense: np.ndarray) -> np.ndarray:
    """One round of spherical k-means. `home` is each point's part, or -1."""
    nearest, best = np.zeros_like(home), np.full(len(points), -np.inf)
    for part in range(home.max() + 1):
        means = to_centre(points, points[home == part], sparse, dense)
        length = np.sqrt(max(means[home == part].mean(), 1e-9))  # of the centre
        for row, mean in enumerate(means):
            if mean / length > best[row]:
                nearest[row], best[row] = part, mean / length
    return nearest
