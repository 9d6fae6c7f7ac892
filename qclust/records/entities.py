"""Which records are one entity, by the evidence and the user's answers, and which pairs are worth asking about."""

from typing import NamedTuple

import numpy as np

from qclust.records.decisions import Answers, obey
from qclust.records.evidence import Evidence
from qclust.records.merging import LIKELY, Merges, merge
from qclust.records.metric import Pairs

MIN_DOUBT = 0.02  # a merge that is less likely to be wrong is not worth a question
DOUBT_POWER = 1.5  # small doubts are overstated, and without this the largest groups would take every question
CAUTION = 2  # the evidence errs towards leaving groups apart, so a question on such a pair is worth this much more


class Entities(NamedTuple):
    groups: np.ndarray  # (points,) a number that the points of one entity share
    merges: Merges


def resolve(evidence: Evidence, answers: Answers | None) -> Entities:
    pairs, metric = evidence.pairs, evidence.metric
    groups, merges = merge(pairs, evidence.probabilities(pairs), metric.points.copies, evidence.lengths)
    if answers:
        surest = np.argsort(-merges.probabilities, kind="stable")
        groups = obey(answers, merges.pairs.take(surest[merges.probabilities[surest] > LIKELY]), metric)
    return Entities(groups, merges)


def doubtful(evidence: Evidence, entities: Entities, answers: Answers | None, count: int) -> Pairs:
    """At most `count` pairs, whose answers should mend the most.

    Each is the leaders of two groups that were merged, or nearly. Its worth grows with the pairs of rows at stake, and
    with the chance that this was wrong, to judge both by the groups and by the two leaders alone.
    """
    groups, (pairs, probabilities, stakes) = entities
    was_made = probabilities > LIKELY
    doubt = np.sqrt(abs(was_made - probabilities) * abs(was_made - evidence.probabilities(pairs)))
    stands = (groups[pairs.left] == groups[pairs.right]) == was_made  # no answer has overruled it
    worth = doubt**DOUBT_POWER * stakes * np.where(was_made, 1, CAUTION)
    open_ones = np.flatnonzero(stands & (doubt > MIN_DOUBT))

    def question(left: int, right: int) -> tuple[bool, frozenset[int]]:
        """Any two pairs that join the same two groups ask the same thing."""
        inside = groups[left] == groups[right]
        return inside, frozenset((left, right) if inside else (groups[left], groups[right]))

    asked = {question(*pair) for given in answers or () for pair in zip(*given, strict=True)}
    chosen: list[int] = []
    for place in open_ones[np.argsort(-worth[open_ones], kind="stable")]:
        if len(chosen) < count and (new := question(pairs.left[place], pairs.right[place])) not in asked:
            asked.add(new)
            chosen.append(place)
    return pairs.take(np.array(chosen, np.intp))
