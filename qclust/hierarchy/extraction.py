"""Cluster extraction: from the hundreds of nodes of a dendrogram to the few worth showing (Bade et al., section 3)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qclust.hierarchy.dendrogram import Dendrogram
from qclust.options import Options

MIN_CLUSTER_SIZE = 2
MIN_DEVIATION = 0.01  # of a node's top height; merges that differ by less can't be told apart
SMALLEST_SPLIT = 6  # points; a smaller cluster can be read at a glance, so it is not split
NEARLY_ALL = 0.85  # a child with a larger share of its parent narrows nothing down


class Group(NamedTuple):
    """A cluster of points, on its way to becoming a `Cluster` of documents."""

    points: np.ndarray  # descendants' included
    children: Sequence["Group"] = ()
    folder: str | None = None
    label: str = ""
    coverage: float = 1  # the share of its documents that hold the label's words
    terms: Sequence[str] = ()
    likeness: np.ndarray = np.empty(0)  # of each point to the first, once they are in order of typicality


class Rule(NamedTuple):
    """How clusters are split into children, and which are kept."""

    max_depth: int
    max_clusters: int | None  # at each level
    min_size: int  # in documents
    granularity: float | None  # children are cut by the σ rule with this p, or else at `height`
    height: float = 0
    levels_must_help: bool = False  # small clusters stay whole, and no child is nearly its parent


def given_cut(root: Dendrogram, options: Options) -> list[Dendrogram] | None:
    """The top level, if an option says where to cut it."""
    if options.threshold is not None:
        return root.cut(options.threshold)
    return None if options.granularity is None else sigma_cut(root, options.granularity)


def sigma_cut(node: Dendrogram, p: float) -> list[Dendrogram]:
    """The paper's rule, `sim_min + p·σ`, in distances: skip the merges within p deviations of the top one."""
    if len(node) < 2:
        return [node]
    heights = node.heights.tolist()  # most nodes are so small that NumPy's calls would take longer
    top, mean = max(heights), sum(heights) / len(heights)
    deviation = math.dist(heights, [mean] * len(heights)) / math.sqrt(len(heights))
    return node.cut(top - p * deviation) if deviation > MIN_DEVIATION * top else [node]


def extract(parts: list[Dendrogram], copies: np.ndarray, rule: Rule, depth: int = 1) -> list[Group]:
    """The parts that are large enough as groups, largest first, each with its descendants."""
    groups = []
    for part in largest(parts, copies, rule):
        splits = depth < rule.max_depth and len(part) >= (SMALLEST_SPLIT if rule.levels_must_help else 2)
        groups.append(
            Group(part.points, extract(_split(part, copies, rule), copies, rule, depth + 1) if splits else ())
        )
    return groups


def _split(node: Dendrogram, copies: np.ndarray, rule: Rule) -> list[Dendrogram]:
    parts = _parts(node, copies, rule)
    if not rule.levels_must_help:
        return parts
    while parts and len(widest := max(parts, key=len)) > NEARLY_ALL * len(node):  # it gives way to its own parts
        finer = _parts(widest, copies, rule)
        parts = largest(finer + [part for part in parts if part is not widest], copies, rule) if finer else []
    return parts


def _parts(node: Dendrogram, copies: np.ndarray, rule: Rule) -> list[Dendrogram]:
    parts = node.cut(rule.height) if rule.granularity is None else sigma_cut(node, rule.granularity)
    return largest(parts, copies, rule) if len(parts) > 1 else []


def largest(parts: list[Dendrogram], copies: np.ndarray, rule: Rule) -> list[Dendrogram]:
    sized = [(size, part) for part in parts if (size := sum(copies[part.points].tolist())) >= rule.min_size]
    return [part for _, part in sorted(sized, key=lambda each: -each[0])[: rule.max_clusters]]
