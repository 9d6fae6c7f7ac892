"""Matching clusters to a user's folders (Bade et al., section 4), and fitting the cut to them (section 3)."""

from collections.abc import Sequence

import numpy as np

from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.extraction import Group
from qclust.options import Options
from qclust.profiles.classifier import Guesses, membership
from qclust.profiles.folders import is_within, with_ancestors


class Examples:
    """The points of known folder. Few filed documents are ever among the hits, so the guessed ones count too."""

    def __init__(self, guesses: Guesses, copies: np.ndarray, options: Options) -> None:
        self.homes, self.filed, self.votes, self.prior, self.trust = guesses
        self.copies, self.options, self.folders = copies, options, with_ancestors(self.homes)
        self.within = membership(self.homes, self.folders) > 0  # (points, folders)

    def unplaced(self, points: np.ndarray) -> np.ndarray:
        """The positions of those of these points that are in no folder."""
        return np.flatnonzero(~self.within[points].any(axis=1))

    def name(self, points: np.ndarray, above: str | None) -> str | None:
        """The deepest folder in `above` with enough precision and support among these points, or else `above`."""
        within, votes = self.within[points], self.votes[points]
        won = votes @ within
        enough = self._enough(won, votes.sum(), self.copies[points] @ within)
        fits = [column for column in enough.nonzero()[0].tolist() if is_within(self.folders[column], above)]
        best = max(fits, key=lambda column: (self.folders[column].count("/"), won[column]), default=None)
        return above if best is None else self.folders[best]

    def named(self, groups: Sequence[Group], above: str | None = None) -> list[Group]:
        """The groups with their folders. One that has none of its own has its parent's."""
        folders = [self.name(group.points, above) for group in groups]
        return [
            Group(group.points, self.named(group.children, folder), folder)
            for group, folder in zip(groups, folders, strict=True)
        ]

    def nodes(self, root: Dendrogram) -> dict[str, Dendrogram]:
        """For each folder that some subtree can be named after, the one with the highest F-measure."""
        if len(root) < 2 or not self.folders:
            return {}
        starts, ends = root.spans()

        def in_each(values: np.ndarray) -> np.ndarray:
            before = np.insert(values[root.points].cumsum(axis=0, dtype=np.float32), 0, 0, axis=0)
            return before[ends] - before[starts]

        votes = self.within * self.votes[:, None]
        won, cast = in_each(votes), in_each(self.votes[:, None])
        enough = self._enough(won, cast, in_each(self.within * self.copies[:, None]))
        best = (enough * won / (cast + votes.sum(axis=0))).argmax(axis=0)
        return {
            folder: root.select(np.arange(starts[node], ends[node]))
            for column, (folder, node) in enumerate(zip(self.folders, best, strict=True))
            if enough[node, column]
        }

    def _enough(self, won: np.ndarray, cast: np.ndarray, support: np.ndarray) -> np.ndarray:
        return (won >= self.options.folder_precision * cast - 1e-4) & (support >= self.options.folder_support)


def granularities(nodes: dict[str, Dendrogram], root: Dendrogram) -> list[float]:
    """For each folder's node, the p that just cuts it out of its parent folder's."""
    pairs = [(node.heights, nodes.get(folder.rpartition("/")[0], root).heights) for folder, node in nodes.items()]
    return [float(drop / spread) for own, up in pairs if (drop := up.max() - own.max()) > 0 and (spread := up.std())]
