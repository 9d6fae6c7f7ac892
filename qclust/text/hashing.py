"""Words and phrases as 64-bit hashes, which compiled loops can compare and count without making strings."""

from collections.abc import Iterable

import numpy as np

from qclust.compiled import compiled

_MULTIPLIER = 0x2545F4914F6CDD1D  # any large odd number whose bits look random would do


@compiled
def mix(digest: int, value: int) -> int:
    """The hash of a sequence, given its hash so far and its next value. The empty sequence has 0."""
    product = (digest ^ value) * _MULTIPLIER
    return product ^ (product >> 29)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def hash_words(words: Iterable[str]) -> np.ndarray:
    """The hash of each word, which is the same in every process. No word may hold a space."""
    return _hash_words(code_points(" ".join([*words, ""])))


@compiled
def _hash_words(codes: np.ndarray) -> np.ndarray:
    hashes, count = np.zeros(len(codes), np.int64), 0
    for code in codes:
        if code == ord(" "):
            count += 1
        else:
            hashes[count] = mix(hashes[count], code)
    return hashes[:count]


@compiled
def factorize(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct hashes as they appear. Returns each item's number, and each number's first item."""
    size = 16
    while size < 2 * len(hashes):
        size *= 2
    table = np.full(size, -1, np.int32)  # a hash table of numbers, with linear probing
    numbers, firsts, count = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32), 0
    for item, value in enumerate(hashes):
        slot = value & (size - 1)
        while table[slot] >= 0 and hashes[firsts[table[slot]]] != value:
            slot = (slot + 1) & (size - 1)
        if table[slot] < 0:
            table[slot], firsts[count] = count, item
            count += 1
        numbers[item] = table[slot]
    return numbers, firsts[:count]


def places_in(known: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """Where each hash is among the distinct `known` ones. One that isn't there gets the place after the last."""
    return np.minimum(factorize(np.concatenate([known, hashes]))[0][len(known) :], len(known))


def among(hashes: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Whether each hash is one of the `known` ones, which must be distinct."""
    return places_in(known, hashes) < len(known)
