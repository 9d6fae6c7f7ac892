"""The review file: doubtful pairs side by side, with a column for the user's yes or no.

A spreadsheet rewrites dates and numbers when it saves, so the rows that are shown are never read back. The column
`key` has a hash of each row and the names of the fields hashed, by which the rows are found again in any later file.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from qclust.errors import InputError
from qclust.fields import text_at
from qclust.files.table import Table
from qclust.records.folding import tokens
from qclust.tree import Tree

if TYPE_CHECKING:
    from qclust.records.stages import Doubt

ANSWERS = dict.fromkeys(["yes", "y", "true", "1"], True) | dict.fromkeys(["no", "n", "false", "0"], False)
SAME, SIMILAR = 0.999, 0.5  # the least similarity of two values that agree, and of two that are alike

Row = dict[str, Any]


class Key(msgspec.Struct, frozen=True):
    format: Literal[1]
    rows: tuple[str, str]
    fields: tuple[str, ...]


def review_rows(table: Table, tree: Tree, doubts: Sequence["Doubt"], kept: list[Row]) -> Iterator[list[Any]]:
    """The header, a row for each doubt, and then the rows that are kept from an earlier review."""
    group_of = {row: cluster.members[0] for cluster in tree.clusters for row in cluster.members}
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
        fields = tuple(tree.fields)
        key = Key(1, (_hash(table.rows[left], fields), _hash(table.rows[right], fields)), fields)
        row[f"{table.unit}s"] = f"{table.numbers[left]} and {table.numbers[right]}"
        rows.append(row | {"key": msgspec.json.encode(key).decode()})
    # With no question to ask, one row says so, since a file of only a header could not be read back.
    rows = rows + kept or [{"same": "", "note": "No pair is in doubt.", "key": ""}]
    header = list(dict.fromkeys(name for row in rows for name in row))
    yield header
    yield from ([row.get(name) for name in header] for row in rows)


def answered(review: Table) -> list[Row]:
    """The rows of a review that have an answer."""
    if not {"same", "key"} <= set(review.columns()):
        raise InputError("It lacks the columns [same] and [key], which --review writes.")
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
    latest = {_key(row): ANSWERS[text_at(row, "same").lower()] for row in answers}
    rows = {fields: {_hash(row, fields): row for row in table.rows} for fields in {key.fields for key in latest}}
    return [
        (rows[key.fields][key.rows[0]], rows[key.fields][key.rows[1]], same)
        for key, same in latest.items()
        if all(each in rows[key.fields] for each in key.rows)
    ]


def _key(row: Row) -> Key:
    key = msgspec.json.decode(text_at(row, "key"), type=Key)
    return Key(key.format, (min(key.rows), max(key.rows)), key.fields)


def _hash(row: Row, fields: tuple[str, ...]) -> str:
    """It outlasts a change of case, accents or punctuation."""
    return hashlib.sha256(json.dumps([tokens(text_at(row, path)) for path in fields]).encode()).hexdigest()[:16]
