"""Each cluster's shortlist of labels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from qclust.hierarchy.outline import Outline
from qclust.text.analysis import CONTENT, WEAK, Analysis
from qclust.text.lexicon import CODE, VERBAL, WEB
from qclust.text.vectors import embed, unit
from qclust.topics.descriptiveness import score_phrases
from qclust.topics.phrases import MAX_PIECES, find_phrases

TOP_SHORTLIST, SHORTLIST = 14, 8
SPELLINGS_READ = 6
NOUN_FORM = 0.25  # a word that reads worse than this is a verb, an adjective or half a name
CLOSENESS_POWER = 2.5


class Candidate(NamedTuple):
    terms: frozenset[int]  # of its meaningful words
    spans: list[tuple[int, int]]  # the start and end in the text of some of its occurrences in the cluster
    is_noun: bool = False  # whether it's one word that reads well alone
    is_name: bool = False
    score: float = 0


def shortlists(outline: Outline, analysis: Analysis, centres: np.ndarray) -> list[list[Candidate]]:
    """Each group's best shared phrases, best first. `centres` are the sums of the groups' word vectors."""
    phrases = find_phrases(analysis, outline.paths[0] == 0)
    cluster, phrase, score = score_phrases(phrases, analysis.document, outline)
    best = _best(cluster, score, np.where(outline.parents == 0, TOP_SHORTLIST, SHORTLIST))
    cluster, phrase, score = cluster[best], phrase[best], score[best]

    # Of two phrases that are equally frequent, the one nearer in meaning to the whole cluster names it better.
    entry, token = _ranges(phrases.start[phrases.bounds[phrase]], phrases.size[phrase])
    meaningful = analysis.role[token] <= WEAK
    terms, bounds = analysis.term[token[meaningful]], entry[meaningful].searchsorted(np.arange(len(best) + 1))
    bags = csr_array((np.ones(len(terms), np.float32), terms, bounds), shape=(len(best), len(analysis.first)))
    vectors = embed(bags, analysis.pieces)
    closeness = np.vecdot(vectors, unit(centres).take(cluster, axis=0)) / np.sqrt(np.vecdot(vectors, vectors) + 1e-20)
    score *= (np.maximum(closeness, 0) + 0.1) ** (CLOSENESS_POWER * analysis.english)
    best = np.lexsort((-score, cluster))
    phrase, size = phrase[best], phrases.size[phrase[best]]

    entry, occurrence = _ranges(phrases.bounds[phrase], phrases.bounds[phrase + 1] - phrases.bounds[phrase])
    start = phrases.start[occurrence]
    inside = (outline.paths.take(analysis.document[start], axis=1) == cluster[entry]).any(axis=0)
    entry, start = entry[inside], start[inside]
    few = np.arange(len(entry)) - entry.searchsorted(entry) < SPELLINGS_READ
    entry, start, tokens = entry[few], start[few], analysis.tokens
    spans = list(zip(tokens.starts[start].tolist(), tokens.ends[start + size[entry] - 1].tolist(), strict=True))
    edges = entry.searchsorted(np.arange(len(best) + 1))

    found: list[list[Candidate]] = [[] for _ in outline.groups]
    columns = (
        *(cluster, bounds[best], bounds[best + 1], edges[:-1], edges[1:]),
        *((size == 1) & (phrases.form[phrase] > NOUN_FORM), phrases.is_name[phrase], score[best]),
    )
    term_list = terms.tolist()
    for group, a, b, c, d, is_noun, is_name, worth in zip(*(column.tolist() for column in columns), strict=True):
        if len(distinct := frozenset(term_list[a:b])) == b - a:  # not "Dog and dogs"
            found[group].append(Candidate(distinct, spans[c:d], is_noun, is_name, worth))
    return found


def own_words(analysis: Analysis, points: np.ndarray) -> Iterator[Candidate]:
    """For a group whose documents share no phrase: the weightiest words of its first few."""
    tokens = analysis.tokens
    for point in points[:3].tolist():
        span = slice(*analysis.document.searchsorted([point, point + 1]))
        fit = (analysis.role[span] == CONTENT) & (analysis.shape[span] & (WEB | CODE | VERBAL) == 0)
        worth = analysis.weight[span] * analysis.meaning[analysis.term[span]] * fit
        for token in (span.start + (-worth).argsort(kind="stable")[: min(np.count_nonzero(worth), 20)]).tolist():
            # Without spaces there's no telling where a word ends, so read on to the punctuation.
            after = slice(token + 1, min(token + MAX_PIECES, span.stop))
            last = token + int((tokens.joined[after] & tokens.unspaced[after]).cumprod().sum())
            yield Candidate(frozenset([int(analysis.term[token])]), [(tokens.starts[token], tokens.ends[last])])


def _best(cluster: np.ndarray, score: np.ndarray, many: np.ndarray) -> np.ndarray:
    """The best `many[c]` entries of each cluster c but the root. `cluster` is ascending."""
    eligible = ((cluster > 0) & (score > 0)).nonzero()[0]
    cluster, score = cluster[eligible], score[eligible]
    order = (cluster - score / (1 + score)).argsort(kind="stable")
    return eligible[order[np.arange(len(order)) - cluster.searchsorted(cluster) < many[cluster]]]


def _ranges(starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Many ranges end to end: which one each element is from, and the element."""
    owner = np.arange(len(sizes)).repeat(sizes)
    return owner, np.arange(len(owner)) + (starts - sizes.cumsum() + sizes)[owner]
