"""A small linear model for each cluster: a few weighted features, and the score from which a document belongs.

A feature's cost is the number of clauses that it takes in a query. A model's core is its most useful features, and a
document that reaches the threshold on those alone is sure to belong. To overlap less, a model may name rivals: other
models, whose sure documents it leaves out.

`python -m bench.scope` measures what the constants below were tuned for.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

PRIOR = 4  # documents' worth of smoothing in a feature's precision, so that a rare one isn't trusted fully
SHARPNESS = 1.5  # the power of a feature's lift in its gain: above 1, precision counts for more than recall
MIN_LIFT = 0.05  # below it, a feature isn't worth a clause
SMALL = 0.02  # of the sample; a smaller cluster gets as many clauses as one of this size
MAX_FEATURES = 80  # of one model
RECALL_WEIGHTS = np.geomspace(5, 1, 14)  # F's β², tried in turn. It starts high, as recall is lower outside the sample.
MAX_OVERLAP = 0.1  # the share of the sample that may be in several clusters
MEMBER_LOSS = 0.4  # the cost of losing a true member of an average cluster; shedding a non-member gains 1
CORE_SHARE = 0.4  # of a model's features
RIVALS_SHARE = 0.85  # the clauses that rivals' cores may add, as a share of the budget


class Model(NamedTuple):
    features: np.ndarray  # columns, most useful first
    weights: np.ndarray  # whole numbers up to 100, so that the engine's sums are exact
    threshold: int
    core: int  # how many of the first features
    rivals: list[int]  # by their place in the tree
    matched: np.ndarray  # (documents,) whether each one reaches the threshold and is left to no rival


def fit(holds: csc_array, costs: np.ndarray, clusters: list[np.ndarray], budget: int) -> dict[int, Model]:
    """A model for each cluster that has features of its own, by its place in the tree.

    `holds` is (documents, features), with 1 where a document has a feature. `budget` is in clauses. The thresholds are
    the lowest that keep the overlap small.
    """
    inside = np.zeros((len(clusters), holds.shape[0]), bool)
    for place, members in enumerate(clusters):
        inside[place, members] = True
    # A large cluster has more matches to find, and a wider vocabulary. But even a tiny one needs several words.
    needs = inside.sum(axis=1).clip(SMALL * inside.shape[1]) ** 0.75
    shares = 2 + (budget - 2 * len(clusters)) * needs / needs.sum()
    frequency = holds.sum(axis=0)
    chosen = [_choose(row @ holds, frequency, costs, row, share) for row, share in zip(inside, shares, strict=True)]
    places = [place for place, (features, _) in enumerate(chosen) if len(features)]
    if not places:
        return {}
    chosen, inside = [chosen[place] for place in places], inside[places]
    cores = [math.ceil(CORE_SHARE * len(features)) for features, _ in chosen]
    firsts = [(features[:core], weights[:core]) for (features, weights), core in zip(chosen, cores, strict=True)]
    scores, core_scores = (np.array([holds[:, each] @ weights for each, weights in part]) for part in (chosen, firsts))
    core_costs = np.array([costs[features].sum() for features, _ in firsts])

    for recall_weight in RECALL_WEIGHTS:
        thresholds = [_threshold(row, members, recall_weight) for row, members in zip(scores, inside, strict=True)]
        claimed, sure = scores >= np.c_[thresholds], core_scores >= np.c_[thresholds]
        yields, matched = _settle(claimed, sure, inside, core_costs, RIVALS_SHARE * budget)
        if _overlap(matched) <= MAX_OVERLAP:
            break
    rivals = [[places[rival] for rival in row.nonzero()[0]] for row in yields]
    return {
        place: Model(*chosen[row], thresholds[row], cores[row], rivals[row], matched[row])
        for row, place in enumerate(places)
    }


def _choose(
    found: np.ndarray, frequency: np.ndarray, costs: np.ndarray, inside: np.ndarray, budget: float
) -> tuple[np.ndarray, np.ndarray]:
    """One cluster's features and their weights, given how many of its members and of all documents hold each."""
    chance = inside.sum() / (len(inside) + 1)
    # From 0 for a feature that says nothing about membership, to 1 for one that proves it.
    lift = np.maximum((found + PRIOR * chance) / (frequency + PRIOR) - chance, 0) / (1 - chance)
    gain = (found - 1) * lift**SHARPNESS / np.sqrt(costs) * (lift >= MIN_LIFT)
    best = np.flatnonzero(gain > 0)
    best = best[np.argsort(-gain[best], kind="stable")[:MAX_FEATURES]]
    best = best[costs[best].cumsum() <= budget]
    return best, np.rint(100 * lift[best]).astype(np.int32)


def _threshold(scores: np.ndarray, inside: np.ndarray, recall_weight: float) -> int:
    """The threshold with the best F-measure on the sample, moved halfway down to the next lower score."""
    levels, level = np.unique(scores, return_inverse=True)
    taken, right = (np.bincount(level, counted)[::-1].cumsum()[::-1] for counted in (None, inside))
    best = np.argmax((levels > 0) * right / (taken + recall_weight * inside.sum()))
    return int(levels[best] + (levels[best - 1] if best else 0) + 1) // 2


def _settle(
    claimed: np.ndarray, sure: np.ndarray, inside: np.ndarray, costs: np.ndarray, budget: float
) -> tuple[np.ndarray, np.ndarray]:
    """Choose rivals greedily. `claimed`, `sure` and `inside` (the true members) are (models, documents) of booleans.

    Returns (models, models), true where a row's model has the column's as a rival, and the documents that each keeps.
    Rivals never form a cycle, so a document that any model claims stays in at least one cluster.
    """
    sizes = inside.sum(axis=1, keepdims=True)
    # Leaving out a document gains one overlap fewer, unless it is a true member. That is a loss, most of all for a
    # large cluster.
    worth = np.where(inside, -MEMBER_LOSS * sizes / sizes.mean(), 1)
    kept, taken = claimed.copy(), sure.astype(float)
    gains = (kept * worth) @ taken.T
    yields, leads_to = np.zeros(gains.shape, bool), np.eye(len(gains), dtype=bool)
    while _overlap(kept) > MAX_OVERLAP / 2:
        offers = gains * (~leads_to.T & (costs <= budget))
        row, rival = np.unravel_index(offers.argmax(), offers.shape)
        if offers[row, rival] <= 0:
            break
        yields[row, rival] = True
        leads_to |= np.outer(leads_to[:, row], leads_to[rival])
        kept[row] &= ~sure[rival]
        gains[row] = taken @ (kept[row] * worth[row])
        budget -= costs[rival]
    return yields, kept


def _overlap(matched: np.ndarray) -> float:
    return (matched.sum(axis=0) > 1).mean()
