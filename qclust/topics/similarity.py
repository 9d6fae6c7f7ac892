"""How alike documents are, once each has borrowed from its neighbours."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from qclust.topics.features import Features

NEIGHBOURS = 12
OWN_WEIGHT = 0.85  # of a document in its blend; a neighbour's weight is its cosine
CHANCE = 0.05  # unrelated texts reach this cosine
ALL_LINKED = 420  # documents; of a longer list only a sample is linked, and the rest are placed by it
MOST_LINKED = 1_500


class Similarity(NamedTuple):
    linked: np.ndarray  # (m,) the points that clusters are formed from, ascending
    blended: np.ndarray  # (m, m) their cosines after blending
    cosines: np.ndarray  # (points, m) every point's plain cosine to them
    anchor: np.ndarray  # (points,) the nearest linked point, as a place in `linked`

    @classmethod
    def of(cls, features: Features, points: np.ndarray, *, thorough: bool = False) -> Self:
        """Compare these points. `thorough` links as many as can be afforded."""
        wanted = MOST_LINKED if thorough else min(MOST_LINKED, ALL_LINKED * max(len(points) / 1_000, 1) ** 0.43)
        sampled = len(points) > wanted
        linked = np.sort(np.random.default_rng(0).choice(points, int(wanted), replace=False)) if sampled else points
        cosines = features.cosines(linked)
        anchor = cosines.argmax(axis=1) if sampled else np.zeros(len(cosines), np.intp)
        anchor[linked] = np.arange(len(linked))
        return cls(linked, blend(cosines[linked]), cosines, anchor)


def blend(cosines: np.ndarray) -> np.ndarray:
    """Cosines after each document is mixed with its nearest neighbours, which lend it the words it lacks."""
    n = len(cosines)
    if n < 3:
        return cosines
    farthest = max(n - 1 - NEIGHBOURS, 0)
    near = cosines >= np.maximum(np.partition(cosines, farthest, axis=1)[:, farthest, None], CHANCE)
    cells = near.ravel().nonzero()[0]
    row, column = np.divmod(cells, n)
    weights = np.where(row == column, np.float32(OWN_WEIGHT), cosines.ravel()[cells])
    mix = csr_array((weights, column, row.searchsorted(np.arange(n + 1))), shape=(n, n))
    blended = mix @ (mix @ cosines).T
    scale = np.maximum(blended.diagonal(), 1e-12) ** -0.5
    blended *= scale
    blended *= scale[:, None]
    return blended
