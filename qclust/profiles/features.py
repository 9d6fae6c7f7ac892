"""Documents as vectors in a profile's own space, which is fixed when it's learned."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from qclust.options import Options
from qclust.profiles.reading import Texts
from qclust.text.analysis import MARK, NOISE_WEIGHT, ROLE_WEIGHTS, look_up
from qclust.text.languages import ENGLISH
from qclust.text.lexicon import CODE, WEB
from qclust.text.tokens import tokenize
from qclust.text.vectors import embed, unit

MEANING_SHARE = 0.25  # of the cosine in an English profile
MARK_WEIGHT = 0.3  # "486" and "C" say little about a topic, but something about a folder
HALF_WEIGHT_AT = 200  # words into a field
TYPICAL_FIELD, BREVITY = 150, 0.25  # a word counts for more in a shorter field, such as a title
LONE_TERM = 0.7
UNSEEN_DOCUMENTS = 10  # added to the idf's count: a word in every one of three documents isn't common
ROWS_AT_ONCE = 500


class Bags(NamedTuple):
    terms: list[str]
    counts: csr_array  # (documents, terms) damped weights
    meaning: np.ndarray  # (documents, 256) rows of length 1 or 0
    languages: np.ndarray


class Vectors(NamedTuple):
    """Row i is `words[i] - centre` followed by `meaning[i]`. Taking the centre away would fill the sparse part."""

    words: csr_array
    centre: np.ndarray
    meaning: np.ndarray

    def products(self) -> np.ndarray:
        """(documents, documents) dot products, which are nearly cosines."""
        products, by_term = self.meaning @ self.meaning.T, self.words.T.tocsr()
        for start in range(0, len(products), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            products[rows] += (self.words[rows] @ by_term).toarray()
        shared = self.words @ self.centre - self.centre @ self.centre / 2
        products -= shared
        products -= shared[:, None]
        return products

    def combine(self, amounts: np.ndarray) -> "Weights":
        """For each column of `amounts`, that weighted sum of the rows."""
        words = self.words.T @ amounts - np.outer(self.centre, amounts.sum(axis=0))
        return Weights(words, (self.meaning.T @ amounts).astype(float), -self.centre @ words)


class Weights(NamedTuple):
    """Linear models, one to a column."""

    words: np.ndarray
    meaning: np.ndarray  # in double precision, since BLAS rounds a batch otherwise than one row
    offsets: np.ndarray

    def score(self, vectors: Vectors) -> np.ndarray:
        return vectors.words @ self.words + vectors.meaning @ self.meaning + self.offsets


@dataclass(frozen=True)
class Vocabulary:
    options: Options
    language: int  # the usual one
    columns: dict[str, int]
    idf: np.ndarray  # (columns + 1,) the last is for terms never seen
    meaning_share: float
    word_centre: np.ndarray
    meaning_centre: np.ndarray

    @classmethod
    def learn(cls, docs: Sequence[Texts], options: Options, centring: float) -> tuple[Self, Vectors]:
        """`centring` is the share of the documents' mean that is taken for what every text has."""
        language = int(np.bincount(read_bags(docs[:: len(docs) // 100 + 1], options, None).languages).argmax())
        bags = read_bags(docs, options, language)
        frequency = np.bincount(bags.counts.indices, minlength=len(bags.terms) + 1)
        idf = np.log((len(docs) + 1 + UNSEEN_DOCUMENTS) / (frequency + 0.5)) * np.where(frequency > 1, 1, LONE_TERM)
        columns = {term: column for column, term in enumerate(bags.terms)}
        share = MEANING_SHARE * float(np.mean(bags.languages == ENGLISH))
        word_centre = _tf_idf(bags, columns, idf, 1 - share).sum(axis=0) * np.float32(centring / len(docs))
        meaning_centre = bags.meaning.mean(axis=0) * np.float32(centring)
        vocabulary = cls(options, language, columns, idf, share, word_centre, meaning_centre)
        return vocabulary, vocabulary._weigh(bags)

    def vectors(self, docs: Sequence[Texts]) -> Vectors:
        """Each row depends on its own document alone."""
        return self._weigh(read_bags(docs, self.options, self.language))

    def _weigh(self, bags: Bags) -> Vectors:
        worded = np.diff(bags.counts.indptr)[:, None] > 0
        meaning = unit(bags.meaning - self.meaning_centre) * (worded * np.float32(self.meaning_share**0.5))
        return Vectors(_tf_idf(bags, self.columns, self.idf, 1 - self.meaning_share), self.word_centre, meaning)


def read_bags(docs: Sequence[Texts], options: Options, language: int | None) -> Bags:
    boosts = options.boosts()
    fields = [(text, boosts.get(path, 1.0)) for texts in docs for path, text in texts.items()]
    tokens = tokenize([text for text, _ in fields])
    words = look_up(tokens, tokens.bounds[np.cumsum([0, *map(len, docs)])], options, language)

    sizes = np.diff(tokens.bounds)
    by_field = np.array([boost for _, boost in fields]) * (TYPICAL_FIELD / np.maximum(sizes, 5)) ** BREVITY
    place = np.arange(len(words.term)) - tokens.bounds[:-1].repeat(sizes)
    weight = np.where(words.role == MARK, MARK_WEIGHT, ROLE_WEIGHTS[words.role])
    weight *= by_field.repeat(sizes) / (1 + place / HALF_WEIGHT_AT)
    weight[words.facts["shape"] & (WEB | CODE) > 0] *= NOISE_WEIGHT

    terms = list(map(words.known.stem_texts.__getitem__, words.stems.tolist()))
    counted = weight.nonzero()[0]
    counts, first = _count(words.document[counted], words.term[counted], weight[counted], (len(docs), len(terms)))
    # Each document's own spelling of a term gives the vector: "Apple" isn't "apples".
    spellings = csr_array((counts.data, words.numbers[counted[first]], counts.indptr), (len(docs), 2**31))
    meaning = unit(embed(spellings, words.known.pieces))

    if len(second := tokens.paired(weight)):
        pairs, pair = np.unique(words.term[second - 1] * len(terms) + words.term[second], return_inverse=True)
        term = np.concatenate([words.term[counted], len(terms) + pair])
        terms += [f"{terms[both // len(terms)]} {terms[both % len(terms)]}" for both in pairs.tolist()]
        weight = np.concatenate([weight[counted], (weight[second] + weight[second - 1]) / 2])
        order = (token := np.concatenate([counted, second])).argsort(kind="stable")
        counts, _ = _count(words.document[token[order]], term[order], weight[order], (len(docs), len(terms)))
    return Bags(terms, counts, meaning, words.languages)


def _count(rows: np.ndarray, terms: np.ndarray, weights: np.ndarray, shape: tuple) -> tuple[csr_array, np.ndarray]:
    """log(1 + the sum of the weights) in each cell, and the entry that opened it.

    A row's cells stay in the order of its text, so sums over them round the same way in any batch.
    """
    _, first, cell = np.unique(rows * shape[1] + terms, return_index=True, return_inverse=True)
    sums = np.bincount(first[cell], weights)
    first.sort()
    cells = np.log1p(sums[first]).astype(np.float32), terms[first], rows[first].searchsorted(np.arange(shape[0] + 1))
    return csr_array(cells, shape), first


def _tf_idf(bags: Bags, columns: dict[str, int], idf: np.ndarray, square: float) -> csr_array:
    """Rows of this squared length. Terms never seen share the last column, so that they still dilute the rest."""
    counts, unseen = bags.counts, len(columns)
    column = np.fromiter(map(columns.get, bags.terms, repeat(unseen)), np.int32, len(bags.terms))[counts.indices]
    values, row = counts.data * idf[column], np.arange(counts.shape[0]).repeat(np.diff(counts.indptr))
    values *= np.sqrt(square / np.bincount(row, values**2)[row])
    return csr_array((values.astype(np.float32), column, counts.indptr), (counts.shape[0], unseen + 1))
