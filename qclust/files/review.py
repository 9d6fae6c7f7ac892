"""The review file: doubtful pairs side by side, with a column for the user's yes or no.

A spreadsheet rewrites dates and numbers when it saves, so the rows that are shown are never read back. The column
`key` has hashes of the two rows, by which they are found again in any later file.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from qclust.errors import InputError
from qclust.fields import text_at
from qclust.files.table import Table
from qclust.records.folding import tokens

if TYPE_CHECKING:
    from qclust.records.stages import Review

ANSWERS = dict.fromkeys(["yes", "y", "true", "1"], True) | dict.fromkeys(["no", "n", "false", "0"], False)
SAME, SIMILAR = 0.999, 0.5  # the least similarity of two values that agree, and of two that are alike

Row = dict[str, Any]


class Mark(msgspec.Struct, frozen=True, array_like=True):
    """A hash of some of a row's fields. It outlasts a change of case, accents or punctuation."""

    digest: str
    fields: tuple[str, ...]


class Key(msgspec.Struct, frozen=True):
    """Each row is marked by all the fields compared, and then by the steady ones, in case another one changes."""

    format: Literal[1]
    left: tuple[Mark, ...]
    right: tuple[Mark, ...]


def review_rows(table: Table, review: "Review", kept: list[Row]) -> Iterator[list[Any]]:
    """The header, a row for each doubt, and then the rows that are kept from an earlier review."""
    tree, doubts, steady_fields = review
    group_of = {row: cluster.members[0] for cluster in tree.clusters for row in cluster.members}
    alike = _rows_by_mark(table, tuple(steady_fields))

    def marks(number: int) -> tuple[Mark, ...]:
        whole, steady = (_mark(table.rows[number], tuple(fields)) for fields in (tree.fields, steady_fields))
        return (whole, steady) if len(alike[steady]) == 1 and len(steady_fields) < len(tree.fields) else (whole,)

    rows = []
    for left, right, probability, similarity in doubts:
        row: Row = {
            "same": "",
            "grouped": "yes" if group_of.get(left, left) == group_of.get(right, right) else "no",
            "probability": f"{probability:.2f}",
        }
        row |= {
            f"{path} [{side}]": text_at(table.rows[number], path)
            for path in tree.fields
            for side, number in ((1, left), (2, right))
        }
        for heading, low, high in (("agree", SAME, 2), ("alike", SIMILAR, SAME), ("differ", -1, SIMILAR)):
            row[heading] = ", ".join(path for path, value in similarity.items() if low <= value < high)
        row[f"{table.unit}s"] = f"{table.numbers[left]} and {table.numbers[right]}"
        rows.append(row | {"key": msgspec.json.encode(Key(1, marks(left), marks(right))).decode()})
    # With no question to ask, one row says so, since a file of only a header could not be read back.
    rows = rows + kept or [{"same": "", "note": "No pair is in doubt.", "key": ""}]
    header = list(dict.fromkeys(name for row in rows for name in row))
    yield header
    yield from ([row.get(name) for name in header] for row in rows)


def answered(review: Table) -> list[Row]:
    """The rows of a review that have an answer."""
    if not {"same", "key"} <= set(review.columns()):
        raise InputError("It lacks the columns [same] and [key]. Give the review that qclust wrote.")
    found = []
    for row, number in zip(review.rows, review.numbers, strict=True):
        if answer := text_at(row, "same"):
            if answer.lower() not in ANSWERS:
                raise InputError(f"The answer in {review.unit} {number} is [{answer[:80]}]. Put yes, no or nothing.")
            try:
                _key(row)
            except msgspec.DecodeError:
                raise InputError(f"The [key] in {review.unit} {number} has been changed. Restore it.") from None
            found.append(row)
    return found


def read_decisions(answers: list[Row], table: Table) -> list[tuple[Row, Row, bool]]:
    """The answers whose rows the table has, as decisions. Of two answers on one pair, the later counts."""
    rows_by_mark = cache(partial(_rows_by_mark, table))

    def find(marks: tuple[Mark, ...]) -> int | None:
        """A row that is as it was, or else the only one that is so in the steady fields."""
        for place, mark in enumerate(marks):
            rows = rows_by_mark(mark.fields)[mark]
            if len(rows) == 1 or (rows and place == 0):
                return rows[0]
        return None

    latest = {}
    for answer in answers:
        key = _key(answer)
        left, right = find(key.left), find(key.right)
        if left is not None and right is not None and left != right:
            latest[min(left, right), max(left, right)] = ANSWERS[text_at(answer, "same").lower()]
    return [(table.rows[left], table.rows[right], same) for (left, right), same in latest.items()]


def _key(answer: Row) -> Key:
    return msgspec.json.decode(text_at(answer, "key"), type=Key)


def _rows_by_mark(table: Table, fields: tuple[str, ...]) -> defaultdict[Mark, list[int]]:
    found = defaultdict(list)
    for number, row in enumerate(table.rows):
        found[_mark(row, fields)].append(number)
    return found


def _mark(row: Row, fields: tuple[str, ...]) -> Mark:
    words = json.dumps([tokens(text_at(row, path)) for path in fields])
    return Mark(hashlib.sha256(words.encode()).hexdigest()[:16], fields)
