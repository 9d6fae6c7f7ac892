"""Documents as vectors, whose dot products are weighted cosines."""

from typing import NamedTuple

import numpy as np

from qclust.compiled import compiled, inner
from qclust.options import Options
from qclust.text.analysis import Analysis
from qclust.text.boilerplate import boilerplate
from qclust.text.embeddings import rescale
from qclust.text.vectors import (
    MOST_ENCODED_SHARE,
    Rows,
    bags_of_terms,
    encoded_share,
    idf,
    tf_idf,
    token_weights,
    transposed,
)
from qclust.text.words import PIECE, SYLLABLE

# Shares of the cosine. The word vectors are English, and tell less about other languages.
EMBEDDING_SHARE, FOREIGN_EMBEDDING_SHARE = 0.5, 0.15
LEAST_ENCODED_SHARE = 0.45  # of a sentence embedding
LENDERS, UNRELATED = 2_000, 0.15  # how many documents lend their embeddings, and the cosine that a borrower needs
IDF_POWER = 0.5  # damped, because in a hit list the frequent words are the topics
LONE_TERM = 0.55
SPECIFICITY_POWER = 0.7
BOILERPLATE_WEIGHT = 0.2

# Unrelated texts have a cosine of 0.1 in one model and 0.8 in another, so most of the list's mean is subtracted.
# Subtracting all would split a dominant topic. What is kept gives unrelated texts a cosine of about the baseline.
EMBEDDING_BASELINE, ENCODED_BASELINE = 0.07, 0.02
MEAN_KEPT = 0.72  # the largest share of the word vectors' mean that is kept, in an English list


class Features(NamedTuple):
    """A document's vector is its row of `sparse` followed by its row of `dense`. It has length 1, or 0 if blank."""

    sparse: Rows  # tf-idf
    dense: np.ndarray  # the summed word vectors, and then any prior of a profile, and any sentence embedding
    by_term: Rows  # `sparse` transposed: the inverted index
    boilerplate: np.ndarray  # (tokens,)
    words_each: float  # distinct words in the average document
    is_encoded: bool  # whether it has sentence embeddings

    def cosines(self, rows: slice, count: int) -> np.ndarray:
        """(rows, count) the cosines of these documents with the first `count`."""
        cosines = self.dense[rows] @ self.dense[:count].T
        _add_products(cosines, rows.start, self.sparse, self.by_term)
        return cosines

    def products(self, weights: np.ndarray) -> np.ndarray:
        """(documents, k) each one's dot product with k weighted sums of the documents, given as (documents, k)."""
        return multiply(self.sparse, multiply(self.by_term, weights)) + self.dense @ (self.dense.T @ weights)


def vectorise(text: Analysis, options: Options, encoded: np.ndarray | None, prior: np.ndarray | None) -> Features:
    """`encoded` is sentence embeddings. `prior` is a profile's features, whose squared length is their share."""
    count, english, fields = len(text.languages), text.english, text.tokens.bounds
    boosts = np.tile(list(options.boosts().values()), count) if options.fields else np.ones(len(fields) - 1)
    weights = token_weights(fields, boosts)
    weights[repeated := boilerplate(text)] *= BOILERPLATE_WEIGHT
    counts, words, embeddings = bags_of_terms(text, weights)
    word_count = _apply_specificity(counts.values, words, text.words, text.words["specificity"] ** SPECIFICITY_POWER)
    words_each = word_count / max(count, 1)

    # Each part takes its share of the cosine from what the parts before it have left.
    parts, left = [embeddings], np.ones(count)
    if prior is not None and options.threshold is None:  # a threshold is a distance between the documents alone
        parts.append(prior)
        left -= np.vecdot(prior, prior)
    if encoded is not None:
        parts.append(encoded := _without_gaps(encoded, text, options))
        # A threshold must mean the same in every list, so with one the share is fixed.
        share = encoded_share(words_each, LEAST_ENCODED_SHARE) if options.threshold is None else MOST_ENCODED_SHARE
        shares = left * encoded.any(axis=1) * np.where(np.diff(counts.bounds), share, 1)
        _centre(encoded, 1.0, ENCODED_BASELINE, np.sqrt(shares))
        left -= shares
    share = english * EMBEDDING_SHARE + (1 - english) * FOREIGN_EMBEDDING_SHARE
    _centre(embeddings, english * MEAN_KEPT, EMBEDDING_BASELINE, np.sqrt(left * share))
    sparse = tf_idf(counts, idf(counts, IDF_POWER, LONE_TERM), np.sqrt(left * (1 - share)))
    dense = np.hstack(parts, dtype=np.float32) if len(parts) > 1 else embeddings
    return Features(sparse, dense, transposed(sparse), repeated, words_each, encoded is not None)


def _without_gaps(encoded: np.ndarray, text: Analysis, options: Options) -> np.ndarray:
    """A copy in which a document with no embedding borrows those of the documents that have its words.

    Compared by their words alone, such documents would be more like each other than like the rest of their topics.
    """
    filled, is_gap, lenders = encoded.copy(), np.count_nonzero(encoded, axis=1) == 0, min(len(encoded), LENDERS)
    if is_gap.any():
        by_words = vectorise(text, options, None, None)
        for start in range(0, len(filled), LENDERS):
            rows = slice(start, start + LENDERS)
            cosines = by_words.cosines(rows, lenders)[is_gap[rows]]
            filled[rows][is_gap[rows]] = (cosines - UNRELATED).clip(0) ** 2 @ encoded[:lenders]
    return filled


@inner
def _apply_specificity(counts: np.ndarray, chosen: np.ndarray, words: np.ndarray, specificity: np.ndarray) -> float:
    """Scale each count by its word's specificity, in place. Returns the number of words; a piece counts as half."""
    total = 0.0
    for cell, word in enumerate(chosen):
        if word >= 0:
            counts[cell] *= specificity[word]
            total += 0.5 if PIECE <= words[word].kind <= SYLLABLE else 1
    return total


@compiled
def _centre(vectors: np.ndarray, most_kept: float, baseline: float, lengths: np.ndarray) -> None:
    """In place: subtract most of the rows' mean, leaving cosines of about `baseline`, and scale to `lengths`."""
    total, present = np.zeros(vectors.shape[1], np.float32), np.zeros(len(vectors), np.float32)
    for row in range(len(vectors)):
        present[row] = rescale(vectors[row], 1.0)
        for place in range(len(total)):
            total[place] += vectors[row, place]
    count = max(present.sum(), 1)
    baseline *= 1 + 30 / count  # a few documents' mean is mostly themselves, so subtracting it pushes like ones apart
    shared = max((total * total).sum() / count**2, 1e-6)
    taken = (1 - min(most_kept, np.sqrt(max(baseline * (1 - shared), 1e-4) / shared))) / count
    for row in range(len(vectors)):
        share = np.float32(taken * present[row])
        for place in range(len(total)):
            vectors[row, place] -= share * total[place]
        rescale(vectors[row], lengths[row])


@compiled
def multiply(sparse: Rows, dense: np.ndarray) -> np.ndarray:
    product = np.zeros((len(sparse.bounds) - 1, dense.shape[1]), np.float32)
    for row in range(len(product)):
        for cell in range(sparse.bounds[row], sparse.bounds[row + 1]):
            value, other = sparse.values[cell], sparse.columns[cell]
            for column in range(dense.shape[1]):
                product[row, column] += value * dense[other, column]
    return product


@compiled
def holders(terms: np.ndarray, by_term: Rows) -> np.ndarray:
    """The documents that hold all these terms, which end at the first -1."""
    starts, documents = by_term.bounds, by_term.columns
    found, place = documents[starts[terms[0]] : starts[terms[0] + 1] if terms[0] >= 0 else 0].copy(), 1
    while len(found) and terms[place] >= 0:
        count, entry, end = 0, starts[terms[place]], starts[terms[place] + 1]
        for document in found:  # both lists are ascending
            while entry < end and documents[entry] < document:
                entry += 1
            found[count], count = document, count + (entry < end and documents[entry] == document)
        found, place = found[:count], place + 1
    return found


@inner
def _add_products(products: np.ndarray, first: int, sparse: Rows, by_term: Rows) -> None:
    for row in range(len(products)):
        for cell in range(sparse.bounds[first + row], sparse.bounds[first + row + 1]):
            term, value = sparse.columns[cell], sparse.values[cell]
            entry, end = np.uint32(by_term.bounds[term]), np.uint32(by_term.bounds[term + 1])
            while entry < end and by_term.columns[entry] < products.shape[1]:
                products[row, by_term.columns[entry]] += value * by_term.values[entry]
                entry += np.uint32(1)


@compiled
def to_centre(points: np.ndarray, members: np.ndarray, sparse: Rows, dense: np.ndarray) -> np.ndarray:
    """Each point's mean cosine with the members."""
    sparse_sum, dense_sum = np.zeros(sparse.width, np.float32), np.zeros(dense.shape[1], np.float32)
    for member in members:
        for cell in range(sparse.bounds[member], sparse.bounds[member + 1]):
            sparse_sum[sparse.columns[cell]] += sparse.values[cell]
        for place in range(len(dense_sum)):
            dense_sum[place] += dense[member, place]
    means = np.empty(len(points))
    for row, point in enumerate(points):
        product = np.float32(0)
        for cell in range(sparse.bounds[point], sparse.bounds[point + 1]):
            product += sparse_sum[sparse.columns[cell]] * sparse.values[cell]
        for place in range(len(dense_sum)):
            product += dense_sum[place] * dense[point, place]
        means[row] = product / len(members)
    return means
