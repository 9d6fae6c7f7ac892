"""The words, codes and numbers of folded values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qclust.compiled import compiled
from qclust.records.grams import NINE, SPACE, ZERO, Grams, grams_of, letters_of
from qclust.records.sparse import as_sets
from qclust.text.hashing import among, factorize, hash_words, mix
from qclust.text.vectors import Rows

# The kinds of word, such as bosch, wan28100, 6a, and j or rd. Each number in a code is listed once more by itself.
WORD, LONG_CODE, SHORT_CODE, LETTERS, NUMBER = range(5)
# These tell one model or person from another, as a short code does.
VARIANTS = ["plus", "pro", "max", "mini", "lite", "ultra", "xl", "jr", "sr", "ii", "iii", "iv"]


class Words(NamedTuple):
    held: Rows  # (values, words) ones where a value has a word
    kinds: np.ndarray  # (words,)
    grams: Grams  # those that a record must have, to hold each word


def read_words(values: Sequence[str]) -> Words:
    letters, lengths = letters_of(values)
    hashes, spans, kinds, counts = _split(letters, lengths)
    numbers, firsts = factorize(hashes)
    kinds = kinds[firsts]
    grams = grams_of(*_as_sought(letters, spans[firsts], kinds))
    kinds[among(hashes[firsts], hash_words(VARIANTS))] = SHORT_CODE
    return Words(as_sets(numbers, counts, len(firsts)), kinds, grams)


@compiled
def _split(letters: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each word's hash, its start and end, and its kind; and how many words each value has."""
    room = len(letters) + len(lengths)
    hashes, spans, kinds = np.empty(room, np.int64), np.empty((room, 2), np.int64), np.empty(room, np.uint8)
    counts, found, end = np.empty_like(lengths), 0, 0
    for value, length in enumerate(lengths):
        start, end, before = end, end + length, found
        for numbers in (False, True):
            first, digest, has_digit = start, int(numbers), False
            for at in range(start, end + 1):
                letter = letters[at] if at < end else SPACE
                if ZERO <= letter <= NINE or (letter != SPACE and not numbers):
                    digest, has_digit = mix(digest, letter), has_digit or ZERO <= letter <= NINE
                    continue
                if at > first:
                    size = at - first
                    code, word = LONG_CODE if size > 3 else SHORT_CODE, WORD if size > 2 else LETTERS
                    hashes[found], kinds[found] = digest, NUMBER if numbers else code if has_digit else word
                    spans[found, 0], spans[found, 1], found = first, at, found + 1
                first, digest, has_digit = at + 1, int(numbers), False
        counts[value] = found - before
    return hashes[:found], spans[:found], kinds[:found], counts


@compiled
def _as_sought(letters: np.ndarray, spans: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The words end to end, and their lengths. One of only letters has a space at both ends.

    A code may stand inside another, as part of a phone number does. One of two characters then has no gram, and is
    only found as a whole word. So is a number, which is left out: 111 and 1111 have the same grams.
    """
    sought = np.full((spans[:, 1] - spans[:, 0] + 2).sum(), SPACE, np.int32)
    lengths, filled = np.empty(len(spans), np.int64), 0
    for word, kind in enumerate(kinds):
        start, size = spans[word, 0], 0 if kind == NUMBER else spans[word, 1] - spans[word, 0]
        padding = int(kind in (WORD, LETTERS))
        for at in range(size):
            sought[filled + padding + at] = letters[start + at]
        lengths[word] = size + 2 * padding
        filled += lengths[word]
    return sought[:filled], lengths
