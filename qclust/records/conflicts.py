"""Which of a record's words, codes and numbers another record has, and which it lacks.

A word is looked for by its grams, so it is found in any field, run together with others, or in part if it is misspelt.
"""

from typing import NamedTuple

import numpy as np

from qclust.compiled import compiled
from qclust.records.grams import gram_rows
from qclust.records.metric import Pairs
from qclust.records.qgram import NUMBER_MARK, QGram
from qclust.records.sparse import cells
from qclust.text.hashing import places_in
from qclust.text.vectors import Rows

# The kinds of word. One of the first two may be lacked in part, and one of the others is either there or not.
WORD, LONG_CODE, SHORT_CODE, NUMBER, LETTERS = range(5)  # such as bosch, wan28100, 6a, 28100, and j or rd
KINDS = 5
# What is measured of each kind, with the words weighed by their rarity and their fields' importance.
SHARE_LACKED, RAREST_LACKED, MOST_LACKED, RAREST_FOUND = range(4)
MEASURES = 4

# These tell one model or person from another, as a code does.
_VARIANTS = frozenset(["plus", "pro", "max", "mini", "lite", "ultra", "xl", "jr", "sr", "ii", "iii", "iv"])


class Vocabulary(NamedTuple):
    kinds: np.ndarray  # (words,)
    rarity: np.ndarray  # (words,) from 0 to 1
    grams: Rows  # (words, grams) those that a record must have to hold the word
    held: Rows  # (points, words) the importance of the field that holds the word


def read_vocabulary(metric: QGram, importance: np.ndarray) -> Vocabulary:
    """`importance` is each field's, from 0 to 1."""
    words = metric.words
    hashes, grams = gram_rows([_as_sought(word) for word in words.spellings])
    return Vocabulary(
        np.array([_kind(word) for word in words.spellings], np.uint8),
        (words.rarity / metric.rarity(np.ones(1))).astype(np.float32),
        grams._replace(columns=places_in(metric.gram_hashes, hashes).astype(np.uint32)[grams.columns]),
        words.vectors._replace(values=importance.astype(np.float32)[words.fields]),
    )


def conflicts(vocabulary: Vocabulary, grams: Rows, pairs: Pairs) -> np.ndarray:
    """(pairs, features) each measure of each kind, and the share lacked of all kinds, for both records of a pair.

    The lesser of the two comes first. It is what both lack, which is a conflict, and not merely a detail left out.
    """
    one, other = _lacked(vocabulary, grams, pairs.left, pairs.right), _lacked(vocabulary, grams, *pairs[::-1])
    return np.hstack([np.minimum(one, other), np.maximum(one, other)])


def _kind(word: str) -> int:
    if word.isalpha():
        return SHORT_CODE if word in _VARIANTS else WORD if len(word) > 2 else LETTERS
    return NUMBER if word[0] == NUMBER_MARK else LONG_CODE if len(word) > 3 else SHORT_CODE


def _as_sought(word: str) -> str:
    """Codes and long numbers may stand inside others. A code of two characters has no gram, so must be as it is."""
    bare = word.removeprefix(NUMBER_MARK)
    return f" {bare} " if word.isalpha() or (len(bare) < 3 and bare != word) else bare


@compiled
def _lacked(vocabulary: Vocabulary, grams: Rows, owners: np.ndarray, others: np.ndarray) -> np.ndarray:
    kinds, rarity, sought, held = vocabulary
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
            kind, weight, lack = kinds[word], rarity[word] * importance, np.float32(0)
            if word_in[word] != other:
                absent, size = 0, len(cells(sought, word))
                for gram in cells(sought, word):
                    absent += gram_in[sought.columns[gram]] != other
                lack = np.float32(1 if size == 0 else absent / size if kind <= LONG_CODE else min(absent, 1))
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
