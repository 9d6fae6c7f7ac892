"""Which records are one entity, by the evidence and the user's answers, and which pairs are worth asking about."""

from typing import NamedTuple

import numpy as np

from qclust.records.decisions import Answers, obey
from qclust.records.evidence import Evidence, probability
from qclust.records.merging import LIKELY, Merges, merge

SHIFTS = np.linspace(-2, 2, 81)  # of the log-odds, among which the answers choose
SHIFT_DEVIATION = 0.3  # of the shift that a list is expected to need, before any answer is known
MIN_DOUBT = 0.02  # a pair whose probability is closer than this to 0 or 1 is not worth a question


class Entities(NamedTuple):
    groups: np.ndarray  # (points,) a number that the points of one entity share
    merges: Merges


def resolve(evidence: Evidence, answers: Answers | None) -> Entities:
    log_odds = evidence.log_odds(evidence.pairs) + (_shift(evidence, answers) if answers else 0)
    groups, merges = merge(evidence.pairs, probability(log_odds), evidence.lengths)
    if answers:
        surest = np.argsort(-merges.probabilities, kind="stable")
        groups = obey(answers, merges.pairs.take(surest[merges.probabilities[surest] > LIKELY]), evidence.metric)
    return Entities(groups, merges)


def doubtful(entities: Entities, answers: Answers | None, count: int) -> list[tuple[int, int, float]]:
    """At most `count` pairs of points with their probability: those whose answers should mend the most.

    Each stands for a merge of two groups, so its worth is the chance that it is wrong, times the pairs at stake.
    """
    groups, (pairs, probabilities, stakes) = entities
    doubt = np.minimum(probabilities, 1 - probabilities)
    # A question is left out if the answers have overruled its merge, or if it, or one like it, has been asked.
    is_open = (doubt > MIN_DOUBT) & ((groups[pairs.left] == groups[pairs.right]) == (probabilities > LIKELY))

    def question(left: int, right: int) -> frozenset[int]:
        return frozenset((left, right) if groups[left] == groups[right] else (~groups[left], ~groups[right]))

    asked = {question(*pair) for given in answers or () for pair in zip(*given, strict=True)}
    found: list[tuple[int, int, float]] = []
    for place in np.flatnonzero(is_open)[np.argsort(-(doubt * stakes)[is_open], kind="stable")]:
        left, right = int(pairs.left[place]), int(pairs.right[place])
        if len(found) < count and question(left, right) not in asked:
            asked.add(question(left, right))
            found.append((left, right, float(probabilities[place])))
    return found


def _shift(evidence: Evidence, answers: Answers) -> float:
    """What to add to every pair's log-odds, since the answers show the evidence too bold or too shy for this list."""
    same, different = (evidence.log_odds(pairs)[:, None] + SHIFTS for pairs in answers)
    # An answer that no shift could explain must not drag all the others along, so its cost is capped.
    cost = -np.log(MIN_DOUBT + probability(np.vstack([same, -different]))).sum(axis=0)
    return float(SHIFTS[np.argmin(cost + (SHIFTS / SHIFT_DEVIATION) ** 2 / 2)])
