"""Each cluster's shortlist of labels."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from qclust.hierarchy.outline import Outline
from qclust.text.analysis import CONTENT, WEAK, Analysis
from qclust.text.lexicon import CODE, VERBAL, WEB
from qclust.text.vectors import embed, unit
from qclust.topics.descriptiveness import score_phrases
from qclust.topics.phrases import MAX_PIECES, find_phrases

SHORTLIST = 14
SPELLINGS_READ = 12
CLOSENESS_POWER = 2.5


class Candidate(NamedTuple):
    terms: frozenset[int]  # of its meaningful words
    starts: list[int]  # the first token of some of its occurrences in the cluster
    size: int  # in tokens
    score: float = 0
    form: float = 0
    is_name: bool = False


def shortlists(outline: Outline, analysis: Analysis, centres: np.ndarray) -> list[list[Candidate]]:
    """Each group's best shared phrases, best first. `centres` are the sums of the groups' word vectors."""
    phrases = find_phrases(analysis)
    cluster, phrase, score = score_phrases(phrases, analysis.document, outline)
    order = (cluster - score / (1 + score)).argsort(kind="stable")
    best = order[
        (np.arange(len(order)) - cluster.searchsorted(cluster) < SHORTLIST) & (cluster > 0) & (score[order] > 0)
    ]
    cluster, phrase, size = cluster[best], phrase[best], phrases.size[phrase[best]]
    first, entries = phrases.bounds[phrase], np.arange(len(best) + 1)

    # Of two phrases that are equally frequent, the one nearer in meaning to the whole cluster names it better.
    entry, token = _ranges(phrases.start[first], size)
    meaningful = analysis.role[token] <= WEAK
    terms, term_bounds = analysis.term[token[meaningful]], entry[meaningful].searchsorted(entries)
    bags = csr_array((np.ones(len(terms), np.float32), terms, term_bounds), shape=(len(best), len(analysis.first)))
    closeness = np.einsum("ij,ij->i", unit(embed(bags, analysis.pieces)), unit(centres)[cluster])
    score = score[best] * (np.maximum(closeness, 0) + 0.1) ** (CLOSENESS_POWER * analysis.english)

    entry, occurrence = _ranges(first, phrases.bounds[phrase + 1] - first)
    start = phrases.start[occurrence]
    inside = (outline.paths[:, analysis.document[start]] == cluster[entry]).any(axis=0)

    found: list[list[Candidate]] = [[] for _ in outline.groups]
    rows = zip(
        cluster.tolist(),
        _slices(terms, term_bounds),
        _slices(start[inside], entry[inside].searchsorted(entries)),
        size.tolist(),
        score.tolist(),
        phrases.form[phrase].tolist(),
        phrases.is_name[phrase].tolist(),
        strict=True,
    )
    for group, its_terms, starts, *rest in sorted(rows, key=lambda row: -row[4]):
        if len(distinct := frozenset(its_terms)) == len(its_terms):  # not "Dog and dogs"
            found[group].append(Candidate(distinct, starts[:SPELLINGS_READ], *rest))
    return found


def own_words(analysis: Analysis, points: np.ndarray) -> Iterator[Candidate]:
    """For a group whose documents share no phrase: the weightiest words of its first few."""
    tokens = analysis.tokens
    for point in points[:3].tolist():
        span = slice(*analysis.document.searchsorted([point, point + 1]))
        fit = (analysis.role[span] == CONTENT) & (analysis.shape[span] & (WEB | CODE | VERBAL) == 0)
        worth = analysis.weight[span] * analysis.meaning[span] * fit
        for token in (span.start + (-worth).argsort(kind="stable")[: min(np.count_nonzero(worth), 20)]).tolist():
            # Without spaces there's no telling where a word ends, so read on to the punctuation.
            after = slice(token + 1, min(token + MAX_PIECES, span.stop))
            size = 1 + int((tokens.joined[after] & tokens.unspaced[after]).cumprod().sum())
            yield Candidate(frozenset([int(analysis.term[token])]), [token], size)


def _ranges(starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Many ranges end to end: which one each element is from, and the element."""
    owner = np.arange(len(sizes)).repeat(sizes)
    return owner, np.arange(len(owner)) + (starts - sizes.cumsum() + sizes)[owner]


def _slices(values: np.ndarray, bounds: np.ndarray) -> list[list[int]]:
    listed = values.tolist()
    return [listed[start:end] for start, end in pairwise(bounds.tolist())]
