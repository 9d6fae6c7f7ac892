"""Cluster extraction: from the hundreds of nodes of a dendrogram to the few worth showing (Bade et al., section 3)."""

import math

from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.space import Group, Space
from qclust.options import Options

MIN_CLUSTER_SIZE = 2
MIN_DEVIATION = 0.01  # of a node's top height; merges that differ by less can't be told apart
MIN_SIZE_DIFFERENCE = 0.15  # of the parent's size; a larger child is nearly its parent


def extract(space: Space, node: Dendrogram, options: Options, depth: int = 0) -> list[Group]:
    """The groups directly inside `node`, each with its own."""
    if depth == options.max_depth or len(node) < (2 if depth else 1):
        return []
    if not (parts := _parts(space, node, options, depth)):
        return []
    parts = _largest(space, parts, options, depth)
    if depth and parts and len(parts[0]) == len(node):
        return []
    if depth and space.levels_must_help:
        parts = _helpful(space, node, parts, options, depth)
    return [Group(part.points, extract(space, part, options, depth + 1)) for part in parts]


def _helpful(space: Space, node: Dendrogram, parts: list[Dendrogram], options: Options, depth: int) -> list[Dendrogram]:
    """A part that is nearly its parent gives way to its own parts, and an only child goes."""
    while parts and len(parts[0]) > (1 - MIN_SIZE_DIFFERENCE) * len(node):
        finer = _parts(space, parts[0], options, depth)
        parts = _largest(space, finer + parts[1:], options, depth) if finer and len(finer[0]) < len(parts[0]) else []
    return parts if len(parts) > 1 else []


def sigma_cut(node: Dendrogram, p: float, smallest: float = 1) -> list[Dendrogram]:
    """The paper's rule, `sim_min + p·σ`, in distances: skip the merges within p deviations of the top one."""
    if len(node) < 2:
        return [node]
    heights = node.heights.tolist()  # most nodes are too small for NumPy to pay
    top, mean = max(heights), sum(heights) / len(heights)
    deviation = math.dist(heights, [mean] * len(heights)) / math.sqrt(len(heights))
    return node.cut(top - p * deviation, smallest) if deviation > MIN_DEVIATION * top else [node]


def _parts(space: Space, node: Dendrogram, options: Options, depth: int) -> list[Dendrogram]:
    if depth == 0 and options.threshold is not None:
        return node.cut(options.threshold)
    if options.granularity is not None:
        return sigma_cut(node, options.granularity)
    return space.split(node, depth)


def _largest(space: Space, parts: list[Dendrogram], options: Options, depth: int) -> list[Dendrogram]:
    """The parts that are large enough, largest first, as many as are allowed."""
    smallest = options.min_cluster_size or MIN_CLUSTER_SIZE
    kept = [part for part in parts if len(part) >= smallest or space.copies[part.points].sum() >= smallest]
    usual = None if depth == 0 and options.threshold is not None else space.max_clusters  # a threshold alone decides
    return sorted(kept, key=len, reverse=True)[: options.max_clusters or usual]
