"""Documents as vectors in a profile's own space, which is fixed when the profile is learned."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from qclust.fields import Texts
from qclust.options import Options
from qclust.text.analysis import Analysis, analyse
from qclust.text.embeddings import unit
from qclust.text.hashing import places_in
from qclust.text.vectors import Bags, Rows, bags_of_terms, idf, tf_idf, token_weights

EMBEDDING_SHARE = 0.25  # of the cosine in an English profile
IDF_POWER, LONE_TERM = 1.0, 0.7
UNSEEN_DOCUMENTS = 10  # added to the idf's count, since a word that is in all of only three documents isn't common
ROWS_AT_ONCE = 500


class Weights(NamedTuple):
    """Linear models, one to a column."""

    sparse: np.ndarray
    dense: np.ndarray  # float64, so that a document scores the same alone as in a batch
    offsets: np.ndarray


class Vectors(NamedTuple):
    """Row i is `sparse[i] - centre` followed by `dense[i]`. Really subtracting the centre would fill the matrix."""

    sparse: csr_array
    centre: np.ndarray
    dense: np.ndarray

    def products(self) -> np.ndarray:
        """(documents, documents) dot products, which are nearly cosines."""
        products, by_term = self.dense @ self.dense.T, self.sparse.T.tocsr()
        for start in range(0, len(products), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            products[rows] += (self.sparse[rows] @ by_term).toarray()
        shared = self.sparse @ self.centre - self.centre @ self.centre / 2
        products -= shared
        products -= shared[:, None]
        return products

    def combine(self, coefficients: np.ndarray) -> Weights:
        """For each column of (documents, models) dual coefficients, that weighted sum of the rows."""
        sparse = self.sparse.T @ coefficients - np.outer(self.centre, coefficients.sum(axis=0))
        return Weights(sparse, (self.dense.T @ coefficients).astype(float), -self.centre @ sparse)

    def scores(self, weights: Weights) -> np.ndarray:
        return self.sparse @ weights.sparse + self.dense @ weights.dense + weights.offsets


class Vocabulary(NamedTuple):
    options: Options
    language: int  # the usual one
    terms: np.ndarray  # their hashes
    idf: np.ndarray  # (terms + 1,) the last is for terms never seen, which only dilute the rest
    embedding_share: float
    sparse_centre: np.ndarray
    dense_centre: np.ndarray

    @classmethod
    def learn(cls, docs: Sequence[Texts], options: Options, centring: float) -> tuple[Self, Vectors]:
        """`centring` is the share of the documents' mean that is subtracted, as being what every text has."""
        language = _read(docs[:: len(docs) // 100 + 1], options, None)[0].language
        text, bags = _read(docs, options, language)
        counts = bags.counts._replace(width=bags.counts.width + 1)
        idfs, share = idf(counts, IDF_POWER, LONE_TERM, UNSEEN_DOCUMENTS), EMBEDDING_SHARE * text.english
        sparse_mean = _sparse_part(counts, idfs, share).sum(axis=0) / len(docs)
        centres = sparse_mean * centring, bags.embeddings.mean(axis=0) * centring
        vocabulary = cls(options, language, text.term_hashes, idfs, share, *centres)
        return vocabulary, vocabulary._weigh(text, bags)

    def vectors(self, docs: Sequence[Texts]) -> Vectors:
        """Each row depends on its own document alone."""
        return self._weigh(*_read(docs, self.options, self.language))

    def _weigh(self, text: Analysis, bags: Bags) -> Vectors:
        columns = places_in(self.terms, text.term_hashes).astype(np.uint32).take(bags.counts.columns)
        counts, share = bags.counts._replace(columns=columns, width=len(self.idf)), self.embedding_share
        has_words = np.diff(counts.bounds)[:, None] > 0
        dense = unit(bags.embeddings - self.dense_centre) * (has_words * np.float32(share**0.5))
        return Vectors(_sparse_part(counts, self.idf, share), self.sparse_centre, dense)


def _read(docs: Sequence[Texts], options: Options, language: int | None) -> tuple[Analysis, Bags]:
    boosts, text = options.boosts(), analyse([list(texts.values()) for texts in docs], options, language)
    weights = token_weights(text.tokens.bounds, np.array([boosts.get(path, 1.0) for texts in docs for path in texts]))
    return text, bags_of_terms(text, weights)


def _sparse_part(counts: Rows, idfs: np.ndarray, embedding_share: float) -> csr_array:
    bounds, columns, values, width = tf_idf(counts, idfs, np.full(len(counts.bounds) - 1, (1 - embedding_share) ** 0.5))
    return csr_array((values, columns.view(np.int32), bounds), (len(bounds) - 1, width))
