"""A dendrogram as its drawing: the leaves from left to right, and the height at which each neighbouring pair joins.

In this form every subtree is a slice, a cut is one comparison, and separate dendrograms join end to end.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Self

import numpy as np

from qclust.compiled import compiled, inner
from qclust.options import Linkage

_METHODS = ("average", "complete", "single", "ward")
_AVERAGE, _COMPLETE, _SINGLE, _WARD = range(4)


@dataclass(slots=True)
class Dendrogram:
    points: np.ndarray  # (n,) point numbers
    heights: np.ndarray  # (n - 1,) the distance at which points[i] and points[i + 1] come together

    def __len__(self) -> int:
        return len(self.points)

    @classmethod
    def link(cls, points: np.ndarray, distances: np.ndarray, method: Linkage | Literal["ward"]) -> Self:
        """Hierarchical agglomerative clustering, given a square float64 matrix of distances, which it overwrites.

        Ward's method takes squared distances.
        """
        if len(points) < 2:
            return cls(points, np.empty(0))
        pairs, heights = _nearest_neighbour_chain(distances, _METHODS.index(method))
        order, heights = _draw(pairs, heights, heights.argsort(kind="stable"))
        return cls(points[order], heights)

    @classmethod
    def join(cls, parts: Sequence[Self], height: float) -> Self:
        """One or more dendrograms under one root."""
        heights = np.concatenate([piece for part in parts for piece in (part.heights, [height])])
        return cls(np.concatenate([part.points for part in parts]), heights[:-1])

    def cut(self, threshold: float, smallest: float = 1) -> list[Self]:
        """The largest subtrees that form at or below `threshold` and have at least `smallest` leaves."""
        edges = [0, *((self.heights > threshold).nonzero()[0] + 1).tolist(), len(self.points)]
        return [type(self)(self.points[a:b], self.heights[a : b - 1]) for a, b in pairwise(edges) if b - a >= smallest]

    def attach(self, anchors: np.ndarray, heights: np.ndarray) -> Self:
        """Add points n, n + 1, ... to this dendrogram of 0 to n - 1. Point n + i joins `anchors[i]` at `heights[i]`."""
        count = len(self) + len(anchors)
        pairs = np.column_stack([np.r_[self.points[:-1], anchors], np.r_[self.points[1:], len(self) : count]])
        heights = np.r_[self.heights, heights]
        return type(self)(*_draw(pairs, heights, heights.argsort(kind="stable")))

    def select(self, positions: np.ndarray) -> Self:
        """The dendrogram of only the leaves at these ascending positions."""
        heights = np.maximum.reduceat(self.heights[: positions[-1]], positions[:-1]) if len(positions) else np.empty(0)
        return type(self)(self.points[positions], heights)

    def ancestor(self, points: np.ndarray) -> Self:
        """The smallest subtree that holds these points."""
        first, last = np.isin(self.points, points).nonzero()[0][[0, -1]]
        height = self.heights[first:last].max(initial=0)
        return next(part for part in self.cut(height) if self.points[first] in part.points)

    def spans(self) -> tuple[np.ndarray, np.ndarray]:
        """For each merge, where its subtree's leaves start and end."""
        starts, ends = np.zeros(len(self.heights), np.intp), np.full(len(self.heights), len(self))
        heights = self.heights.tolist()
        unclosed: list[int] = []  # merges that no higher one has followed yet
        for merge, height in enumerate(heights):
            while unclosed and heights[unclosed[-1]] < height:
                ends[unclosed.pop()] = merge + 1
            if unclosed:
                starts[merge] = starts[unclosed[-1]] if heights[unclosed[-1]] == height else unclosed[-1] + 1
            unclosed.append(merge)
        return starts, ends


@compiled
def _nearest_neighbour_chain(distances: np.ndarray, method: int) -> tuple[np.ndarray, np.ndarray]:
    """For each merge, one leaf from each side, and its height. Ties break as in SciPy (Müllner, 2011, section 3.2).

    Follow nearest neighbours until two clusters are each other's nearest, merge those, and go on from the rest.
    """
    count = len(distances)
    pairs, heights = np.empty((count - 1, 2), np.intp), np.empty(count - 1)
    sizes, chain, length = np.ones(count), np.empty(count, np.intp), 0
    barred = np.zeros(count)  # infinite for a cluster that has been merged into another
    for merge in range(count - 1):
        if length == 0:
            chain[0], length = barred.argmin(), 1
        while True:
            last, height = chain[length - 1], np.inf
            distances[last, last] = np.inf
            for other in range(count):
                height = min(height, distances[last, other] + barred[other])
            if length > 1 and distances[last, chain[length - 2]] == height:
                break
            nearest = 0
            while distances[last, nearest] + barred[nearest] != height:
                nearest += 1
            chain[length], length = nearest, length + 1
        gone, kept, length = min(last, chain[length - 2]), max(last, chain[length - 2]), length - 2
        pairs[merge, 0], pairs[merge, 1], heights[merge], barred[gone] = gone, kept, height, np.inf
        for other in range(count):
            if not barred[other]:
                a, b = distances[gone, other], distances[kept, other]
                weight, total = sizes[gone] + sizes[kept], sizes[gone] * a + sizes[kept] * b
                if method == _WARD:
                    weight, total = weight + sizes[other], total + sizes[other] * (a + b - height)
                distances[kept, other] = distances[other, kept] = (
                    max(a, b) if method == _COMPLETE else min(a, b) if method == _SINGLE else total / weight
                )
        sizes[kept] += sizes[gone]
    return pairs, heights


@compiled
def _draw(pairs: np.ndarray, heights: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The leaves from left to right, and the heights between them, after merging in this order."""
    count = len(pairs) + 1
    parent = np.arange(2 * count - 1)  # the leaves are nodes, and then each merge makes one
    first, last = parent.copy(), parent.copy()  # each node's outermost leaves
    following, gap = np.zeros(count, np.intp), np.zeros(count)  # each leaf's right-hand neighbour, and their height
    for step, merge in enumerate(order):
        a, b, node = _root(parent, pairs[merge, 0]), _root(parent, pairs[merge, 1]), count + step
        left, right = min(a, b), max(a, b)
        following[last[left]], gap[last[left]] = first[right], heights[merge]
        parent[left], parent[right], first[node], last[node] = node, node, first[left], last[right]
    leaves, between, leaf = np.empty(count, np.intp), np.empty(count), first[-1]
    for place in range(count):
        leaves[place], between[place], leaf = leaf, gap[leaf], following[leaf]
    return leaves, between[:-1]


@inner
def _root(parent: np.ndarray, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]  # halving the path keeps later searches short
        node = parent[node]
    return node
