"""A dendrogram of any number of records, in bounded memory.

No linkage merges across the connected components of the graph of pairs within the threshold. So a long list is
compared tile by tile to find them, and each is linked by itself, with the result that the full matrix would give.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from qclust.hierarchy.dendrogram import Dendrogram
from qclust.progress import track
from qclust.records.metric import Metric, tiles

MAX_LINKED = 4_000  # points in one distance matrix
BATCH = 256  # small sets of points are compared several at a time, up to this many points


def link(metric: Metric, points: np.ndarray, reach: float) -> Dendrogram:
    """The points' dendrogram. In that of a long list, all merges above `reach` have one height."""
    if not len(points):
        return Dendrogram(points, np.empty(0))
    if len(points) <= MAX_LINKED:
        return _link_fully(metric, points, metric.between(points, points))
    components = _components(metric, points, reach)
    parts = _link_each(metric, [part for part in components if len(part) <= MAX_LINKED])
    parts += [_link_in_rounds(metric, part, reach) for part in components if len(part) > MAX_LINKED]
    whole = Dendrogram.join(parts, np.inf)
    return Dendrogram(whole.points, np.where(whole.heights > reach, 2 * reach or 1, whole.heights))


def by_typicality(metric: Metric, sets: Sequence[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each set's points, the closest to all its documents first, and their distances to that first one."""
    copies = metric.points.copies
    small = _matrices(metric, [points for points in sets if len(points) <= BATCH])
    for points in sets:
        if len(points) <= BATCH:
            distances = next(small)
            order = np.argsort(distances @ copies[points], kind="stable")
            yield points[order], distances[order[0], order]
        else:
            judges = points[:: len(points) // BATCH]
            sums = [_between(metric, points[tile], judges) @ copies[judges] for tile in tiles(len(points))]
            ranked = points[np.argsort(np.concatenate(sums), kind="stable")]
            yield ranked, np.concatenate([_between(metric, ranked[:1], ranked[tile])[0] for tile in tiles(len(points))])


def nearest(metric: Metric, points: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the position of its nearest target other than itself, and the distance to it."""
    positions, gaps = np.zeros(len(points), int), np.full(len(points), np.inf)
    for down in tiles(len(points)):
        for across in tiles(len(targets)):
            distances = _between(metric, points[down], targets[across], itself=np.inf)
            best = distances.min(axis=1)
            positions[down] = np.where(best < gaps[down], distances.argmin(axis=1) + across.start, positions[down])
            gaps[down] = np.minimum(best, gaps[down])
    return positions, gaps


def _between(metric: Metric, rows: np.ndarray, columns: np.ndarray, itself: float = 0) -> np.ndarray:
    distances = metric.between(rows, columns)
    np.putmask(distances, rows[:, None] == columns, itself)
    return distances


def _matrices(metric: Metric, sets: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """Each set's square matrix of distances."""
    start = 0
    while start < len(sets):
        edges = [0, len(sets[start])]
        for points in sets[start + 1 : start + BATCH]:
            if edges[-1] + len(points) > BATCH:
                break
            edges.append(edges[-1] + len(points))
        batch = np.concatenate(sets[start : start + len(edges) - 1])
        distances = _between(metric, batch, batch)
        yield from (distances[a:b, a:b] for a, b in pairwise(edges))
        start += len(edges) - 1


def _link_fully(metric: Metric, points: np.ndarray, distances: np.ndarray) -> Dendrogram:
    # Rounding may have left the matrix a little lopsided, and linking needs it symmetric.
    upper = np.triu(distances, 1).astype(float)
    return Dendrogram.link(points, upper + upper.T, metric.options.linkage)


def _link_each(metric: Metric, sets: Sequence[np.ndarray]) -> list[Dendrogram]:
    return [_link_fully(metric, *given) for given in zip(sets, _matrices(metric, sets), strict=True)]


def _components(metric: Metric, points: np.ndarray, reach: float) -> list[np.ndarray]:
    if found := metric.neighbours(points):
        pairs, distances = found
        return sets_of(points, _connect(len(points), *pairs.take(distances <= np.float64(reach))))
    component = np.arange(len(points))
    for down in track(list(tiles(len(points))), "Comparing records"):
        for across in tiles(down.stop):
            left, right = component[down], component[across]
            if (apart := left[:, None] != right).any():
                rows = points[down]
                close = metric.between(rows, rows if across == down else points[across]) <= np.float64(reach)
                a, b = np.divmod(np.flatnonzero(close & apart), len(right))
                component = _connect(len(points), left[a], right[b])[component]
    return sets_of(points, component)


def _link_in_rounds(metric: Metric, points: np.ndarray, reach: float) -> Dendrogram:
    """An approximation, for a component too large for one matrix.

    Chains of nearest neighbours are linked first. The most typical member of each cluster that they give then
    stands for it, in a list that is usually less than half as long.
    """
    chains = sets_of(points, _connect(len(points), *_nearest_pairs(metric, points)))
    pieces = _link_each(metric, [chain[tile] for chain in chains for tile in tiles(len(chain), MAX_LINKED)])
    clusters = [cluster for piece in pieces for cluster in piece.cut(reach)]
    if len(clusters) == len(points):
        return Dendrogram.join(clusters, np.inf)
    typical = by_typicality(metric, [cluster.points for cluster in clusters])
    standing_for = {int(ranked[0]): cluster for (ranked, _), cluster in zip(typical, clusters, strict=True)}
    above = link(metric, np.array(sorted(standing_for)), reach)
    parts = [standing_for[point] for point in above.points.tolist()]
    tops = np.array([part.heights.max(initial=0) for part in parts])
    whole = Dendrogram.join(parts, np.inf)
    whole.heights[np.isinf(whole.heights)] = np.maximum(above.heights, np.maximum(tops[:-1], tops[1:]))
    return whole


def _nearest_pairs(metric: Metric, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions in `points`, and that of each one's nearest neighbour."""
    if not (found := metric.neighbours(points)):
        return np.arange(len(points)), nearest(metric, points, points)[0]
    (left, right), distances = found
    order = np.argsort(np.tile(distances, 2), kind="stable")
    positions, firsts = np.unique(np.r_[left, right][order], return_index=True)
    return positions, np.r_[right, left][order[firsts]]


def _connect(count: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The component of each of `count` nodes, given the two ends of every edge."""
    return connected_components(coo_array((np.ones(len(left), bool), (left, right)), (count, count)), directed=False)[1]


def sets_of(points: np.ndarray, component: np.ndarray) -> list[np.ndarray]:
    """The points of each component."""
    order = np.argsort(component, kind="stable")
    return np.split(points[order], np.flatnonzero(np.diff(component[order])) + 1)
