"""The candidates for labels: the words and runs of words that recur, and how well each would read."""

from typing import NamedTuple

import numpy as np

from qclust.text.analysis import BARRED, CONTENT, MARK, QUERY, STOP, WEAK, Analysis
from qclust.text.lexicon import ARTICLE, CAPITAL, CODE, LETTER, NUMBER, PIECE, SHAPES, SOUND, VERBAL, WEB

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


class _Kinds(NamedTuple):
    """What a token does in a phrase, tabled by `role * SHAPES + shape`."""

    usable: np.ndarray
    edge: np.ndarray  # whether it can be the first or last
    says: np.ndarray  # whether it's a whole word with a meaning of its own
    tally: np.ndarray  # a byte for each thing that a phrase's tokens are counted by, so that one sum counts them all


def _kinds() -> _Kinds:
    role, shape = np.divmod(np.arange((BARRED + 1) * SHAPES), SHAPES)
    piece, web, stop = shape & PIECE > 0, shape & WEB > 0, role == STOP
    usable = (role != BARRED) & (shape & CODE == 0)
    half_words = np.where(piece, stop | (role <= QUERY), 2 * (role <= QUERY) + (shape & NUMBER > 0))
    substance = ~web * (2 * (role == CONTENT) + (role == WEAK))
    tally = np.zeros((len(role), 8), np.uint8)
    tally[:, :6] = np.transpose([half_words, substance, ~piece, role == QUERY, stop & ~piece, web])
    # Chinese and Thai stop words are also parts of longer words.
    return _Kinds(usable, usable & (~stop | piece), (role <= WEAK) & ~web & ~piece, tally.view(np.uint64).ravel())


_KINDS = _kinds()
_BY_LENGTH = np.interp(np.arange(256), [1, 2, 4, 6], [0, 1, TWO_WORDS, MORE_WORDS])  # by half-words


def find_phrases(analysis: Analysis, wanted: np.ndarray) -> Phrases:
    """The phrases of the `wanted` documents."""
    role, shape, tokens = analysis.role, analysis.shape, analysis.tokens
    kind = role.astype(np.intp) * SHAPES + shape
    edge, mark, glues = _KINDS.edge[kind], role == MARK, _next(tokens.glued)
    opens = edge & wanted[analysis.document] & (~mark | (glues & (shape & LETTER > 0)))
    longest = MAX_PIECES if tokens.unspaced.any() else MAX_WORDS
    goes_on = _next(tokens.joined & _KINDS.usable[kind])
    sizes, counts, start = _recurring_runs(analysis.term, len(analysis.first), opens, goes_on, longest + 1)

    phrase = np.arange(len(counts)).repeat(counts)
    extent = (sizes - 1).repeat(counts)
    end = start + extent
    closes, last_shape = edge[end] & ~_dangles(analysis, end), shape[end]
    form = _wording(analysis, kind, start, end) * (closes & (extent < longest) & ~tokens.glued[start] & ~glues[end])
    binding = (
        closes * (last_shape & NUMBER == 0) * np.where((role[start] == QUERY) | (role[end] == QUERY), QUERY_BINDS, 1)
    )
    bound = _bound(start, extent, counts.repeat(counts), binding)
    form *= 1 - np.where(last_shape & PIECE, 1 - BROKEN_WORD, 1 - FRAGMENT) * bound**2

    bounds = np.concatenate([[0], counts.cumsum()])
    first, last = start[bounds[:-1]], end[bounds[:-1]]
    word_of = np.full(len(analysis.first), -1)  # by term
    words = ((sizes == 1) & _KINDS.says[kind[first]]).nonzero()[0]
    word_of[analysis.term[first[words]]] = words
    ends = np.array([first, last - (mark[last] & (sizes > 2))])
    return Phrases(
        size=sizes,
        form=np.bincount(phrase, form, len(counts)) / counts,
        is_name=np.bincount(phrase, last_shape & CAPITAL > 0, len(counts)) >= 0.8 * counts,
        words=np.where(_KINDS.says[kind[ends]], word_of[analysis.term[ends]], -1),
        bounds=bounds,
        phrase=phrase,
        start=start,
    )


def _recurring_runs(
    term: np.ndarray, terms: int, opens: np.ndarray, goes_on: np.ndarray, longest: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each recurring run's size and count, and the starts of them all. Only a run that recurs is grown further."""
    start = opens.nonzero()[0]
    keys, counts, starts = term[start], [], []
    for size in range(1, longest + 1):
        bits = len(keys).bit_length()  # sorting keys with their places in the low bits is faster than argsort
        keys = np.sort((keys << bits) | np.arange(len(keys)))
        start, keys = start[keys & ((1 << bits) - 1)], keys >> bits
        edges = np.concatenate([[True], keys[1:] != keys[:-1], [True]]).nonzero()[0]
        count = (edges[1:] - edges[:-1])[: len(keys)]
        start, count = start[(count > 1).repeat(count)], count[count > 1]
        counts.append(count)
        starts.append(start)
        if not len(longer := goes_on[start + (size - 1)].nonzero()[0]):
            break
        start = start[longer]
        keys = np.arange(len(count)).repeat(count)[longer] * terms + term[start + size]
    sizes = np.arange(1, len(counts) + 1).repeat([len(count) for count in counts])
    return sizes, np.concatenate(counts), np.concatenate(starts)


def _wording(analysis: Analysis, kind: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """How well each run of tokens would read as a label."""
    role, shape, tokens, term = analysis.role, analysis.shape, analysis.tokens, analysis.term
    sums = _KINDS.tally[kind].cumsum()
    tallies = (sums[end] - sums[start] + _KINDS.tally[kind[start]]).view(np.uint8).reshape(-1, 8)
    half_words, substance, words, asked, stops, web = tallies.T[:6]
    form = _BY_LENGTH.take(half_words) * ((substance >= 2) & (words <= MAX_WORDS))

    # An article often follows a verb, and seldom a noun.
    before_article = np.bincount(term[_next(tokens.joined & (shape & ARTICLE > 0))], minlength=len(analysis.first))
    verb = before_article > VERB_SHARE * np.bincount(term) + 0.9
    last = shape[end]
    capital = last & CAPITAL > 0
    for trait, factor in [
        (asked > 0, QUERY_INSIDE),
        ((stops > 0) & ~(capital & (shape[start] & CAPITAL > 0)), STOP_WORD_INSIDE),
        (_next(tokens.joined & (role <= QUERY) & ~tokens.unspaced)[end], LEADS_ON),
        ((role[start] == STOP) | (role[end] == STOP), FRAGMENT),
        (verb[term[start]] | verb[term[end]], UNWANTED),
        ((last & VERBAL > 0) & ~(capital & (start < end)), UNWANTED),
        ((shape[start] & VERBAL > 0) & (stops > 0), UNWANTED),  # "Multiplied by scale"
        ((words > 2) & (tokens.codes[tokens.starts[end] - 1] == ord(".")), UNWANTED),  # a dotted path
        ((last & SOUND > 0) & (tokens.ends[end] - tokens.starts[start] < 4), UNWANTED),
        ((web > 0) | analysis.boilerplate[start], UNWANTED),
    ]:
        np.multiply(form, factor, out=form, where=trait)
    return form


def _dangles(analysis: Analysis, end: np.ndarray) -> np.ndarray:
    """Which of these tokens are numbers or letters that close no name, as they do in "Apollo 11" and "Mac OS X"."""
    shape, tokens, dangles = analysis.shape, analysis.tokens, analysis.role[end] == MARK
    at = end[dangles]
    after_name = (shape[at - 1] & CAPITAL > 0) & (analysis.role[at - 1] != STOP)
    no_initial = (shape[at] & CAPITAL > 0) & (tokens.codes[tokens.ends[at]] != ord("."))
    dangles[dangles] = ~(tokens.glued[at] | (after_name & (no_initial | (shape[at] & NUMBER > 0))))
    return dangles


def _bound(start: np.ndarray, extent: np.ndarray, count: np.ndarray, binding: np.ndarray) -> np.ndarray:
    """For each occurrence, the share of its phrase's occurrences that have the same word before or after them."""
    width = start.max(initial=0) + 2
    longer = np.zeros((extent.max(initial=0) + 2) * width, np.float32)  # by extent and start
    place = extent * width + start
    longer[place] = count * binding
    return np.maximum(longer[place + width], longer[place + (width - 1)]) / count


def _next(flags: np.ndarray) -> np.ndarray:
    """Each token's successor's flag."""
    return np.concatenate([flags, [False]])[1:]
