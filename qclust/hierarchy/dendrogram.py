"""A dendrogram as its drawing: the leaves from left to right, and the height at which each neighbouring pair joins.

In this form every subtree is a slice, a cut is one comparison, and separate dendrograms join end to end.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from qclust.options import Linkage


@dataclass(slots=True)
class Dendrogram:
    points: np.ndarray  # (n,) point numbers
    heights: np.ndarray  # (n - 1,) the distance at which points[i] and points[i + 1] come together

    def __len__(self) -> int:
        return len(self.points)

    @classmethod
    def link(cls, points: np.ndarray, distances: np.ndarray, method: Linkage) -> Self:
        """Hierarchical agglomerative clustering of `points`, given SciPy's condensed distances between them."""
        from scipy.cluster.hierarchy import linkage  # 30 MB that a process which only relays has no use for

        n = len(points)
        if n < 2:
            return cls(points, np.empty(0))
        merges = linkage(distances, method)
        sizes = [1] * n + merges[:, 3].astype(int).tolist()
        starts, seams = [0] * (2 * n - 1), [0] * (n - 1)
        for merge, (left, right) in reversed(list(enumerate(merges[:, :2].astype(int).tolist()))):
            starts[left] = starts[n + merge]
            starts[right] = seams[merge] = starts[left] + sizes[left]
        return cls(points[np.argsort(starts[:n])], merges[np.argsort(seams), 2])

    @classmethod
    def join(cls, parts: Sequence[Self], height: float) -> Self:
        """One or more dendrograms under one root."""
        heights = np.concatenate([piece for part in parts for piece in (part.heights, [height])])
        return cls(np.concatenate([part.points for part in parts]), heights[:-1])

    def cut(self, threshold: float, smallest: float = 1) -> list[Self]:
        """The largest subtrees that form at or below `threshold`, if they have so many leaves."""
        edges = [0, *((self.heights > threshold).nonzero()[0] + 1).tolist(), len(self.points)]
        return [type(self)(self.points[a:b], self.heights[a : b - 1]) for a, b in pairwise(edges) if b - a >= smallest]

    def attach(self, points: np.ndarray, anchors: np.ndarray) -> Self:
        """With more leaves, each joined at no height to its anchor among the present ones."""
        position = np.empty(self.points.max() + 1, np.intp)
        position[self.points] = np.arange(len(self))
        after = position[anchors]
        return type(self)(np.insert(self.points, after + 1, points), np.insert(self.heights, after, 0))

    def select(self, positions: np.ndarray) -> Self:
        """The dendrogram of only the leaves at these ascending positions, of which there is at least one."""
        return type(self)(self.points[positions], np.maximum.reduceat(self.heights[: positions[-1]], positions[:-1]))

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
