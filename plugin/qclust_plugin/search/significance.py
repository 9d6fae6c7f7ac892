"""How unusual each bucket is among a search's matches, against a background of other documents.

A topic's query finds more of the documents that it was fitted to than of any others. So sampled documents are compared
only with sampled ones, and the rest with the rest. The two G-tests are then combined, by Stouffer's method.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

ALPHA = 0.01  # the chance that any bucket of a search with nothing unusual is called significant


class Tally(NamedTuple):
    """A number of the search's matches, and of the background's other documents."""

    foreground: int
    background: int

    def without(self, part: Self) -> "Tally":
        return Tally(max(self.foreground - part.foreground, 0), max(self.background - part.background, 0))


def z_score(strata: Iterable[tuple[Tally, Tally]]) -> float:
    """In standard deviations, from each stratum's documents in the bucket and in all. Below 0, the bucket is scarce."""
    weighted = variances = 0.0
    for inside, whole in strata:
        root, variance = _signed_root(Tally(*map(min, inside, whole)), whole)
        weighted, variances = weighted + root * math.sqrt(variance), variances + variance
    return weighted / math.sqrt(variances) if variances else 0.0


def significant(scores: list[float], passed_over: int = 0) -> list[bool]:
    """Which scores are too high for chance, after Holm's correction for them and for the candidates `passed_over`."""
    least = math.inf
    for rank, score in enumerate(sorted(scores, reverse=True)):
        if math.erfc(score / math.sqrt(2)) / 2 >= ALPHA / (len(scores) + passed_over - rank):
            break
        least = score
    return [score >= least for score in scores]


def _signed_root(inside: Tally, whole: Tally) -> tuple[float, float]:
    """The square root of G, with Yates's correction, and the variance of the bucket's count in the foreground."""
    total, held = sum(whole), sum(inside)
    if not (min(whole) and 0 < held < total):
        return 0.0, 0.0
    expected = [part * side / total for part in (held, total - held) for side in whole]
    excess = inside.foreground - expected[0]
    # The correction never takes the whole excess, so that small buckets still rank among themselves.
    shift = excess - math.copysign(min(0.5, abs(excess) / 2), excess)
    observed = [each + sign * shift for each, sign in zip(expected, (1, -1, -1, 1), strict=True)]
    g = 2 * sum(seen * math.log(seen / due) for seen, due in zip(observed, expected, strict=True) if seen > 0)
    return math.copysign(math.sqrt(max(g, 0)), excess), expected[0] * expected[3] / total
