"""Documents as vectors in a profile's own space, which is fixed when the profile is learned."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from qclust.encoders.embedding import Encoder, embed
from qclust.fields import Texts
from qclust.options import Options
from qclust.text.analysis import Analysis, analyse
from qclust.text.embeddings import unit
from qclust.text.hashing import places_in
from qclust.text.vectors import Rows, bags_of_terms, encoded_share, idf, tf_idf, token_weights

EMBEDDING_SHARE = 0.25  # of the cosine in an English profile
LEAST_ENCODED_SHARE = 0.15  # of a sentence embedding, in a profile with a model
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


class _Read(NamedTuple):
    text: Analysis
    counts: Rows
    embeddings: list[np.ndarray]  # the summed word vectors, and then the model's embeddings if there is a model


class Vocabulary(NamedTuple):
    options: Options
    encoder: Encoder | None
    language: int  # the usual one
    terms: np.ndarray  # their hashes
    idf: np.ndarray  # (terms + 1,) the last is for terms never seen, which only dilute the rest
    sparse_centre: np.ndarray
    # For each kind of embedding:
    shares: list[float]  # of the cosine
    centres: list[np.ndarray]

    @classmethod
    def learn(
        cls, docs: Sequence[Texts], options: Options, encoder: Encoder | None, centring: float
    ) -> tuple[Self, Vectors]:
        """`centring` is the share of the documents' mean that is subtracted, as being what every text has."""
        language = _read(docs[:: len(docs) // 100 + 1], options, None, None).text.language
        read = _read(docs, options, encoder, language)
        counts = read.counts._replace(width=read.counts.width + 1)
        idfs, share = idf(counts, IDF_POWER, LONE_TERM, UNSEEN_DOCUMENTS), EMBEDDING_SHARE * read.text.english
        encoded = encoded_share(len(counts.columns) / len(docs), LEAST_ENCODED_SHARE)
        shares = [share] if encoder is None else [share * (1 - encoded), encoded]
        sparse_centre = _sparse_part(counts, idfs, sum(shares)).sum(axis=0) / len(docs) * centring
        centres = [embeddings.mean(axis=0) * centring for embeddings in read.embeddings]
        vocabulary = cls(options, encoder, language, read.text.term_hashes, idfs, sparse_centre, shares, centres)
        return vocabulary, vocabulary._weigh(read)

    def vectors(self, docs: Sequence[Texts]) -> Vectors:
        """Each row depends on its own document alone."""
        return self._weigh(_read(docs, self.options, self.encoder, self.language))

    def _weigh(self, read: _Read) -> Vectors:
        columns = places_in(self.terms, read.text.term_hashes).astype(np.uint32).take(read.counts.columns)
        counts = read.counts._replace(columns=columns, width=len(self.idf))
        has_words = np.diff(counts.bounds)[:, None] > 0
        dense = [
            unit(embeddings - centre) * (has_words * np.float32(share**0.5))
            for embeddings, centre, share in zip(read.embeddings, self.centres, self.shares, strict=True)
        ]
        return Vectors(_sparse_part(counts, self.idf, sum(self.shares)), self.sparse_centre, np.hstack(dense))


def _read(docs: Sequence[Texts], options: Options, encoder: Encoder | None, language: int | None) -> _Read:
    boosts, fields = options.boosts(), [list(texts.values()) for texts in docs]
    text = analyse(fields, options, language)
    weights = token_weights(text.tokens.bounds, np.array([boosts.get(path, 1.0) for texts in docs for path in texts]))
    counts, _, summed = bags_of_terms(text, weights)
    return _Read(text, counts, [summed] if encoder is None else [summed, embed(fields, encoder)])


def _sparse_part(counts: Rows, idfs: np.ndarray, embedding_share: float) -> csr_array:
    bounds, columns, values, width = tf_idf(counts, idfs, np.full(len(counts.bounds) - 1, (1 - embedding_share) ** 0.5))
    return csr_array((values, columns.view(np.int32), bounds), (len(bounds) - 1, width))
