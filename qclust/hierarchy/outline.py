"""A tree of groups as arrays, so that all its groups can be worked on at once."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from qclust.hierarchy.space import Group


class Outline(NamedTuple):
    """Groups are numbered level by level. Group 0 is the root, which holds every point and is its own parent."""

    groups: list[Group]
    parents: np.ndarray  # (groups,)
    paths: np.ndarray  # (levels, points) the group that holds each point at each level, or -1

    @classmethod
    def of(cls, top: Sequence[Group], points: int) -> Self:
        groups, parents, levels = [Group(np.arange(points), top)], [0], [0]
        for number, group in enumerate(groups):  # the list grows as it is read
            groups += group.children
            parents += [number] * len(group.children)
            levels += [levels[number] + 1] * len(group.children)
        paths = np.full((levels[-1] + 1, points), -1)
        for number, group in enumerate(groups):
            paths[levels[number], group.points] = number
        return cls(groups, np.array(parents), paths)

    def among(self, points: np.ndarray) -> Self:
        """With only these points on its paths."""
        paths = np.full_like(self.paths, -1)
        paths[:, points] = self.paths[:, points]
        return self._replace(paths=paths)

    def holds(self, points: np.ndarray) -> np.ndarray:
        """(groups, points) 1 where a group holds one of these points, else 0."""
        table = np.zeros((len(self.groups) + 1, len(points)), np.float32)  # the last row takes the -1s
        table[self.paths[:, points], np.arange(len(points))] = 1
        return table[:-1]
