"""The 3-grams, or the words, of many strings at once, as sparse rows of ones."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np

from qclust.compiled import compiled
from qclust.records.metric import tiles
from qclust.records.sparse import stacked
from qclust.text.hashing import code_points, factorize, mix
from qclust.text.vectors import Rows

CHUNK = 128  # strings that are read at a time, so that their hash table stays in the processor's cache


def gram_rows(texts: Sequence[str], *, repeats: bool = False) -> tuple[np.ndarray, Rows]:
    """The grams' hashes, and (texts, grams) ones where a text has a gram. There is at least one text, and each comes padded.

    With `repeats`, a gram's second occurrence in a text is a gram of its own, and so on.
    The product of two rows is then the sum, over grams, of the smaller count.
    """
    chunks = [_read(texts[tile], repeats) for tile in tiles(len(texts), CHUNK)]
    if len(chunks) == 1:
        return chunks[0]
    known = np.concatenate([hashes for hashes, _ in chunks])
    numbers, firsts = factorize(known)
    parts, numbers = [], numbers.astype(np.uint32)
    for hashes, rows in chunks:
        parts.append(Rows(rows.bounds, numbers.take(rows.columns), rows.values, len(firsts)))
        numbers = numbers[len(hashes) :]
    return known[firsts], stacked(parts)


def word_rows(texts: Sequence[str]) -> tuple[list[str], Rows]:
    """The different words, and (texts, words) ones where a text has a word. One space separates two words."""
    number: defaultdict[str, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(number.__getitem__, chain.from_iterable(map(str.split, texts))), np.int32)
    counts = np.array([text.count(" ") + bool(text) for text in texts], np.int64)
    return list(number), _as_sets(numbers, counts, len(number))


def _read(texts: Sequence[str], repeats: bool) -> tuple[np.ndarray, Rows]:
    """The hashes of a chunk's different grams, and its rows, whose columns are places among those hashes."""
    lengths = np.array([len(text) for text in texts], np.int64)
    hashes, counts = _hashes(code_points("".join(texts)), lengths), np.maximum(lengths - 2, 0)
    numbers, firsts = factorize(hashes)
    if repeats:
        hashes = _with_occurrences(hashes, numbers, counts)
        numbers, firsts = factorize(hashes)
    return hashes[firsts], _as_sets(numbers, counts, len(firsts))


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


@compiled
def _as_sets(numbers: np.ndarray, counts: np.ndarray, width: int) -> Rows:
    """Row i is the set of the next `counts[i]` numbers."""
    bounds, columns = np.zeros(len(counts) + 1, np.int64), np.empty(len(numbers), np.uint32)
    last_row, start, filled = np.full(width, -1), 0, 0
    for row, size in enumerate(counts):
        for at in range(start, start + size):
            if last_row[numbers[at]] != row:
                last_row[numbers[at]], columns[filled], filled = row, numbers[at], filled + 1
        bounds[row + 1], start = filled, start + size
    return Rows(bounds, columns[:filled], np.ones(filled, np.float32), width)
