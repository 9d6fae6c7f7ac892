"""A first, unweighted look at a list, to find its evident copies.

They keep the weights honest, since a gram that fifty copies of one record share is rare, not common.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from qclust.records.metric import tiles
from qclust.records.sparse import products, taken, unit_rows
from qclust.text.vectors import Rows

PROBES = 256  # records that all the others are compared with
COPY_SIMILARITY = 0.65  # closer records count as one when rarity is judged
PAIR_SIMILARITY = 0.7  # a closer nearest neighbour shows how copies agree

CROWD_SHARE = 0.1  # of the list: a record with more copies is in a crowd, which may only share a template
MIN_CROWD = 8
OWN_WORDS = 2  # more than a typing error would give
OWN_SHARE = 0.7  # of the crowd


class Copies(NamedTuple):
    shares: np.ndarray  # (points,) what each counts for, so that a record and its copies add up to about 1
    pairs: np.ndarray  # (2, pairs) some points with their close nearest neighbours


def evident_copies(grams: Rows, records: Sequence[tuple[str, ...]]) -> Copies:
    vectors, points = unit_rows(grams, np.ones(grams.width)), np.arange(len(records))
    probes = np.linspace(0, len(points) - 1, min(len(points), PROBES)).round().astype(int)
    copies, nearest, closeness = np.zeros(len(points)), np.zeros(len(probes), int), np.zeros(len(probes))
    probed = taken(vectors, probes)
    for tile in tiles(len(points)):
        similarity = products(probed if len(points) == len(probes) else taken(vectors, points[tile]), probed)
        similarity[points[tile, None] == probes] = 0
        copies[tile] = np.count_nonzero(similarity > COPY_SIMILARITY, axis=1) * len(points) / len(probes)
        best = similarity.max(axis=0)
        nearest = np.where(best > closeness, similarity.argmax(axis=0) + tile.start, nearest)
        closeness = np.maximum(best, closeness)
    crowd = np.flatnonzero(copies > CROWD_SHARE * len(points))
    copies[crowd[_only_share_a_template([records[point] for point in crowd.tolist()])]] = 0
    return Copies(1 / (1 + copies), np.array([probes, nearest])[:, closeness > PAIR_SIMILARITY])


def _only_share_a_template(records: list[tuple[str, ...]]) -> np.ndarray:
    """Which of a crowd are no copies after all.

    One author's papers in one journal look as alike as one paper's spellings, but nearly each has words of its own.
    """
    words = [{word for word in " ".join(record).split() if len(word) > 3 and word.isalpha()} for record in records]
    held = Counter(chain.from_iterable(words))
    few = 1 if len(records) < 2 * MIN_CROWD else 2
    original = np.array([sum(held[word] <= few for word in own) >= OWN_WORDS for own in words], bool)
    return original & (original.sum() >= max(MIN_CROWD, OWN_SHARE * len(records)))
