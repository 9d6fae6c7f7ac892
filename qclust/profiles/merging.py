"""Cluster extraction that heeds a user's folders (Bade et al., section 3, "Using Supervision")."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from msgspec.structs import replace

from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.extraction import MIN_CLUSTER_SIZE, extract
from qclust.hierarchy.hints import Hints
from qclust.hierarchy.space import Group, Space
from qclust.options import Options
from qclust.profiles.folder_tree import folder_tree
from qclust.profiles.folders import is_within
from qclust.profiles.naming import Examples, granularities, walk

MIN_SIZE_SHARE = 0.005  # of the points. An estimate above this would hide the new topics beside the folders.


def extract_with_folders(space: Space, root: Dendrogram, hints: Hints, options: Options) -> list[Group]:
    """Extract clusters, name them after folders, and merge those of one folder."""
    examples = Examples(hints.take(space.first_rows), space.copies, options)
    nodes = examples.nodes(root)
    # The largest p and minimum size that would lose no folder's node.
    tuned = copy(space)
    tuned.granularity = min([space.granularity, *granularities(nodes, root)])
    size = max(MIN_CLUSTER_SIZE, min(int(MIN_SIZE_SHARE * len(root)), min(map(len, nodes.values()), default=0)))
    groups = examples.named(extract(tuned, root, replace(options, min_cluster_size=options.min_cluster_size or size)))
    if options.merge == "deep":
        groups = deep_merge(groups, root)
    return folder_tree(groups, examples, space.max_clusters or len(space.copies))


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
