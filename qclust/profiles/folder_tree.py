"""The simple merge: all of a folder's points form one group, under its parent's. Its clusters become its topics."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from qclust.hierarchy.extraction import MIN_CLUSTER_SIZE, NEARLY_ALL, Group
from qclust.profiles.classifier import Trust
from qclust.profiles.folders import ancestry, is_within
from qclust.profiles.naming import Examples
from qclust.tree import walk

REMNANT = 0.25  # if folders take all but this share of a cluster, what they leave is no topic


def folder_tree(named: Sequence[Group], examples: Examples, usual_limit: int) -> list[Group]:
    """Folders and, beside them at each level, topics. `usual_limit` stands in for `max_clusters`."""
    return _Builder(examples, named, usual_limit).children(None, 0)


def _homes(groups: Sequence[Group], examples: Examples) -> list[str | None]:
    """Each point's folder. An unfiled point takes its cluster's, if it has no guess or that lies below its guess."""
    stands = examples.filed | (examples.trust is not Trust.HINTS)
    homes = [home if own else None for home, own in zip(examples.homes, stands, strict=True)]
    for group in walk(groups):
        for point in group.points[~examples.filed[group.points]].tolist() if group.folder else ():
            if is_within(group.folder, homes[point]):
                homes[point] = group.folder
    return homes


class _Builder:
    def __init__(self, examples: Examples, groups: Sequence[Group], usual_limit: int) -> None:
        self.examples, self.groups, self.options, self.usual_limit = examples, groups, examples.options, usual_limit
        self.smallest = self.options.min_cluster_size or MIN_CLUSTER_SIZE
        self.is_kept = examples.trust is Trust.DECIDES
        members: dict[str, list[int]] = defaultdict(list)
        for point, home in enumerate(_homes(groups, examples)):
            for folder in ancestry(home):
                members[folder].append(point)
        # A point whose folder is too small to show belongs to the nearest one above.
        self.points = {folder: np.array(members[folder]) for folder in sorted(members) if self._shows(members[folder])}
        self.homes = np.full(len(examples.homes), None)
        self.below: dict[str | None, list[str]] = defaultdict(list)
        for folder, points in self.points.items():
            self.homes[points] = folder
            self.below[folder.rpartition("/")[0] or None].append(folder)

    def children(self, folder: str | None, depth: int) -> list[Group]:
        if depth == self.options.max_depth:
            return []
        folders = [Group(self.points[inner], self.children(inner, depth + 1), inner) for inner in self._shown(folder)]
        whole = self._size(self.points[folder]) if folder else np.inf
        found = folders + self._topics(self.groups, self.homes == folder, whole, depth)
        if folder and not folders and len(found) < 2:
            return []
        if self.is_kept:  # new topics never push out a kept one
            return found[: self.options.max_clusters]
        filed = sum(map(self._has_filed, folders))
        found.sort(key=lambda group: (not self._has_filed(group), -len(group.points)))
        return found[: self.options.max_clusters or max(self.usual_limit, filed)]

    def _shown(self, parent: str | None) -> list[str]:
        """The folders in `parent`. One whose documents are all in one folder of its own gives way to that."""
        direct = self.below[parent]
        deepest = [self._deepest(folder) for folder in direct]
        # Siblings' labels must differ, so a/misc and b/misc stay under a and b.
        names = Counter(_label(folder) for folder in {*direct, *deepest})
        return [deep if names[_label(deep)] == 1 else folder for folder, deep in zip(direct, deepest, strict=True)]

    def _deepest(self, folder: str) -> str:
        whole = [inner for inner in self.below[folder] if len(self.points[inner]) == len(self.points[folder])]
        return self._deepest(whole[0]) if whole and not self.is_kept else folder

    def _topics(self, groups: Sequence[Group], here: np.ndarray, whole: float, depth: int) -> list[Group]:
        """The clusters, cut down to the points that are `here`, in a parent of `whole` documents."""
        topics: list[Group] = []
        for group in groups if depth < self.options.max_depth else ():
            points = group.points[here[group.points]]
            if (size := self._size(points)) < self.smallest:
                continue
            if len(points) <= REMNANT * len(group.points) or size > NEARLY_ALL * whole:
                # What is mostly elsewhere, or is nearly its parent, gives way to its children.
                topics += self._topics(group.children, here, whole, depth)
            else:
                children = self._topics(group.children, here, size, depth + 1)
                topics.append(Group(points, children[: self.options.max_clusters] if len(children) > 1 else ()))
        return topics

    def _shows(self, points: list[int]) -> bool:
        """A filed document, or any of a kept profile, shows even alone, unless an option sets the smallest size."""
        if self.is_kept or self.examples.filed[points].any():
            return self._size(points) >= (self.options.min_cluster_size or 1)
        return self._size(points) >= max(self.smallest, self.options.folder_support)

    def _has_filed(self, group: Group) -> bool:
        return bool(self.examples.filed[group.points].any())

    def _size(self, points: np.ndarray | list[int]) -> int:
        return int(self.examples.copies[points].sum())


def _label(folder: str) -> str:
    return folder.rpartition("/")[2].casefold()
