"""How well a term describes a cluster: equations 1 and 2 of Bade et al."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from qclust.compiled import compiled, inner
from qclust.hierarchy.extraction import Group
from qclust.text.vectors import Rows


class Counts(NamedTuple):
    """What the documents of one cluster say about each term."""

    points: np.ndarray
    weight: np.ndarray  # (terms,) the sum of their tf-idf vectors
    length: float  # of that sum
    heaviest: float  # its largest entry
    main_frequency: int  # how many hold that entry's term
    frequency: np.ndarray  # (terms,) how many hold each
    rank: np.ndarray  # for each frequency, 1 more than the number of terms that are more frequent
    spread: np.ndarray  # (terms,) entropy over the children, 0 to 1. With under two children it is empty: read 1.


def count_terms(group: Group, vectors: Rows) -> Counts:
    parts = [group.points, *(child.points for child in group.children if len(group.children) > 1)]
    points = np.concatenate(parts) if len(parts) > 1 else group.points
    return Counts(group.points, *_count(points, np.fromiter(accumulate(map(len, parts)), np.intp), *vectors))


@inner
def descriptiveness(term: int, own: Counts, parent: Counts) -> float:
    rise = np.log(parent.rank[parent.frequency[term]] / own.rank[own.frequency[term]])
    in_parent = parent.spread[term] if len(parent.spread) else 1
    return rise * (1 - in_parent + (own.spread[term] if len(own.spread) else 1)) / 2


@compiled
def _count(
    points: np.ndarray, ends: np.ndarray, rows: np.ndarray, terms: np.ndarray, values: np.ndarray, size: int
) -> tuple:
    """`points` are the cluster's, and then each child's. `ends` says where each of those lists ends."""
    weight, frequency, rank = np.zeros(size, np.float32), np.zeros(size, np.int32), np.ones(ends[0] + 1, np.int32)
    square, heaviest, main = np.float32(1e-9), np.float32(1e-9), 0
    for point in points[: ends[0]]:
        for cell in range(rows[point], rows[point + 1]):
            term, value = terms[cell], values[cell]
            rank[frequency[term]] += 1  # this term now outranks those that stay at its old frequency
            square += value * (2 * weight[term] + value)
            weight[term], frequency[term] = weight[term] + value, frequency[term] + 1
            if weight[term] > heaviest:
                heaviest, main = weight[term], frequency[term]
    spread, in_child = np.zeros(size * (len(ends) > 1), np.float32), np.zeros(size * (len(ends) > 1), np.int32)
    for child in range(1, len(ends)):
        for point in points[ends[child - 1] : ends[child]]:
            for term in terms[rows[point] : rows[point + 1]]:
                in_child[term] += 1
        for point in points[ends[child - 1] : ends[child]]:
            for term in terms[rows[point] : rows[point + 1]]:
                share, in_child[term] = in_child[term] / frequency[term], 0
                if 0 < share < 1:
                    spread[term] -= share * np.log(share) / np.log(len(ends) - 1)
    return weight, np.sqrt(square), heaviest, main, frequency, rank, spread
