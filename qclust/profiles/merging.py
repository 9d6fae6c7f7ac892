"""Cluster extraction that heeds a user's folders (Bade et al., section 3, "Using Supervision")."""

from collections.abc import Sequence

import numpy as np

from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.extraction import Group, Rule
from qclust.profiles.classifier import Trust
from qclust.profiles.folder_tree import folder_tree
from qclust.profiles.folders import is_within
from qclust.profiles.naming import Examples, granularities
from qclust.tree import walk

MIN_SIZE_SHARE = 0.005  # of the points: a cap on the fitted minimum size, so that small new topics still show


def fit_rule(rule: Rule, examples: Examples, root: Dendrogram) -> Rule:
    """The rule with the largest p and minimum size that would lose no folder's node, unless options give them."""
    if examples.trust is not Trust.GUIDES:
        return rule
    nodes, options = examples.nodes(root), examples.options
    if rule.granularity and options.granularity is None:
        rule = rule._replace(granularity=min([rule.granularity, *granularities(nodes, root)]))
    smallest = min(int(MIN_SIZE_SHARE * len(root)), min(map(len, nodes.values()), default=0))
    return rule if options.min_cluster_size else rule._replace(min_size=max(rule.min_size, smallest))


def under_folders(groups: Sequence[Group], examples: Examples, root: Dendrogram, rule: Rule) -> list[Group]:
    """Name the clusters after folders, and merge those of one folder."""
    named = examples.named(groups)
    merged = deep_merge(named, root) if examples.options.merge == "deep" else named
    return folder_tree(merged, examples, rule.max_clusters or len(examples.homes))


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
