"""Documents with the same content are one point, and points are numbered by their content.

So copies count once and stay together, and the order of the documents can't change the result.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

Content = TypeVar("Content", bound=Hashable)


class Points(NamedTuple):
    of_row: np.ndarray  # (documents,) each one's point, or -1 where there is nothing to compare
    copies: np.ndarray  # (points,) how many documents each stands for

    def rows(self) -> list[list[int]]:
        """Each point's documents."""
        rows: list[list[int]] = [[] for _ in range(len(self.copies) + 1)]  # the last is for point -1
        for row, point in enumerate(self.of_row.tolist()):
            rows[point].append(row)
        return rows[:-1]

    def first_rows(self) -> np.ndarray:
        points, rows = np.unique(self.of_row, return_index=True)
        return rows[points >= 0]


def distinct(contents: Sequence[Content | None], key: Callable[..., Any] | None = None) -> tuple[list[Content], Points]:
    """The different contents, sorted by `key`, and the points that they make. None means nothing to compare."""
    found: set[Any] = set(contents) - {None}
    ordered = sorted(found, key=key)
    number = {None: -1} | {content: point for point, content in enumerate(ordered)}
    of_row = np.fromiter(map(number.__getitem__, contents), np.intp, len(contents))
    return ordered, Points(of_row, np.bincount(of_row + 1, minlength=1)[1:])
