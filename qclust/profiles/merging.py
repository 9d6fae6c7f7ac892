"""From named clusters to a tree in the shape of the user's folders (Bade et al., section 3, "Using Supervision")."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.extraction import MIN_CLUSTER_SIZE, MIN_SIZE_DIFFERENCE, extract
from qclust.hierarchy.hints import Hints
from qclust.hierarchy.space import Group, Space
from qclust.options import Options
from qclust.profiles.folders import ancestry, is_within
from qclust.profiles.naming import Examples, walk

MIN_SIZE_SHARE = 0.01  # of the points. An estimate above this would hide the new topics beside the folders.
USEP=1;USEMIN=1;PS=1;STRAY=1;REFINE=1


def extract_with_folders(space: Space, root: Dendrogram, hints: Hints, options: Options) -> list[Group]:
    """Extract clusters, name them after folders, and merge those of one folder."""
    examples = Examples(hints.take(space.first_rows), space.copies, options)
    p, size = examples.estimate(root)
    size = options.min_cluster_size or max(MIN_CLUSTER_SIZE, min(size or 0, int(MIN_SIZE_SHARE * len(root))))
    if USEP and p: space.granularity = p*PS
    groups = examples.named(extract(space, root, replace(options, min_cluster_size=size if USEMIN else None)))
    if options.merge == "deep":
        groups = deep_merge(groups, root)
    return _Builder(examples, groups, space.max_clusters or len(space.copies)).children(None, 0)


def deep_merge(siblings: Sequence[Group], root: Dendrogram, above: str | None = None) -> list[Group]:
    """Siblings of one folder become their common ancestor in the dendrogram, unless that holds another folder."""
    merged = [group._replace(children=deep_merge(group.children, root, group.folder)) for group in siblings]
    for folder in sorted({group.folder for group in merged if group.folder and group.folder != above}, reverse=True):
        alike = [group.points for group in merged if group.folder == folder]
        if len(alike) < 2:
            continue
        points = root.ancestor(np.concatenate(alike)).points
        taken = [np.isin(group.points, points).mean() > 0.5 for group in merged]
        inner = [group for group, inside in zip(merged, taken, strict=True) if inside]
        if all(group.folder == above or is_within(group.folder, folder) for group in walk(inner)):
            merged = [group for group, inside in zip(merged, taken, strict=True) if not inside]
            outer = np.concatenate([np.empty(0, np.intp), *(group.points for group in merged)])
            points = np.union1d(np.setdiff1d(points, outer), np.concatenate([group.points for group in inner]))
            merged.append(Group(points, inner, folder))
    return merged


def homes_of(groups: Sequence[Group], examples: Examples) -> list[str | None]:
    """Each point's folder. A filing stands, and so does a guess, unless the point's cluster is named more exactly."""
    homes = list(examples.homes)
    for group in walk(groups):
        for point in group.points[~examples.filed[group.points]].tolist() if group.folder else ():
            if is_within(group.folder, homes[point]):
                homes[point] = group.folder
    return homes


class _Builder:
    """The simple merge: one group for each folder, under its parent's. The clusters in it become its topics."""

    def __init__(self, examples: Examples, groups: Sequence[Group], usual_limit: int) -> None:
        self.examples, self.groups, self.options, self.usual_limit = examples, groups, examples.options, usual_limit
        self.smallest = self.options.min_cluster_size or MIN_CLUSTER_SIZE
        members: dict[str, list[int]] = defaultdict(list)
        for point, home in enumerate(homes_of(groups, examples)):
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
        filed = sum(map(self._has_filed, folders))
        found.sort(key=lambda group: (not self._has_filed(group), -len(group.points)))
        return found[: self.options.max_clusters or max(self.usual_limit, filed)]

    def _shown(self, parent: str | None) -> list[str]:
        """The folders in `parent`. One whose documents are all in one folder of its own gives way to that."""
        direct = self.below[parent]
        deepest = [self._deepest(folder) for folder in direct]
        while True:
            names = Counter(folder.rpartition("/")[2].casefold() for folder in deepest)
            apart = [
                deep if names[deep.rpartition("/")[2].casefold()] == 1 else folder
                for folder, deep in zip(direct, deepest, strict=True)
            ]
            if apart == deepest:
                return deepest
            deepest = apart

    def _deepest(self, folder: str) -> str:
        whole = [inner for inner in self.below[folder] if len(self.points[inner]) == len(self.points[folder])]
        return self._deepest(whole[0]) if whole else folder

    def _topics(self, groups: Sequence[Group], here: np.ndarray, whole: float, depth: int) -> list[Group]:
        """The clusters, cut down to the points that are `here`. One that is mostly elsewhere, or is nearly the whole
        of its parent, gives way to its children."""
        topics: list[Group] = []
        for group in groups if depth < self.options.max_depth else ():
            points = group.points[here[group.points]]
            if (size := self._size(points)) < self.smallest:
                continue
            if 2 * len(points) <= len(group.points) or size > (1 - MIN_SIZE_DIFFERENCE) * whole:
                topics += self._topics(group.children, here, whole, depth)
            else:
                children = self._topics(group.children, here, size, depth + 1)
                topics.append(Group(points, children[: self.options.max_clusters] if len(children) > 1 else ()))
        return topics

    def _shows(self, points: list[int]) -> bool:
        """A filed document shows in its folder even alone, unless an option sets the smallest size."""
        if self.examples.filed[points].any():
            return self._size(points) >= (self.options.min_cluster_size or 1)
        return self._size(points) >= max(self.smallest, self.options.folder_support)

    def _has_filed(self, group: Group) -> bool:
        return bool(self.examples.filed[group.points].any())

    def _size(self, points: np.ndarray | list[int]) -> int:
        return int(self.examples.copies[points].sum())
