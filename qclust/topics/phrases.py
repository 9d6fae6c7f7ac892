"""The candidates for labels: the words and runs of words that recur, and how well each would read."""

from typing import NamedTuple

import numpy as np

from qclust.text.analysis import BARRED, CONTENT, MARK, QUERY, STOP, WEAK, Analysis
from qclust.text.languages import CODES
from qclust.text.lexicon import CAPITAL, CODE, LETTER, NUMBER, VERBAL, WEB

MAX_WORDS = 4
MAX_PIECES = 9  # in a script without spaces, where a piece counts as half a word

# What each trait does to the worth of a phrase.
TWO_WORDS, MORE_WORDS = 2.0, 1.4
QUERY_INSIDE = 0.7  # "Kalman filter" for the query "filter"
STOP_WORD_INSIDE = 0.7  # unless it's a name, as "Bank of England" is
LEADS_ON = 0.5  # the next word is no stop word, so it's likely an adjective or a verb
FRAGMENT = 0.3  # it always comes with the same neighbour, as "Elton" does
UNWANTED = 0.2  # it ends in a verb, holds a web word or is boilerplate


class Phrases(NamedTuple):
    """Runs of words with the same stems are one phrase. Single words come first."""

    # One entry for each phrase:
    size: np.ndarray  # in tokens
    form: np.ndarray  # how well it would read as a label, whatever the cluster; 0 if not at all
    is_name: np.ndarray  # whether it ends in a word that is nearly always capitalised
    words: np.ndarray  # (2, phrases) its first and last word as phrases of their own; -1 where they say nothing
    bounds: np.ndarray  # (phrases + 1,) where its occurrences begin
    # One entry for each occurrence, in the order of phrase and then text:
    phrase: np.ndarray
    start: np.ndarray  # its first token


def find_phrases(analysis: Analysis) -> Phrases:
    role, shape, tokens = analysis.role, analysis.shape, analysis.tokens
    usable = (role != BARRED) & (shape & CODE == 0)
    # Chinese and Thai stop words are also parts of longer words.
    doubtful = tokens.unspaced & (analysis.languages != CODES.index("ja"))[analysis.document]
    edge = usable & ((role != STOP) | doubtful) & (shape & WEB == 0)
    opens = edge & ((role != MARK) | (_next(tokens.glued) & (shape & LETTER > 0)))
    longest = MAX_PIECES if tokens.unspaced.any() else MAX_WORDS
    sizes, counts, start = _recurring_runs(analysis.term, opens, _next(tokens.joined & usable), longest + 1)

    phrase = np.arange(len(counts)).repeat(counts)
    end = start + sizes[phrase] - 1
    form = _wording(analysis, start, end) * edge[end] * (end - start < longest)
    form *= 1 - (1 - FRAGMENT) * _bound(start, end, counts[phrase], edge & (role != MARK)) ** 2

    bounds = np.concatenate([[0], counts.cumsum()])
    word = np.full(len(role), -1)
    single = (start == end) & (role[start] <= WEAK)
    word[start[single]] = phrase[single]
    return Phrases(
        size=sizes,
        form=np.bincount(phrase, form, len(counts)) / counts,
        is_name=np.bincount(phrase, shape[end] & CAPITAL > 0, len(counts)) >= 0.8 * counts,
        words=word[np.stack([start[bounds[:-1]], end[bounds[:-1]]])],
        bounds=bounds,
        phrase=phrase,
        start=start,
    )


def _recurring_runs(
    term: np.ndarray, opens: np.ndarray, goes_on: np.ndarray, longest: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each recurring run's size and count, and the starts of them all. Only a run that recurs is grown further."""
    start = opens.nonzero()[0]
    keys = term[start]
    sizes, counts, starts = [], [], []
    for size in range(1, longest + 1):
        order = keys.argsort(kind="stable")
        keys = keys[order]
        edges = np.concatenate([[True], keys[1:] != keys[:-1], [True]]).nonzero()[0]
        count = (edges[1:] - edges[:-1])[: len(keys)]
        start, count = start[order[(count > 1).repeat(count)]], count[count > 1]
        sizes.append(np.full(len(count), size))
        counts.append(count)
        starts.append(start)
        longer = goes_on[start + size - 1]
        start = start[longer]
        keys = np.arange(len(count)).repeat(count)[longer] * len(term) + term[start + size]
    return np.concatenate(sizes), np.concatenate(counts), np.concatenate(starts)


def _wording(analysis: Analysis, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """How well each run of tokens would read as a label."""
    role, shape, tokens = analysis.role, analysis.shape, analysis.tokens
    spaced, capital, web = ~tokens.unspaced, shape & CAPITAL > 0, shape & WEB > 0

    def total(of: np.ndarray) -> np.ndarray:
        sums = of.cumsum(dtype=np.int32)
        return sums[end] - sums[start] + of[start]

    halves = total((role <= QUERY) * (1 + spaced) + (tokens.unspaced & (role == STOP)))
    form = np.interp(halves, [1, 2, 4, 6], [0, 1, TWO_WORDS, MORE_WORDS])
    form *= total(((role == CONTENT) * 2 + (role == WEAK)) * ~web) >= 2
    form *= (total(spaced) <= MAX_WORDS) & ~tokens.glued[start] & ~_next(tokens.glued)[end]
    # A number or a letter may close a name: "Apollo 11", "Mac OS X", "B-52".
    closes_name = capital[end - 1] & (role[end - 1] != STOP) & (capital[end] | (shape[end] & NUMBER > 0))
    form *= (role[end] != MARK) | tokens.glued[end] | closes_name
    for trait, factor in [
        (total(role == QUERY) > 0, QUERY_INSIDE),
        ((total((role == STOP) & spaced) > 0) & ~(capital[start] & capital[end]), STOP_WORD_INSIDE),
        ((_next(tokens.joined & (role <= QUERY)) & spaced)[end], LEADS_ON),
        ((role[start] == STOP) | (role[end] == STOP), FRAGMENT),
        ((shape[end] & VERBAL > 0) | (total(web) > 0) | analysis.boilerplate[start], UNWANTED),
    ]:
        form[trait] *= factor
    return form


def _bound(start: np.ndarray, end: np.ndarray, count: np.ndarray, telling: np.ndarray) -> np.ndarray:
    """For each occurrence, the share of its phrase's occurrences that have the same word before or after them."""
    size = end - start
    longer = np.zeros((size.max(initial=0) + 2, len(telling) + 1), np.int32)  # by size and start
    longer[size, start] = count * telling[end]
    return np.maximum(longer[size + 1, start], longer[size + 1, start - 1]) / count


def _next(flags: np.ndarray) -> np.ndarray:
    """Each token's successor's flag."""
    return np.concatenate([flags, [False]])[1:]
