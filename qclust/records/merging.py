"""From the probabilities of pairs to groups: average linkage on a sparse graph."""

from typing import NamedTuple

import numpy as np

from qclust.compiled import compiled
from qclust.records.metric import Pairs
from qclust.text.hashing import factorize, mix

LIKELY = 0.45  # two groups merge when the mean probability of their pairs is higher
# Two groups of one entity would have about this many pairs for each record of the smaller, up to a number that is
# enough to judge by. Each that they lack counts as part of a pair that is no match, so that one stray pair can't
# join two large groups.
EXPECTED_PAIRS, ENOUGH_PAIRS, ABSENT_WEIGHT = 8, 100, 0.15


class Merges(NamedTuple):
    """Pairs of groups, whether they were merged or not."""

    pairs: Pairs  # the two groups' leaders
    probabilities: np.ndarray  # the mean over the pairs that join them
    stakes: np.ndarray  # the product of their sizes, in rows


def merge(
    pairs: Pairs, probabilities: np.ndarray, copies: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, Merges]:
    """Each point's group, as its leader, and every merge that was made or turned down.

    A merged group is led by the leader of its larger part, or else by the one with the greater length. So a leader is
    a full record from the core of its group.
    """
    left, right = pairs.left.copy(), pairs.right.copy()
    leaders, means, stakes = _agglomerate(left, right, probabilities.copy(), copies.copy(), lengths)
    while (leaders != leaders[leaders]).any():
        leaders = leaders[leaders]
    weighed = np.flatnonzero(stakes)
    return leaders, Merges(Pairs(left, right).take(weighed), means[weighed], stakes[weighed])


@compiled
def _agglomerate(
    left: np.ndarray, right: np.ndarray, sums: np.ndarray, rows: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, ...]:
    """In each round, groups that are each other's best merge, and edges that then join the same two are added up.

    The edges are overwritten. One that has been added to another ends with a stake of 0.
    """
    leaders, sizes, edges = np.arange(len(lengths)), np.ones(len(lengths)), np.arange(len(left))
    counts, means, stakes = np.ones(len(left)), np.zeros(len(left)), np.zeros(len(left))
    while len(edges):
        best, highest = np.full(len(lengths), -1), np.full(len(lengths), LIKELY)
        for edge in edges:
            a, b = sizes[left[edge]], sizes[right[edge]]
            absent = max(min(a * b, EXPECTED_PAIRS * min(a, b), ENOUGH_PAIRS) - counts[edge], 0)
            means[edge] = sums[edge] / (counts[edge] + ABSENT_WEIGHT * absent)
            stakes[edge] = rows[left[edge]] * rows[right[edge]]
            for group in (left[edge], right[edge]):
                if means[edge] > highest[group]:
                    best[group], highest[group] = edge, means[edge]
        for edge in edges:
            a, b = left[edge], right[edge]
            if best[a] == best[b] == edge:
                leader = a if rows[a] > rows[b] or (rows[a] == rows[b] and lengths[a] >= lengths[b]) else b
                leaders[a] = leaders[b] = leader
                sizes[leader], rows[leader] = sizes[a] + sizes[b], rows[a] + rows[b]
        keys, kept = np.empty(len(edges), np.int64), 0
        for edge in edges:
            a, b = leaders[left[edge]], leaders[right[edge]]
            if a != b and max(best[a], best[b]) >= 0:  # otherwise it is settled, one way or the other
                left[edge], right[edge] = min(a, b), max(a, b)
                edges[kept], keys[kept], kept = edge, mix(mix(0, left[edge]), right[edge]), kept + 1
        numbers, firsts = factorize(keys[:kept])
        for place, edge in enumerate(edges[:kept]):
            first = edges[firsts[numbers[place]]]
            if first != edge:
                sums[first], counts[first], stakes[edge] = sums[first] + sums[edge], counts[first] + counts[edge], 0
        edges = edges[firsts]
    return leaders, means, stakes
