"""The vectoriser: how much each token counts, and from that a document's tf-idf vector and embedding."""

import math
from typing import NamedTuple

import numpy as np

from qclust.compiled import compiled
from qclust.text import embeddings
from qclust.text.analysis import BARRED, Analysis
from qclust.text.tokens import SEAM
from qclust.text.words import CONTENT, IDENTIFIER, MARK, PIECE, SYLLABLE, WEAK

# What a token weighs, by its kind. Stop words and the search's own words weigh nothing.
KIND_WEIGHTS = np.zeros(BARRED + 1, np.float32)
KIND_WEIGHTS[[CONTENT, PIECE, WEAK, MARK, IDENTIFIER, SYLLABLE]] = 1, 1, 0.5, 0.3, 0.1, 0.1
PAIR_WEIGHT = 0.5  # of two neighbouring pieces of a script without spaces, which are a word only half of the time
HALF_WEIGHT_AT = 200  # words into a field, since texts say first what they are about
TYPICAL_FIELD, BREVITY = 150, 0.25  # a word counts for more in a field of fewer words, such as a title
TYPICAL_WORDS = 16  # distinct ones in a web snippet
MOST_ENCODED_SHARE, ENCODED_PER_BREVITY = 0.9, 0.35


class Rows(NamedTuple):
    """A sparse matrix in the CSR layout, without the checks that make SciPy's slow to create."""

    bounds: np.ndarray  # (rows + 1,) each row's first cell
    columns: np.ndarray  # (cells,)
    values: np.ndarray  # (cells,)
    width: int


class Bags(NamedTuple):
    """Each document's terms, in the order of its text, so that sums over them round alike in any batch."""

    counts: Rows  # (documents, terms) log(1 + the summed weights of a term's tokens)
    words: np.ndarray  # (cells,) the word that each term first appears as, or -1 for a token's second term
    embeddings: np.ndarray  # (documents, 256) the words' vectors, summed by the same counts, of length 1 or 0


@compiled
def token_weights(fields: np.ndarray, boosts: np.ndarray) -> np.ndarray:
    """How much each token's place counts, given the first token and the boost of every field of every document."""
    weights = np.empty(fields[-1], np.float32)
    for field, boost in enumerate(boosts):
        size = fields[field + 1] - fields[field]
        weight = boost * (TYPICAL_FIELD / max(size, 5)) ** BREVITY
        for place in range(size):
            weights[fields[field] + place] = weight / (1 + place / HALF_WEIGHT_AT)
    return weights


def bags_of_terms(text: Analysis, weights: np.ndarray) -> Bags:
    tokens = text.word, text.kind, text.tokens.gaps, text.term, text.second_term, weights
    bounds, terms, words, counts = _count(text.bounds, *tokens, len(text.term_hashes))
    np.log1p(counts, out=counts)
    vectors = embeddings.embed(bounds, words, counts, text.words)
    return Bags(Rows(bounds, terms, counts, len(text.term_hashes)), words, vectors)


def idf(counts: Rows, power: float, lone: float, unseen: int = 0) -> np.ndarray:
    """(terms,) inverse document frequencies, as if there were `unseen` more documents that hold none of the terms.

    That of a term in one document is multiplied by `lone`, since it matches nothing and only shortens cosines.
    """
    by_frequency = np.log((len(counts.bounds) + unseen) / np.arange(0.5, len(counts.bounds), dtype=np.float32)) ** power
    by_frequency[:2] *= lone
    return by_frequency.take(np.bincount(counts.columns, minlength=counts.width))


@compiled
def tf_idf(counts: Rows, idfs: np.ndarray, lengths: np.ndarray) -> Rows:
    """The counts times their terms' idf, in rows of these lengths."""
    values = np.empty(len(counts.values), np.float32)
    for row, length in enumerate(lengths):
        for cell in range(counts.bounds[row], counts.bounds[row + 1]):
            values[cell] = counts.values[cell] * idfs[counts.columns[cell]]
        embeddings.rescale(values[counts.bounds[row] : counts.bounds[row + 1]], length)
    return Rows(counts.bounds, counts.columns, values, counts.width)


@compiled
def _count(
    documents: np.ndarray,
    word: np.ndarray,
    kind: np.ndarray,
    gaps: np.ndarray,
    first_term: np.ndarray,
    second_term: np.ndarray,
    weights: np.ndarray,
    term_count: int,
) -> tuple[np.ndarray, ...]:
    """Sparse rows: their bounds, and each cell's term, first word and summed weight."""
    bounds, cell_of = np.zeros(len(documents), np.int32), np.full(term_count, -1, np.int32)
    terms, words = np.empty(2 * len(word), np.uint32), np.empty(2 * len(word), np.int32)
    sums, count = np.empty(2 * len(word), np.float32), 0
    for row in range(len(documents) - 1):
        for token in range(documents[row], documents[row + 1]):
            for is_second in range(1 + (second_term[token] >= 0)):
                term = second_term[token] if is_second else first_term[token]
                share = (PAIR_WEIGHT if gaps[token] == SEAM else 1) if is_second else KIND_WEIGHTS[kind[token]]
                if share:
                    if cell_of[term] < bounds[row]:  # it was last seen in an earlier document
                        cell_of[term], terms[count], sums[count] = count, term, 0
                        words[count], count = -1 if is_second else word[token], count + 1
                    sums[cell_of[term]] += share * weights[token]
        bounds[row + 1] = count
    return bounds, terms[:count], words[:count], sums[:count]


def encoded_share(words_each: float, least: float) -> float:
    """A sentence embedding's share of the cosine. The fewer words the texts have, the less those can tell."""
    return min(least + ENCODED_PER_BREVITY * max(math.log(TYPICAL_WORDS / max(words_each, 1)), 0), MOST_ENCODED_SHARE)


@compiled
def transposed(matrix: Rows) -> Rows:
    """Each column's rows, in ascending order."""
    bounds = np.zeros(matrix.width + 2, matrix.bounds.dtype)  # one extra: bounds[c + 1] is column c's write cursor
    for column in matrix.columns:
        bounds[column + 2] += 1
    for column in range(matrix.width):
        bounds[column + 2] += bounds[column + 1]
    rows, values = np.empty_like(matrix.columns), np.empty_like(matrix.values)
    for row in range(len(matrix.bounds) - 1):
        for cell in range(matrix.bounds[row], matrix.bounds[row + 1]):
            entry = bounds[matrix.columns[cell] + 1]
            rows[entry], values[entry], bounds[matrix.columns[cell] + 1] = row, matrix.values[cell], entry + 1
    return Rows(bounds[:-1], rows, values, len(matrix.bounds) - 1)
