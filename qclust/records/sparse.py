"""Sparse rows and their products. SciPy has these too, but for a short list its checks take longer than the work."""

from collections.abc import Sequence

import numpy as np

from qclust.compiled import compiled
from qclust.text.vectors import Rows, transposed

DENSE_SHARE = 0.06  # a column that more of the rows fill is cheaper to multiply as a dense one


def stacked(parts: Sequence[Rows], width: int) -> Rows:
    """The rows of several matrices, one below the other."""
    bounds = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)]).cumsum()
    columns, values = np.concatenate([part.columns for part in parts]), np.concatenate([part.values for part in parts])
    return Rows(bounds, columns, values, width)


def merged(matrix: Rows, parts: int) -> tuple[Rows, np.ndarray]:
    """Every `parts` rows as one, and for each cell the part that it came from. A column may then recur in a row."""
    part_of_row = np.arange(len(matrix.bounds) - 1, dtype=np.int32) % parts
    return matrix._replace(bounds=matrix.bounds[::parts].copy()), part_of_row.repeat(np.diff(matrix.bounds))


def products(left: Rows, right: Rows) -> np.ndarray:
    """(left rows, right rows) dot products. The few columns that many rows fill go through BLAS."""
    is_full = np.bincount(right.columns, minlength=right.width) > DENSE_SHARE * len(right.bounds) + 1
    full = _dense(left, is_full)
    found = full @ (full if right is left else _dense(right, is_full)).T
    _add_products(found, left, transposed(right), is_full)
    return found


@compiled
def pair_products(matrix: Rows, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """(pairs,) the dot product of rows `left[i]` and `right[i]`. It is fastest when `left` is sorted."""
    found, spread = np.empty(len(left), np.float32), np.zeros(matrix.width, np.float32)
    for pair, row in enumerate(left):
        if pair == 0 or row != left[pair - 1]:
            for cell in cells(matrix, row):
                spread[matrix.columns[cell]] = matrix.values[cell]
        total = np.float32(0)
        for cell in cells(matrix, right[pair]):
            total += spread[matrix.columns[cell]] * matrix.values[cell]
        found[pair] = total
        if pair == len(left) - 1 or row != left[pair + 1]:
            for cell in cells(matrix, row):
                spread[matrix.columns[cell]] = 0
    return found


@compiled
def cells(matrix: Rows, row: int) -> range:
    # With unsigned numbers, Numba leaves out its check for an index that counts from the end.
    return range(np.uint64(matrix.bounds[row]), np.uint64(matrix.bounds[row + 1]))


def taken(matrix: Rows, rows: np.ndarray) -> Rows:
    """These rows of the matrix. Numba would compile again, in the middle of a search, for another layout of `rows`."""
    return _taken(matrix, np.ascontiguousarray(rows, np.int64))


@compiled
def _taken(matrix: Rows, rows: np.ndarray) -> Rows:
    bounds = np.zeros(len(rows) + 1, np.int64)
    for place, row in enumerate(rows):
        bounds[place + 1] = bounds[place] + len(cells(matrix, row))
    columns, values, count = np.empty(bounds[-1], np.uint32), np.empty(bounds[-1], np.float32), 0
    for row in rows:
        for cell in cells(matrix, row):
            columns[count], values[count], count = matrix.columns[cell], matrix.values[cell], count + 1
    return Rows(bounds, columns, values, matrix.width)


@compiled
def holders(matrix: Rows, shares: np.ndarray) -> np.ndarray:
    """(columns,) how many rows fill each column, when row i counts as `shares[i]`."""
    found = np.zeros(matrix.width)
    for row, share in enumerate(shares):
        for cell in cells(matrix, row):
            found[matrix.columns[cell]] += share
    return found


@compiled
def unit_rows(matrix: Rows, weights: np.ndarray) -> Rows:
    """The matrix with each column times its weight, and then each row scaled to length 1."""
    values = np.empty_like(matrix.values)
    for row in range(len(matrix.bounds) - 1):
        square = 0.0
        for cell in cells(matrix, row):
            values[cell] = matrix.values[cell] * weights[matrix.columns[cell]]
            square += values[cell] ** 2
        scale = np.float32(1 / np.sqrt(square))
        for cell in cells(matrix, row):
            values[cell] *= scale
    return Rows(matrix.bounds, matrix.columns, values, matrix.width)


@compiled
def _dense(matrix: Rows, is_kept: np.ndarray) -> np.ndarray:
    places = is_kept.cumsum() - 1
    dense = np.zeros((len(matrix.bounds) - 1, is_kept.sum()), np.float32)
    for row in range(len(dense)):
        for cell in cells(matrix, row):
            if is_kept[matrix.columns[cell]]:
                dense[row, places[matrix.columns[cell]]] = matrix.values[cell]
    return dense


@compiled
def _add_products(found: np.ndarray, left: Rows, postings: Rows, is_done: np.ndarray) -> None:
    for row in range(len(found)):
        for cell in cells(left, row):
            if not is_done[left.columns[cell]]:
                for posting in cells(postings, left.columns[cell]):
                    found[row, postings.columns[posting]] += left.values[cell] * postings.values[posting]


@compiled
def as_sets(numbers: np.ndarray, counts: np.ndarray, width: int) -> Rows:
    """Row i is the set of the next `counts[i]` numbers."""
    bounds, columns = np.zeros(len(counts) + 1, np.int64), np.empty(len(numbers), np.uint32)
    last_row, start, filled = np.full(width, -1), 0, 0
    for row, size in enumerate(counts):
        for at in range(start, start + size):
            if last_row[numbers[at]] != row:
                last_row[numbers[at]], columns[filled], filled = row, numbers[at], filled + 1
        bounds[row + 1], start = filled, start + size
    return Rows(bounds, columns[:filled], np.ones(filled, np.float32), width)
