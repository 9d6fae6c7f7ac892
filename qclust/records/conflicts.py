"""Which of a record's words, codes and numbers another record has, and which it lacks.

A word is looked for by its grams, so it is found in any field, run together with others, or in part if it is misspelt.
"""

from typing import NamedTuple

import numpy as np

from qclust.compiled import compiled
from qclust.records.metric import Pairs
from qclust.records.qgram import QGram
from qclust.records.sparse import cells
from qclust.records.words import LONG_CODE, NUMBER, WORD
from qclust.text.hashing import places_in
from qclust.text.vectors import Rows

NAME = NUMBER + 1  # one more kind of word: a plain one in a field that names the record
KINDS = NAME + 1
# What is measured of each kind, with the words weighed by their rarity and their fields' importance.
SHARE_LACKED, RAREST_LACKED, MOST_LACKED, RAREST_FOUND = range(4)
MEASURES = 4


class Search(NamedTuple):
    """What is needed to look for one record's words in another."""

    held: Rows  # (points, words) the importance of the field that holds the word, from 0 to 1
    kinds: np.ndarray  # (cells of `held`,)
    rarity: np.ndarray  # (words,) from 0 to 1
    sought: Rows  # (words, grams)
    grams: Rows  # (points, grams)


def prepare_search(metric: QGram, importance: np.ndarray, is_name: np.ndarray) -> Search:
    (_, kinds, (hashes, sought)), rarity, vectors, fields = metric.vocabulary
    kinds = kinds[vectors.columns]
    kinds[(kinds == WORD) & is_name[fields]] = NAME
    return Search(
        vectors._replace(values=importance.astype(np.float32)[fields]),
        kinds,
        (rarity / metric.rarest).astype(np.float32),
        sought._replace(columns=places_in(metric.gram_hashes, hashes).astype(np.uint32)[sought.columns]),
        metric.grams,
    )


def conflicts(search: Search, pairs: Pairs) -> np.ndarray:
    """(pairs, features) each measure of each kind, and the share lacked of all kinds, for both records of a pair.

    The lesser of the two comes first. It is what both lack, which is a conflict, and not merely a detail left out.
    """
    one, other = _lacked(search, pairs.left, pairs.right), _lacked(search, pairs.right, pairs.left)
    return np.hstack([np.minimum(one, other), np.maximum(one, other)])


@compiled
def _lacked(search: Search, owners: np.ndarray, others: np.ndarray) -> np.ndarray:
    held, kinds, rarity, sought, grams = search
    found, totals = np.zeros((len(owners), KINDS * MEASURES + 1), np.float32), np.empty(KINDS, np.float32)
    # The last record that was seen to have each gram and each word. The extra gram is one that no record has.
    gram_in, word_in, other = np.full(grams.width + 1, -1, np.int32), np.full(held.width, -1, np.int32), -1
    for pair in np.argsort(others, kind="mergesort"):
        if others[pair] != other:
            other = others[pair]
            for cell in cells(grams, other):
                gram_in[grams.columns[cell]] = other
            for cell in cells(held, other):
                word_in[held.columns[cell]] = other
        totals[:] = 0
        for cell in cells(held, owners[pair]):
            word, importance = held.columns[cell], held.values[cell]
            kind, weight, lack = kinds[cell], rarity[word] * importance, np.float32(0)
            if word_in[word] != other:
                absent, size = 0, len(cells(sought, word))
                for gram in cells(sought, word):
                    absent += gram_in[sought.columns[gram]] != other
                # A long word may be misspelt, but a short code or a number is either there or not.
                lack = np.float32(absent / size if kind in (WORD, NAME, LONG_CODE) else absent > 0 or size == 0)
            at = kind * MEASURES
            totals[kind] += weight
            found[pair, at + SHARE_LACKED] += lack * weight
            found[pair, at + RAREST_LACKED] = max(found[pair, at + RAREST_LACKED], lack * weight)
            found[pair, at + MOST_LACKED] = max(found[pair, at + MOST_LACKED], lack * importance)
            found[pair, at + RAREST_FOUND] = max(found[pair, at + RAREST_FOUND], (lack == 0) * weight)
        everything = totals.sum() + 1e-6
        for kind in range(KINDS):
            found[pair, -1] += found[pair, kind * MEASURES + SHARE_LACKED] / everything
            found[pair, kind * MEASURES + SHARE_LACKED] /= totals[kind] + 0.2  # so that one common word is not "all"
    return found
