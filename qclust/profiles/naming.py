"""Recognising a user's folders among clusters (Bade et al., section 4), and what that says of the dendrogram (3)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.hints import Hints
from qclust.hierarchy.space import Group
from qclust.options import Options
from qclust.profiles.folders import is_within, membership, with_ancestors

FILED_VOTES = 4  # against one for a guess


class Estimate(NamedTuple):
    granularity: float | None  # the paper's p
    min_cluster_size: int | None


class Examples:
    """The points of known folder. Few filed documents are ever among the hits, so the guessed ones count too."""

    def __init__(self, hints: Hints, copies: np.ndarray, options: Options) -> None:
        self.homes, self.filed, self.copies, self.options = hints.homes, hints.filed, copies, options
        self.folders = with_ancestors(hints.homes)
        self.within = membership(hints.homes, self.folders).toarray() > 0  # (points, folders)
        self.votes = np.where(hints.filed, FILED_VOTES, 1)

    def name(self, points: np.ndarray, above: str | None) -> str | None:
        """The deepest folder in `above` with enough precision and support among these points, or else `above`."""
        within, votes = self.within[points], self.votes[points]
        precision, support = votes @ within / votes.sum(), self.copies[points] @ within
        enough = (precision >= self.options.folder_precision) & (support >= self.options.folder_support)
        fits = [column for column in enough.nonzero()[0].tolist() if is_within(self.folders[column], above)]
        best = max(fits, key=lambda column: (self.folders[column].count("/"), precision[column]), default=None)
        return above if best is None else self.folders[best]

    def named(self, groups: Sequence[Group], above: str | None = None) -> list[Group]:
        """The groups with their folders. One that has none of its own has its parent's."""
        folders = [self.name(group.points, above) for group in groups]
        return [
            Group(group.points, self.named(group.children, folder), folder)
            for group, folder in zip(groups, folders, strict=True)
        ]

    def estimate(self, root: Dendrogram) -> Estimate:
        """The p that cuts each folder's node out of its parent's, on average, and the size that loses no such node."""
        nodes = self.nodes(root)
        steps = []
        for folder, node in nodes.items():
            parent = nodes.get(folder.rpartition("/")[0], root)
            if (drop := parent.heights.max() - node.heights.max()) > 0:
                steps.append(drop / parent.heights.std())
        return Estimate(float(np.min(steps)) if steps else None, min(map(len, nodes.values()), default=None))

    def nodes(self, root: Dendrogram) -> dict[str, Dendrogram]:
        """For each folder that some subtree can be named after, the one with the highest F-measure."""
        if len(root) < 2 or not self.folders:
            return {}
        starts, ends = root.spans()
        within = self.within[root.points]
        before = np.vstack([np.zeros(len(self.folders), np.int32), within.cumsum(axis=0, dtype=np.int32)])
        support, sizes = before[ends] - before[starts], (ends - starts)[:, None]
        enough = (support >= self.options.folder_precision * sizes) & (support >= self.options.folder_support)
        best = (enough * support / (sizes + before[-1])).argmax(axis=0)
        return {
            folder: root.select(np.arange(starts[node], ends[node]))
            for column, (folder, node) in enumerate(zip(self.folders, best, strict=True))
            if enough[node, column]
        }


def walk(groups: Sequence[Group]) -> Iterator[Group]:
    """Every group, parents first."""
    for group in groups:
        yield group
        yield from walk(group.children)
