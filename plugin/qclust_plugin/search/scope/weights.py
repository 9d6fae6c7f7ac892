"""Small linear models of clusters: a few weighted features, and the score from which a document belongs."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

PRIOR = 4  # imagined documents that hold a feature by chance, so that one seen twice isn't trusted fully
SHARPNESS = 1.5  # how much a feature's precision counts in choosing it, against the members that it finds
RECALL_WEIGHT = 2  # F's β². Features chosen on the sample find fewer members outside it.
MAX_FEATURES = 80
MAX_OVERLAP = 0.08  # the share of the sample that may stay in several clusters
MAX_RIVALS = 3


class Model(NamedTuple):
    features: np.ndarray  # columns, heaviest first
    weights: np.ndarray  # whole numbers up to 100, so that the engine's sums are exact
    threshold: int
    cost: int
    matched: np.ndarray  # (documents,) whether each one's score reaches the threshold


def fit(holds: csc_array, costs: np.ndarray, clusters: list[np.ndarray], budget: int) -> dict[int, Model]:
    """A model for each cluster that has features of its own, by its place. Their costs add up to `budget` at most."""
    sizes = np.array([len(members) for members in clusters])
    # A large cluster has more matches to find, and a wider vocabulary.
    shares = 2 + (budget - 2 * len(clusters)) * sizes**0.75 / (sizes**0.75).sum()
    frequency = holds.sum(axis=0)
    models = {}
    for place, members in enumerate(clusters):
        inside = np.zeros(holds.shape[0], np.int32)
        inside[members] = 1
        found, chance = inside @ holds, len(members) / (len(inside) + 1)
        # How far a feature lifts the odds of membership: 0 for one that tells nothing, 1 for one that proves it.
        lift = np.maximum((found + PRIOR * chance) / (frequency + PRIOR) - chance, 0) / (1 - chance)
        gain = (found - 1) * lift**SHARPNESS / np.sqrt(costs) * (lift > 0.05)
        best = np.argsort(-gain, kind="stable")[:MAX_FEATURES]
        best = best[(gain[best] > 0) & (costs[best].cumsum() <= shares[place])]
        if len(best):
            best = best[np.argsort(-lift[best], kind="stable")]
            weights = np.rint(100 * lift[best]).astype(np.int32)
            scores = holds[:, best] @ weights
            threshold = _threshold(scores, inside)
            models[place] = Model(best, weights, threshold, int(costs[best].sum()), scores >= threshold)
    return models


def _threshold(scores: np.ndarray, inside: np.ndarray) -> int:
    """The one with the best F on the sample, halfway down to the next score."""
    levels, level = np.unique(scores, return_inverse=True)
    taken, right = (np.bincount(level, counted)[::-1].cumsum()[::-1] for counted in (None, inside))
    best = np.argmax((levels > 0) * right / (taken + RECALL_WEIGHT * inside.sum()))
    return int(levels[best] + (levels[best - 1] if best else 0) + 1) // 2


def rivals(models: dict[int, Model], clusters: list[np.ndarray], budget: int) -> dict[int, list[int]]:
    """For each model, those to which it leaves the documents that both match, at a cost of `budget` at most.

    A model yields only to more precise ones, so a document that any model matches always keeps a cluster.
    """
    places = sorted(
        models, key=lambda place: -models[place].matched[clusters[place]].sum() / models[place].matched.sum()
    )
    claimed = np.array([models[place].matched for place in places], np.float32)
    costs = np.array([models[place].cost for place in places])
    worth = np.ones_like(claimed)  # of giving a document up: one overlap less, but a loss if it's a member
    for row, place in enumerate(places):
        worth[row, clusters[place]] = -1
    kept, chosen = claimed.copy(), np.zeros((len(places), len(places)), bool)
    gains = (kept * worth) @ claimed.T
    while places and (kept.sum(axis=0) > 1).mean() > MAX_OVERLAP:
        allowed = np.tri(len(places), k=-1) * (costs <= budget) * (chosen.sum(axis=1) < MAX_RIVALS)[:, None]
        row, rival = np.unravel_index(np.argmax(gains * allowed), gains.shape)
        if gains[row, rival] * allowed[row, rival] <= 0:
            break
        chosen[row, rival] = True
        kept[row] *= 1 - claimed[rival]
        gains[row] = claimed @ (kept[row] * worth[row])
        budget -= costs[rival]
    return {place: [places[rival] for rival in chosen[row].nonzero()[0]] for row, place in enumerate(places)}
