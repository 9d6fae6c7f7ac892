"""The 3-grams of many strings at once, and the products of their rows."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

ROW_BITS = 10  # strings are read 1,024 at a time, which bounds the working memory
DENSE_SHARE = 0.06  # a gram that more of the strings hold is cheaper to multiply as a dense column

# Odd multipliers that hash a gram's three letters, and its occurrence, to the 54 bits above the row.
_FIRST, _SECOND, _THIRD, _OCCURRENCE = (
    np.array([0x2545F4914F6CDD, 0x3C6EF372FE94F9, 0x1B873593CC9E2D, 0x27D4EB2F165667], np.uint64) << ROW_BITS
)


def gram_matrix(texts: Sequence[str], *, repeats: bool = False) -> csr_array:
    """(texts, grams) ones, where a text has a gram. There is at least one text, and each comes padded.

    With `repeats`, a gram's second occurrence in a text is a gram of its own, and so on.
    The product of two rows is then the sum, over grams, of the smaller count.
    """
    size = 1 << ROW_BITS
    chunks = [_read(texts[start : start + size], repeats) for start in range(0, len(texts), size)]
    known = np.unique(np.concatenate([grams for grams, _ in chunks]))
    renumbered = [
        csr_array(
            (rows.data, np.searchsorted(known, grams).astype(np.int32)[rows.indices], rows.indptr),
            (rows.shape[0], len(known)),
        )
        for grams, rows in chunks
    ]
    return vstack(renumbered, format="csr")


class Products:
    """Dot products between the rows of a sparse matrix. Its few full columns go through BLAS."""

    def __init__(self, matrix: csr_array) -> None:
        held = np.bincount(matrix.indices, minlength=matrix.shape[1])
        full = held > max(DENSE_SHARE * matrix.shape[0], 1)
        self.full = matrix[:, np.flatnonzero(full)]
        self.rare = matrix[:, np.flatnonzero(~full & (held > 1))]

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(rows, columns) products. A row's product with itself is too low, since grams unique to it are dropped."""
        left = self.full[rows].toarray()
        products = left @ (left if columns is rows else self.full[columns].toarray()).T
        products += (self.rare[rows] @ self.rare[columns].T).toarray()
        return products


def _read(texts: Sequence[str], repeats: bool) -> tuple[np.ndarray, csr_array]:
    """The sorted hashes of the grams of a chunk, and its matrix. One sort of (gram, row) keys does the counting."""
    letters = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    rows = np.repeat(np.arange(len(texts), dtype=np.uint16), [len(text) for text in texts])
    keys = letters[:-2] * _FIRST + letters[1:-1] * _SECOND + letters[2:] * _THIRD + rows[2:]
    keys = np.sort(keys[rows[:-2] == rows[2:]])
    if repeats:
        position = np.arange(len(keys), dtype=np.uint64)
        keys = np.sort(keys + (position - np.maximum.accumulate(position * _starts_run(keys))) * _OCCURRENCE)
    else:
        keys = keys[_starts_run(keys)]
    grams, holders = keys >> ROW_BITS, (keys & ((1 << ROW_BITS) - 1)).astype(np.int32)
    starts = np.flatnonzero(_starts_run(grams))
    edges = np.append(starts, len(keys)).astype(np.int32)
    return grams[starts], csc_array((np.ones(len(keys), np.float32), holders, edges), (len(texts), len(starts))).tocsr()


def _starts_run(ordered: np.ndarray) -> np.ndarray:
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts
