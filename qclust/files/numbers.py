"""Telling a column of quantities from a column of codes, in a format that has only text."""

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any

# 007 is a code, and so is a number too long for a double.
_INTEGER = re.compile(r"0|-?[1-9]\d{0,14}", re.A)
_DECIMAL = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", re.A)


def with_numbers(rows: Sequence[Mapping[str, str]]) -> tuple[list[dict[str, Any]], list[str]]:
    """Rows of text as documents, and a note on each column that is in doubt.

    Values lose the spaces around them, blank ones are left out, and a column of numbers is numeric. A number with a
    point is a `Decimal`, which keeps the digits as they were written.
    """
    types: dict[str, Callable[[str], Any]] = {}
    notes = []
    for name in rows[0] if rows else ():
        values = {row[name].strip() for row in rows} - {""}
        if all(map(_INTEGER.fullmatch, values)):
            types[name] = int
        elif not all(map(_DECIMAL.fullmatch, values)):
            types[name] = str
        elif code := _with_telling_zero(values):
            types[name] = str
            notes.append(
                f"Kept [{name}] as text, since {code} may not mean {float(code)}. If it holds amounts, "
                "give them the same number of decimals, or map the field as a number first."
            )
        else:
            types[name] = _decimal
    docs = [{name: types[name](value) for name, cell in row.items() if (value := cell.strip())} for row in rows]
    return docs, notes


def _with_telling_zero(values: set[str]) -> str | None:
    """A value whose last zero is more than padding.

    Prices are padded to one width, as in 1.10 and 2.55. Versions are not, so beside 1.9 the zero of 1.10 has a meaning.
    """
    decimals = {value: len(value.partition(".")[2]) for value in values if "." in value}
    fewest = min(decimals.values(), default=0)
    return min((value for value, count in decimals.items() if count > fewest and value.endswith("0")), default=None)


def _decimal(value: str) -> Decimal:
    """Always with a point, or a first value such as 5 would make the engine map the field as whole numbers."""
    return Decimal(value if "." in value else f"{value}.0")
