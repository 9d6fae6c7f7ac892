"""The metrics for tables of measurements and of categories (Daniels, section 4.2)."""

import re
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from qclust.errors import InputError
from qclust.fields import Columns
from qclust.hierarchy.points import distinct
from qclust.records.folding import mask_digits
from qclust.records.metric import Metric

LARGEST = 1e100  # sums of its squares are still finite

_MISSING = frozenset(["", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none"])
_WITH_POINT = re.compile(r"[-+]?(?:\d+|[1-9]\d{0,2}(?:,\d{3})+|(?=\.\d))(?:\.\d*)?(?:e[-+]?\d+)?", re.I)
_WITH_COMMA = re.compile(r"[-+]?(?:\d+|[1-9]\d{0,2}(?:[. \xa0\u202f]\d{3})+)(?:,\d+)?(?:e[-+]?\d+)?", re.I)


class Euclidean(Metric):
    """In the columns' own units. A missing value counts as its column's mean over the distinct records."""

    def choose(self, columns: Columns) -> Columns:
        return super().choose({path: values for path, values in columns.items() if _is_numeric(values)})

    def read(self, path: str, values: list[str]) -> list[Any]:
        # As 1-tuples, numbers sort beside the empty tuple of a missing one.
        return [() if number is None else (number,) for number in _numbers(path, values)]

    def prepare(self) -> None:
        table = np.array([[value[0] if value else np.nan for value in record] for record in self.records])
        means = np.nansum(table, axis=0) / np.maximum(np.count_nonzero(~np.isnan(table), axis=0), 1)
        self.table = np.where(np.isnan(table), means, table) * self.boosts
        # Units are the user's, so the default is the table's own radius.
        self.threshold = float(np.sqrt(self.table.var(axis=0).sum()))

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return cdist(self.table[rows], self.table[columns])

    def likeness(self, distances: np.ndarray) -> np.ndarray:
        return 1 / (1 + distances / (self.threshold or 1))


class Hamming(Metric):
    """The number of fields that differ. Missing is a value like any other."""

    def read(self, path: str, values: list[str]) -> list[str]:
        return list(map(mask_digits, values)) if self.options.mask_digits else values

    def prepare(self) -> None:
        self.threshold = sum(self.boosts) / 3
        self.codes = [distinct(values)[1].of_row.astype(np.int32) for values in zip(*self.records, strict=True)]

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        distances = np.zeros((len(rows), len(columns)))
        for codes, boost in zip(self.codes, self.boosts, strict=True):
            distances += boost * (codes[rows, None] != codes[columns])
        return distances

    def likeness(self, distances: np.ndarray) -> np.ndarray:
        return 1 - distances / sum(self.boosts)


def _is_numeric(values: list[str]) -> bool:
    """Nearly all numbers is enough: a stray word among them should be reported, and not hide the column."""
    present = [value for value in values if value.lower() not in _MISSING]
    return any(sum(map(bool, map(way.fullmatch, present))) > 0.9 * len(present) for way in (_WITH_POINT, _WITH_COMMA))


def _spelling(values: list[str]) -> list[re.Pattern[str]]:
    """The ways of writing numbers that fit a whole column."""
    present = [value for value in set(values) if value.lower() not in _MISSING]
    return [way for way in (_WITH_POINT, _WITH_COMMA) if all(map(way.fullmatch, present))]


def _numbers(path: str, values: list[str]) -> list[float | None]:
    ways = _spelling(values)
    if not ways:
        odd = min(value for value in values if value.lower() not in _MISSING and not _WITH_POINT.fullmatch(value))
        raise InputError(f"Metric [euclidean] needs numbers, but [{path}] holds [{odd[:80]}]. Mend it or leave it out.")
    if len(ways) > 1 and (odd := min((value for value in values if "," in value), default="")):
        raise InputError(f"[{odd}] in [{path}] may have a decimal or a thousands comma. Write it without the comma.")
    plain = str.maketrans({",": ""} if ways[0] is _WITH_POINT else {",": "."} | dict.fromkeys(". \xa0\u202f", ""))
    return [
        None if value.lower() in _MISSING else max(-LARGEST, min(float(value.translate(plain)), LARGEST))
        for value in values
    ]
