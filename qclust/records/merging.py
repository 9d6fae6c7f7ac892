"""From the probabilities of pairs to groups: average linkage on a sparse graph."""

from typing import NamedTuple

import numpy as np

from qclust.compiled import compiled
from qclust.records.metric import Pairs
from qclust.text.hashing import factorize, mix

LIKELY = 0.45  # two groups merge when the mean probability of their pairs is higher
# Two groups of one entity would have about this many pairs for each record of the smaller. Each that they lack counts
# as part of a pair that is no match, so that one stray pair can't join two large groups.
EXPECTED_PAIRS, ABSENT_WEIGHT = 4, 0.3


class Merges(NamedTuple):
    """Pairs of groups. Each is known by the likeliest pair of records that joins them."""

    pairs: Pairs
    probabilities: np.ndarray  # the mean over the pairs that join them
    stakes: np.ndarray  # the product of their sizes, in points


def merge(count: int, pairs: Pairs, probabilities: np.ndarray) -> tuple[np.ndarray, Merges]:
    """Each of `count` points' group, named by its first point, and every merge that was made or turned down."""
    groups, means, stakes = _agglomerate(count, *pairs, probabilities)
    weighed = np.flatnonzero(stakes)
    return groups, Merges(pairs.take(weighed), means[weighed], stakes[weighed])


@compiled
def _agglomerate(count: int, left: np.ndarray, right: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, ...]:
    """In each round, the groups that are each other's best merge, and the edges that then join the same two do too.

    An edge is kept at the place of its likeliest pair. The places of the other pairs end with a stake of 0.
    """
    parent, sizes = np.arange(count), np.ones(count)
    left, right, sums, counts = left.copy(), right.copy(), chances.copy(), np.ones(len(left))
    edges, means, stakes = np.arange(len(left)), np.zeros(len(left)), np.zeros(len(left))
    while len(edges):
        best, highest = np.full(count, -1), np.full(count, LIKELY)
        for edge in edges:
            a, b = sizes[left[edge]], sizes[right[edge]]
            absent = max(min(a * b, EXPECTED_PAIRS * min(a, b)) - counts[edge], 0)
            means[edge], stakes[edge] = sums[edge] / (counts[edge] + ABSENT_WEIGHT * absent), a * b
            for group in (left[edge], right[edge]):
                if means[edge] > highest[group]:
                    best[group], highest[group] = edge, means[edge]
        for edge in edges:
            if best[left[edge]] == best[right[edge]] == edge:
                parent[right[edge]] = left[edge]
                sizes[left[edge]] += sizes[right[edge]]
        keys, kept = np.empty(len(edges), np.int64), 0
        for edge in edges:
            a, b = parent[left[edge]], parent[right[edge]]
            if a != b and max(best[a], best[b]) >= 0:  # otherwise it is settled, one way or the other
                left[edge], right[edge] = min(a, b), max(a, b)
                edges[kept], keys[kept], kept = edge, mix(mix(0, min(a, b)), max(a, b)), kept + 1
        numbers, firsts = factorize(keys[:kept])
        joined = edges[firsts]
        for place, edge in enumerate(edges[:kept]):
            if edge != joined[numbers[place]]:
                stays, goes = joined[numbers[place]], edge
                if chances[goes] > chances[stays]:
                    stays, goes = goes, stays
                sums[stays], counts[stays] = sums[stays] + sums[goes], counts[stays] + counts[goes]
                joined[numbers[place]], stakes[goes] = stays, 0
        edges = joined
    for point in range(count):  # a parent has a lower number, so its group is already known
        parent[point] = parent[parent[point]]
    return parent, means, stakes
