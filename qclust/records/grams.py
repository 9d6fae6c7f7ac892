"""The 3-grams of many strings at once, and the products of their rows."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csc_array, csr_array

# A gram held by more than this share of the strings is cheaper to multiply as a dense column.
DENSE_SHARE = 0.03
MAX_DENSE_CELLS = 16_000_000


def gram_matrix(texts: Sequence[str], *, repeats: bool = False) -> csc_array:
    """(texts, grams) ones, where a text has a gram. The texts come padded.

    With `repeats`, a gram's second occurrence in a text is a gram of its own, and so on.
    The product of two rows is then the sum over grams of the smaller count.
    """
    n = len(texts)
    points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    rank = np.cumsum(np.bincount(points, minlength=1) > 0)
    letters, base = rank[points], int(rank[-1]) + 1
    rows = np.repeat(np.arange(n), np.fromiter(map(len, texts), np.intp, n))
    inside = rows[:-2] == rows[2:]
    grams, rows = ((letters[:-2] * base + letters[1:-1]) * base + letters[2:])[inside], rows[2:][inside]
    if base**3 * n >= 2**63:
        grams = np.unique(grams, return_inverse=True)[1]
    cells = np.sort(grams * n + rows)
    first = _starts_run(cells)
    grams, rows = np.divmod(cells if repeats else cells[first], max(n, 1))
    if repeats:
        position = np.arange(len(cells))
        occurrence = position - np.maximum.accumulate(position * first)
        grams = np.cumsum(_starts_run(grams)) * (occurrence.max(initial=0) + 1) + occurrence
        grams, rows = np.divmod(np.sort(grams * n + rows), max(n, 1))
    starts = np.append(np.flatnonzero(_starts_run(grams)), len(grams)).astype(np.int32)
    return csc_array((np.ones(len(rows), np.float32), rows.astype(np.int32), starts), (n, len(starts) - 1))


class Products:
    """Dot products between the rows of a sparse matrix: its few full columns go through BLAS, the rest stay sparse."""

    def __init__(self, matrix: csc_array) -> None:
        n = matrix.shape[0]
        held = np.diff(matrix.indptr)
        fullest = np.argsort(-held, kind="stable")
        dense = min(np.count_nonzero(held > max(DENSE_SHARE * n, 1)), MAX_DENSE_CELLS // max(n, 1))
        self.dense: np.ndarray = matrix[:, fullest[:dense]].toarray(order="C")
        self.sparse: csr_array = matrix[:, fullest[dense : np.count_nonzero(held > 1)]].tocsr()

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(rows, columns) products. That of a row with itself lacks the columns that it alone holds."""
        left = self.dense[rows]
        products = left @ (left if columns is rows else self.dense[columns]).T
        products += (self.sparse[rows] @ self.sparse[columns].T).toarray()
        return products


def _starts_run(ordered: np.ndarray) -> np.ndarray:
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts
