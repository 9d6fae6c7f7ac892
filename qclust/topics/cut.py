"""The top level: where to cut a list's dendrogram, and who belongs to the clusters that this gives."""

import math

import numpy as np

from qclust.topics.similarity import Similarity

# The level is a linear blend of three signs of how alike two documents on one topic are in this list.
BASE, PER_MERGE, PER_MEAN, PER_LENGTH = 0.155, 0.21, 0.18, 0.09
TYPICAL_TERMS = 16  # distinct terms in a web snippet
NEAR_MISS = 1.1  # times the level; a point joins a cluster whose centre is at least this near


def natural_level(similarity: Similarity, heights: np.ndarray, terms_each: float) -> float:
    """The similarity down to which merges still join documents on one topic.

    No fixed value serves: a narrow collection is alike throughout, and titles share fewer words than articles do.
    """
    quartile = len(heights) * 3 // 4
    loose_merge = 1 - np.partition(heights, quartile)[quartile]
    length = math.log(max(terms_each, 1) / TYPICAL_TERMS)
    level = BASE + PER_MERGE * loose_merge + PER_MEAN * similarity.blended.mean() + PER_LENGTH * length
    chance = 0.04 + 3 / (max(len(heights), 5) + 5)  # in a short list a stray's few neighbours are all in one cluster
    return max(level, chance)


def settle(similarity: Similarity, cores: list[np.ndarray], level: float) -> np.ndarray:
    """For each point, the number of the core whose centre is nearest to it, or -1 if none is near."""
    linked, blended, cosines, anchor = similarity
    core_of = np.full(len(anchor), -1)
    for number, points in enumerate(cores):
        core_of[points] = number
    inside = (core_of[linked, None] == np.arange(len(cores))).astype(np.float32)
    sizes, sums = inside.sum(axis=0), blended @ inside
    lengths = np.sqrt((inside * sums).sum(axis=0))  # of the cores' summed vectors

    # A point is left out of its own core's centre, or none would ever move.
    nearness = (sums - inside * (sizes > 1)) * sizes / np.maximum(sizes - inside, 1) / lengths
    home = nearness.argmax(axis=1)
    if len(linked) < len(anchor):
        by_own_words = (cosines @ (inside / lengths)).argmax(axis=1)
        by_own_words[linked] = home
        home = by_own_words
    return np.where(nearness.max(axis=1)[anchor] > NEAR_MISS * level, home, -1)
