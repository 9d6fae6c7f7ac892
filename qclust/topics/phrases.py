"""The candidates for labels: the words and runs of words that recur, and how well each would read."""

from typing import NamedTuple

import numpy as np

from qclust.text.analysis import BARRED, CONTENT, MARK, QUERY, STOP, WEAK, Analysis
from qclust.text.languages import CODES
from qclust.text.lexicon import ARTICLE, CAPITAL, CODE, LETTER, NUMBER, SOUND, VERBAL, WEB

MAX_WORDS = 4
MAX_PIECES = 9  # in a script without spaces, where a piece counts as half a word

# What each trait does to the worth of a phrase.
TWO_WORDS, MORE_WORDS = 2.0, 1.4
QUERY_INSIDE = 0.7  # "Kalman filter" for the query "filter"
STOP_WORD_INSIDE = 0.7  # unless it's a name, as "Bank of England" is
LEADS_ON = 0.5  # the next word is no stop word, so it's likely an adjective or a verb
FRAGMENT = 0.3  # it always comes with the same neighbour, as "Elton" does
BROKEN_WORD = 0.05  # the same without spaces, where it may be half a word
UNWANTED = 0.2  # it has a verb at one end, holds a web word or is boilerplate

VERB_SHARE = 0.15
QUERY_BINDS = 0.7  # the reader knows the query, so a phrase that lacks it is less of a fragment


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
    edge = usable & ((role != STOP) | doubtful)
    opens = edge & ((role != MARK) | (_next(tokens.glued) & (shape & LETTER > 0)))
    longest = MAX_PIECES if tokens.unspaced.any() else MAX_WORDS
    sizes, counts, start = _recurring_runs(analysis.term, opens, _next(tokens.joined & usable), longest + 1)

    phrase = np.arange(len(counts)).repeat(counts)
    end = start + sizes[phrase] - 1
    closes = edge & ((role != MARK) | _closes_name(analysis))
    form = _wording(analysis, start, end) * closes[end] * (end - start < longest)
    fragment = np.where(tokens.unspaced[start], BROKEN_WORD, FRAGMENT)
    form *= 1 - (1 - fragment) * _bound(start, end, counts[phrase], closes & (shape & NUMBER == 0), role == QUERY) ** 2

    bounds = np.concatenate([[0], counts.cumsum()])
    first, last, word = start[bounds[:-1]], end[bounds[:-1]], np.full(len(role), -1)
    single = (start == end) & (role[start] <= WEAK) & (shape[start] & WEB == 0) & ~tokens.unspaced[start]
    word[start[single]] = phrase[single]
    return Phrases(
        size=sizes,
        form=np.bincount(phrase, form, len(counts)) / counts,
        is_name=np.bincount(phrase, shape[end] & CAPITAL > 0, len(counts)) >= 0.8 * counts,
        words=word[np.stack([first, last - ((role[last] == MARK) & (last - 1 > first))])],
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

    whole = spaced | (tokens.ends - tokens.starts > 2) & (shape & SOUND == 0)  # a run of katakana is a word
    halves = total((role <= QUERY) * (1 + whole) + (tokens.unspaced & (role == STOP)))
    form = np.interp(halves, [1, 2, 4, 6], [0, 1, TWO_WORDS, MORE_WORDS])
    form *= total(((role == CONTENT) * 2 + (role == WEAK)) * ~web) >= 2
    form *= (total(spaced) <= MAX_WORDS) & ~tokens.glued[start] & ~_next(tokens.glued)[end]
    # An article often follows a verb, and seldom a noun.
    before_article = np.bincount(analysis.term, _next(tokens.joined & (shape & ARTICLE > 0)))
    verb = (before_article > VERB_SHARE * np.bincount(analysis.term) + 0.9)[analysis.term]
    for trait, factor in [
        (verb[start] | verb[end], UNWANTED),
        (total(role == QUERY) > 0, QUERY_INSIDE),
        ((total((role == STOP) & spaced) > 0) & ~(capital[start] & capital[end]), STOP_WORD_INSIDE),
        ((_next(tokens.joined & (role <= QUERY)) & spaced)[end], LEADS_ON),
        ((role[start] == STOP) | (role[end] == STOP), FRAGMENT),
        ((shape[end] & VERBAL > 0) & ~(capital[end] & (start < end)), UNWANTED),
        ((shape[end] & SOUND > 0) & (tokens.ends[end] - tokens.starts[start] < 4), UNWANTED),
        ((total(web) > 0) | analysis.boilerplate[start], UNWANTED),
    ]:
        form[trait] *= factor
    return form


def _closes_name(analysis: Analysis) -> np.ndarray:
    """Where a number or a letter could end a name: "Apollo 11", "Mac OS X", "B-52", but no initial."""
    shape, tokens = analysis.shape, analysis.tokens
    after_name = np.roll((shape & CAPITAL > 0) & (analysis.role != STOP), 1)
    return tokens.glued | (after_name & ((shape & NUMBER > 0) | ((shape & CAPITAL > 0) & ~tokens.dotted)))


def _bound(start: np.ndarray, end: np.ndarray, count: np.ndarray, closes: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """For each occurrence, the share of its phrase's occurrences that have the same word before or after them."""
    size = end - start
    longer = np.zeros((size.max(initial=0) + 2, len(closes) + 1), np.float32)  # by size and start
    longer[size, start] = count * closes[end] * np.where(asked[start] | asked[end], QUERY_BINDS, 1)
    return np.maximum(longer[size + 1, start], longer[size + 1, start - 1]) / count


def _next(flags: np.ndarray) -> np.ndarray:
    """Each token's successor's flag."""
    return np.concatenate([flags, [False]])[1:]
