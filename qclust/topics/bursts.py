"""Small topics that one part of a list has and the rest lacks, found by a scan statistic over the dendrogram."""

from typing import NamedTuple

import numpy as np

from qclust.hierarchy.dendrogram import Dendrogram

CHANCE = 0.001  # the p-value under which a subtree is a burst; about one in a long list has it by chance
MOST_BURSTS = 5
LARGEST = 0.03  # of the points; anything larger is a topic of the top level anyway


class Scan(NamedTuple):
    bursts: list[np.ndarray]  # their points, the most unusual first
    rest: Dendrogram


def scan(root: Dendrogram, in_foreground: np.ndarray) -> Scan:
    """`in_foreground` says of each point whether it is in the part that is compared with the rest."""
    from scipy.special import bdtrc  # only a comparison waits for the import

    if len(root) < 2:
        return Scan([], root)
    starts, ends = root.spans()
    before = np.append(0, in_foreground[root.points].cumsum())
    chances = bdtrc(before[ends] - before[starts] - 1, ends - starts, before[-1] / len(root))
    chances[ends - starts > LARGEST * len(root)] = 1
    bursts, is_free = list[np.ndarray](), np.ones(len(root), bool)
    for node in np.argsort(chances, kind="stable")[: np.count_nonzero(chances < CHANCE)]:
        if len(bursts) < MOST_BURSTS and is_free[span := slice(starts[node], ends[node])].all():
            bursts.append(root.points[span])
            is_free[span] = False
    return Scan(bursts, root.select(np.flatnonzero(is_free)))
