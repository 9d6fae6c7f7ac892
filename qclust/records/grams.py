"""The 3-grams of many strings at once, as sparse rows of ones."""

from collections.abc import Callable, Sequence

import numpy as np

from qclust.compiled import compiled
from qclust.records.metric import tiles
from qclust.records.sparse import as_sets, stacked
from qclust.text.hashing import code_points, factorize, mix
from qclust.text.vectors import Rows

CHUNK = 128  # strings that are read at a time, so that their hash table stays in the processor's cache
VALUE_END = "\t"  # between the values of a record
SPACE, TAB, ZERO, NINE, CAPITAL_A = map(ord, f" {VALUE_END}09A")

Grams = tuple[np.ndarray, Rows]  # the hashes of the different grams, and (texts, grams) ones where a text has a gram


def folded_grams(texts: Sequence[str]) -> Grams:
    """The grams of records or values that have been folded, each taken in the three ways of `_spelled_out`."""
    return _in_chunks(texts, lambda letters, lengths: grams_of(*_spelled_out(letters, lengths)))


def counted_grams(texts: Sequence[str]) -> Grams:
    """The grams of texts as they are written. A gram's second occurrence in a text is a gram of its own, and so on.

    The product of two rows is then the sum, over grams, of the smaller count.
    """
    return _in_chunks(texts, lambda letters, lengths: grams_of(letters, lengths, repeats=True))


def letters_of(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The code points of the texts end to end, and each text's length."""
    return code_points("".join(texts)), np.fromiter(map(len, texts), np.int64, len(texts))


def grams_of(letters: np.ndarray, lengths: np.ndarray, repeats: bool = False) -> Grams:
    hashes, counts = _hashes(letters.astype(np.int32), lengths), np.maximum(lengths - 2, 0)
    numbers, firsts = factorize(hashes)
    if repeats:
        hashes = _with_occurrences(hashes, numbers, counts)
        numbers, firsts = factorize(hashes)
    return hashes[firsts], as_sets(numbers, counts, len(firsts))


def _in_chunks(texts: Sequence[str], read: Callable[[np.ndarray, np.ndarray], Grams]) -> Grams:
    chunks = [read(*letters_of(texts[tile])) for tile in tiles(len(texts), CHUNK)]
    if len(chunks) == 1:
        return chunks[0]
    known = np.concatenate([hashes for hashes, _ in chunks])
    numbers, firsts = factorize(known)
    own_numbers = np.split(numbers.astype(np.uint32), np.cumsum([len(hashes) for hashes, _ in chunks[:-1]]))
    for (_, rows), own in zip(chunks, own_numbers, strict=True):
        rows.columns[:] = own[rows.columns]
    return known[firsts], stacked([rows for _, rows in chunks], len(firsts))


@compiled
def _spelled_out(letters: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each text three ways, with two spaces around every part.

    Word by word, with numbers apart from letters, so that order matters little. Each value run together, so that
    spacing doesn't. And its numbers again, so that they count twice: in capitals, which no folded text has.
    """
    spelled, sizes = np.full(8 * len(letters) + 2 * len(lengths), SPACE, np.int32), np.empty_like(lengths)
    start, filled = 0, 0
    for text, length in enumerate(lengths):
        first, filled = filled, filled + 2
        for way in range(3):
            in_part, after_digit = False, False
            for letter in letters[start : start + length]:
                is_digit = ZERO <= letter <= NINE
                is_kept = is_digit if way == 2 else letter > SPACE
                if in_part and (letter == TAB if way == 1 else not is_kept or is_digit != after_digit):
                    filled, in_part = filled + 2, False
                if is_kept:
                    spelled[filled] = letter - ZERO + CAPITAL_A if way == 2 else letter
                    filled, in_part, after_digit = filled + 1, True, is_digit
            filled += 2 * in_part
        sizes[text], start = filled - first, start + length
    return spelled[:filled], sizes


@compiled
def _hashes(letters: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    hashes, filled, start = np.empty(len(letters), np.int64), 0, 0
    for length in lengths:
        for at in range(start, start + length - 2):
            hashes[filled], filled = mix(mix(mix(0, letters[at]), letters[at + 1]), letters[at + 2]), filled + 1
        start += length
    return hashes[:filled]


@compiled
def _with_occurrences(hashes: np.ndarray, numbers: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each gram's hash, mixed with the number of times that its text has had it so far."""
    found, seen, start = np.empty_like(hashes), np.zeros(len(hashes), np.int64), 0
    for size in counts:
        for at in range(start, start + size):
            seen[numbers[at]] += 1
            found[at] = mix(hashes[at], seen[numbers[at]])
        for at in range(start, start + size):
            seen[numbers[at]] = 0
        start += size
    return found
