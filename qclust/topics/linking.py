"""The dendrogram of topics. Each document is first blended with its nearest neighbours, which lend it words it lacks.

Of a long list only the first points are linked with each other. They are a fair sample, being in checksum order.
Each later one is attached to its nearest in the sample or, with a `threshold`, to any earlier point that is nearer.
"""

from typing import NamedTuple

import numpy as np

from qclust.compiled import compiled, inner
from qclust.hierarchy.dendrogram import Dendrogram
from qclust.options import Options
from qclust.text.vectors import Rows
from qclust.topics.features import Features, multiply

NEIGHBOURS = 12
OWN_WEIGHT = 0.7  # of a document in its blend; a neighbour's weight is its cosine
CHANCE = 0.05  # unrelated texts reach this cosine
SAME = 1e-5  # a smaller distance is a rounding error

# The sample has FEWEST_LINKED documents for a list of up to 1,000, and then grows by this power of its length.
FEWEST_LINKED, MOST_LINKED, GROWTH = 420, 1_500, 0.43
MANY_CLUSTERS = 50  # someone who asks for more wants the small ones too, so as many are linked as can be afforded
LINKED_PER_CLUSTER = 40  # with the option `clusters`, this many documents are linked for each
CELLS_AT_ONCE = 2_000_000  # of cosines in a batch; `_or_nearer_copies` takes up to ten times as many


class Linked(NamedTuple):
    root: Dendrogram  # blank points are left out
    blend: Rows  # (points, points) weights: blend @ features gives the blended vectors, of length 1
    heights: np.ndarray  # of the merges within the sample
    cosines: np.ndarray  # within the sample, after blending


def link(features: Features, options: Options, whole: bool = False) -> Linked:
    """With `whole`, as many points are linked as can be afforded."""
    total = len(features.dense)
    count = min(total, 2 * MOST_LINKED if whole else _sample_size(total, options))

    plain = features.cosines(slice(0, count), count)
    points, weights = _blends(plain, 0, plain, NEIGHBOURS, OWN_WEIGHT)
    halfway = multiply(_as_rows(points, weights), plain)  # blended documents against plain ones
    blended = multiply(_as_rows(points, weights), halfway.T.copy())
    root = Dendrogram.link(np.arange(count), distances(blended), options.linkage)
    heights = root.heights

    if count < total:
        batches = [(points, weights, np.empty(0, np.intp), np.empty(0, np.float32))]
        for rows in _batches(count, total, count):
            cosines = features.cosines(rows, count)
            own = _blends(cosines, rows.start, plain, NEIGHBOURS, OWN_WEIGHT)
            batches.append((*own, *_to_nearest(*own, cosines, points, weights, halfway)))
        points, weights, anchors, nearness = map(np.concatenate, zip(*batches, strict=True))
        if options.threshold is not None:
            anchors, nearness = _or_nearer_copies(features, anchors, nearness)
        root = root.attach(anchors, np.where(nearness < 1 - SAME, 1 - nearness.astype(float), 0))
    has_words = features.sparse.bounds[1:] > features.sparse.bounds[:-1]
    if not has_words.all():
        root = root.select((has_words | features.dense.any(axis=1))[root.points].nonzero()[0])
    return Linked(root, _as_rows(points, weights), heights, blended)


def _sample_size(total: int, options: Options) -> int:
    if options.clusters:
        return min(max(LINKED_PER_CLUSTER * options.clusters, MOST_LINKED), 2 * MOST_LINKED)
    if options.threshold is not None or (options.max_clusters or 0) > MANY_CLUSTERS:
        return MOST_LINKED
    return min(int(FEWEST_LINKED * max(total / 1_000, 1) ** GROWTH), MOST_LINKED)


def _as_rows(points: np.ndarray, weights: np.ndarray) -> Rows:
    bounds = np.arange(0, points.size + 1, points.shape[1], dtype=np.int32)
    return Rows(bounds, points.ravel(), weights.ravel(), len(points))


def _or_nearer_copies(features: Features, anchors: np.ndarray, nearness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Re-anchor each unsampled point to an earlier one that is nearer, since two near copies may both be unsampled."""
    total = len(features.dense)
    nearest, cosine = [], []
    for rows in _batches(total - len(anchors), total, total // 10):
        earlier = np.tril(features.cosines(rows, rows.stop), rows.start - 1)
        nearest.append(earlier.argmax(axis=1))
        cosine.append(earlier.max(axis=1))
    nearer = np.concatenate(cosine) > nearness
    return np.where(nearer, np.concatenate(nearest), anchors), np.where(nearer, np.concatenate(cosine), nearness)


def _batches(start: int, stop: int, columns: int) -> list[slice]:
    size = CELLS_AT_ONCE // columns
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]


@compiled
def distances(cosines: np.ndarray) -> np.ndarray:
    """1 - cosine, mirrored from the lower triangle, since rounding leaves the cosines slightly asymmetric."""
    found = np.empty(cosines.shape)
    for row in range(len(cosines)):
        for column in range(row + 1):
            distance = 1 - cosines[row, column]
            found[row, column] = found[column, row] = distance if distance > SAME else 0
    return found


@compiled
def _blends(
    cosines: np.ndarray, first: int, among_sample: np.ndarray, neighbours: int, own_weight: float
) -> tuple[np.ndarray, np.ndarray]:
    """The points and weights in the blend of each point from `first` on: itself, then its nearest in the sample."""
    points = np.zeros((len(cosines), 1 + neighbours), np.uint32)
    weights = np.zeros((len(cosines), 1 + neighbours), np.float32)
    for row in range(len(cosines)):
        point, weight, least = points[row], weights[row], max(_floor(cosines[row], neighbours + 1), CHANCE)
        point[0], weight[0] = first + row, own_weight
        for other, cosine in enumerate(cosines[row]):
            if cosine > least and other != first + row:  # insert it among the nearest so far
                place = neighbours
                while place > 1 and weight[place - 1] < cosine:
                    point[place], weight[place] = point[place - 1], weight[place - 1]
                    place -= 1
                point[place], weight[place] = other, cosine
                least = max(weight[neighbours], least)
        square = own_weight**2
        for a in range(1, 1 + neighbours):
            square += 2 * own_weight * weight[a] ** 2
            for b in range(1, 1 + neighbours):
                square += weight[a] * weight[b] * among_sample[point[a], point[b]]
        for a in range(1 + neighbours):
            weight[a] /= np.sqrt(square)
    return points, weights


@inner
def _floor(values: np.ndarray, count: int) -> np.floating:
    """A quick lower bound on the `count`-th largest value, or about 0. Smaller values can't be neighbours."""
    floor, size = np.float32(np.inf), len(values) // count
    for part in range(count):
        highest = np.float32(0)
        for at in range(size):
            highest = max(highest, values[np.uint32(part * size + at)])
        floor = min(floor, highest)
    return floor - 1e-6


@compiled
def _to_nearest(
    points: np.ndarray,
    weights: np.ndarray,
    cosines: np.ndarray,
    sample_points: np.ndarray,
    sample_weights: np.ndarray,
    halfway: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """For each point outside the sample, its nearest one inside, and their cosine once both are blended."""
    anchors, nearness = np.empty(len(points), np.intp), np.zeros(len(points), np.float32)
    for row in range(len(points)):
        anchors[row] = anchor = points[row, 1]
        for place in range(points.shape[1]):
            nearness[row] += (
                weights[row, 0] * sample_weights[anchor, place] * cosines[row, sample_points[anchor, place]]
            )
            if place:
                nearness[row] += weights[row, place] * halfway[anchor, points[row, place]]
    return anchors, nearness
