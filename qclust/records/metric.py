"""What every record metric supplies."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from qclust.fields import Columns, names_first, without_bookkeeping
from qclust.hierarchy.points import distinct
from qclust.options import Options

TILE = 2_048  # points compared at a time, each way


class Pairs(NamedTuple):
    """Pairs of points, with the lower number on the left."""

    left: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, ones: np.ndarray, others: np.ndarray) -> "Pairs":
        """Sorted, with each pair once, whichever way round it is given, and no point with itself."""
        count = max(ones.max(initial=0), others.max(initial=0)) + 1
        codes = np.sort((np.minimum(ones, others) * count + np.maximum(ones, others))[ones != others])
        return cls(*np.divmod(codes[np.diff(codes, prepend=0) > 0], count))

    def take(self, which: np.ndarray | slice) -> "Pairs":
        return Pairs(self.left[which].copy(), self.right[which].copy())


class Metric(ABC):
    """Distances between the distinct records of one list, computed a block at a time."""

    threshold = 0.0  # the largest distance between duplicates, unless the option says otherwise

    def __init__(self, columns: Columns, count: int, options: Options) -> None:
        self.options = options
        self.columns = columns if options.fields else self.choose(columns)
        self.fields = list(self.columns) if options.fields else names_first(self.columns)
        self.boosts = list((options.boosts() or dict.fromkeys(self.columns, 1.0)).values())
        read = [self.read(path, values) for path, values in self.columns.items()]
        records = [record if any(record) else None for record in zip(*read, strict=True)]
        self.records, self.points = distinct(records or [None] * count)
        if self.records:
            self.prepare()

    def choose(self, columns: Columns) -> Columns:
        """The columns to compare when no fields are given."""
        return without_bookkeeping(columns)

    @abstractmethod
    def read(self, path: str, values: list[str]) -> Sequence[Any]:
        """A column as it is compared. A record of nothing but empty values takes no part."""

    @abstractmethod
    def prepare(self) -> None:
        """Work out what `between` needs from `records`, of which there is at least one."""

    @abstractmethod
    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(rows, columns) distances between points. That of a point to itself may be anything."""

    def neighbours(self, points: np.ndarray) -> tuple[Pairs, np.ndarray] | None:
        """Close pairs, as positions in `points`, and their distances. None if all pairs must be compared."""
        return None

    def likeness(self, distances: np.ndarray) -> np.ndarray:
        """Distances as similarities from 0 to 1."""
        return 1 - distances


def tiles(count: int, size: int = TILE) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))
