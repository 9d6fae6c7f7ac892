"""Documents as vectors, whose dot products are weighted cosines."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from qclust.text.analysis import Analysis, bags_of
from qclust.text.lexicon import SOUND
from qclust.text.vectors import embed, unit

MEANING_SHARE = 0.4  # of the cosine in an English list. The vectors are English, and add nothing to other languages.

# Unrelated texts score 0.1 in one embedding model and 0.8 in another, and high in any whose words it doesn't know.
# Taking the list's mean away cures that, but taking all of it would tear one dominant sense apart.
MEAN_KEPT = 0.72
MEANING_BASELINE, STORED_BASELINE = 0.07, 0.02

IDF_POWER = 0.5  # damped, because in a hit list the frequent words are the topics
LONE_TERM = 0.4  # a term in one document can match nothing, and would only shorten that document's cosines
SAYING_POWER = 0.7
SOUND_WEIGHT = 0.1
DENSE_CELLS = 1_000_000  # a smaller matrix is multiplied faster when it is dense


class Features(NamedTuple):
    """Views of each document, in rows of length 1, or 0 where there is nothing to see."""

    worded: np.ndarray  # whether it has any words
    words: csr_array  # the words that it shares with any other
    meaning: np.ndarray  # what they mean
    meaning_share: float
    stored: np.ndarray | None  # its own embedding, which overrules the others
    terms_each: float  # distinct terms in the average document
    leaning: np.ndarray | None = None  # a profile's features, which take their share of the cosine from the others

    def comparable(self) -> np.ndarray:
        """The documents that have anything to compare."""
        return (self.worded if self.stored is None else self.worded | self.stored.any(axis=1)).nonzero()[0]

    def cosines(self, chosen: np.ndarray) -> np.ndarray:
        """(documents, chosen documents)"""
        cosines = self._own_cosines(chosen)
        if self.leaning is not None:
            rest = np.sqrt(1 - np.einsum("ij,ij->i", self.leaning, self.leaning))
            cosines *= rest[:, None]
            cosines *= rest[chosen]
            cosines += self.leaning @ self.leaning[chosen].T
        return cosines

    def _own_cosines(self, chosen: np.ndarray) -> np.ndarray:
        if self.stored is None:
            return self._text_cosines(chosen)
        cosines, lacks = self.stored @ self.stored[chosen].T, np.count_nonzero(self.stored, axis=1) == 0
        if lacks.any():
            cosines = np.where(lacks[:, None] | lacks[chosen], self._text_cosines(chosen), cosines)
        return cosines

    def _text_cosines(self, chosen: np.ndarray) -> np.ndarray:
        words = self.words if len(chosen) == len(self.meaning) else self.words[chosen]
        small = words.shape[0] * words.shape[1] < DENSE_CELLS
        cosines = self.words @ words.toarray(order="F").T if small else (self.words @ words.T).toarray()
        cosines *= 1 - self.meaning_share
        if self.meaning_share:
            cosines += self.meaning @ (self.meaning.take(chosen, axis=0) * self.meaning_share).T
        cosines[chosen, np.arange(len(chosen))] = 1  # with the words that it alone has
        return cosines


def features(analysis: Analysis, stored: np.ndarray | None = None) -> Features:
    bags, english = analysis.bags(), analysis.english
    terms_each = bags.nnz / max(bags.shape[0], 1)
    meaning = centred(embed(bags, analysis.pieces), english * MEAN_KEPT, MEANING_BASELINE)
    weights = analysis.meaning**SAYING_POWER
    unspaced = np.count_nonzero(analysis.tokens.unspaced) / max(len(analysis.term), 1)
    if unspaced > 0.01:  # more than a name quoted here and there
        weights[analysis.shape[analysis.first] & SOUND > 0] = SOUND_WEIGHT
        pairs, terms_each = _pairs(analysis), terms_each * (1 - unspaced / 2)
        bags, weights = hstack([bags, pairs], format="csr"), np.concatenate([weights, np.ones(pairs.shape[1])])
    stored = None if stored is None else centred(stored, 1, STORED_BASELINE)
    return Features(
        bags.indptr[1:] > bags.indptr[:-1], tf_idf(bags, weights), meaning, english * MEANING_SHARE, stored, terms_each
    )


def tf_idf(bags: csr_array, weights: np.ndarray) -> csr_array:
    """Each term's count scaled by its idf and its weight, in rows of length 1, and then only the terms that recur."""
    n, terms = bags.shape
    frequency = np.bincount(bags.indices, minlength=terms)
    idf = np.log((n + 1) / (frequency + 0.5)) ** IDF_POWER * np.where(frequency > 1, 1, LONE_TERM)
    values = bags.data * (idf * weights)[bags.indices]
    row = np.arange(n).repeat(np.diff(bags.indptr))
    values /= np.sqrt(np.maximum(np.bincount(row, values**2), 1e-20))[row]
    shared = frequency > 1
    kept = shared[bags.indices].nonzero()[0]
    cells = values[kept].astype(np.float32), (shared.cumsum() - 1)[bags.indices[kept]], kept.searchsorted(bags.indptr)
    return csr_array(cells, shape=(n, np.count_nonzero(shared)))


def centred(vectors: np.ndarray, most_kept: float, baseline: float) -> np.ndarray:
    """Unit rows, with so little kept of their mean that it adds about `baseline` to a cosine. Zero rows stay zero."""
    vectors = unit(vectors)
    present = np.vecdot(vectors, vectors).round()
    count = max(int(present.sum()), 1)
    mean = present @ vectors / count
    baseline *= 1 + 30 / count  # a few documents' mean is mostly themselves, so taking it pushes like ones apart
    shared = max(float(mean @ mean), 1e-6)
    kept = min(most_kept, math.sqrt(max(baseline * (1 - shared), 1e-4) / shared))
    vectors -= mean * (1 - kept)
    vectors *= (present / np.sqrt(np.maximum(np.vecdot(vectors, vectors), 1e-20)))[:, None]
    return vectors


def _pairs(analysis: Analysis) -> csr_array:
    """Bags of neighbouring pieces, which stand in for words where a script has no spaces."""
    tokens, term, weight = analysis.tokens, analysis.term, analysis.weight
    second = tokens.paired(weight)
    pairs, pair = np.unique(term[second - 1] * len(analysis.first) + term[second], return_inverse=True)
    shape = len(analysis.languages), len(pairs)
    return bags_of(analysis.document[second], pair, (weight[second] + weight[second - 1]) / 2, shape)
