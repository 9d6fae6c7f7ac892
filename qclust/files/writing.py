"""Rows as a CSV file or a workbook that is safe to open in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from qclust.errors import InputError

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARS = 1_048_576, 16_384, 32_767  # Excel's limits

_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]")
# These start like a formula, but give a spreadsheet nothing to work out.
_INERT = re.compile(
    r"""\s*(?:
        [-+]+                                       # a dash for "none"
      | [-+][$€£]?[\d.,]+(?:e[-+]?\d+)?%?           # a number
      | [-+](?=.*[\d)]\ +[\d(])[\d\ ().,/-]+        # digits in groups with no operator between, as in a phone number
    )\s*""",
    re.I | re.X,
)
# What XML can't hold, and text that a spreadsheet would take for the escape of such a character.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Number(int):
    """A number that qclust adds to an export. In a workbook it is a number, where the user's own cells stay text."""


def to_csv(rows: Iterable[Sequence[Any]], separator: str = ",") -> str:
    """Encode it as "utf-8-sig" for a file, since Excel takes UTF-8 only with the mark.

    A cell that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    # A spreadsheet splits a .csv file at its own locale's comma or semicolon, whatever the file's separator is, and
    # then misses the quotes too. So a formula may also start inside a cell.
    breaks = {",": ";", ";": ","}.get(separator, ",;\r\n")
    inner = re.compile(f"(?<=[{breaks}])[-=+@][^{breaks}]*")

    def cell(value: Any) -> str:
        return inner.sub(lambda found: _defused(found[0]), _defused(as_text(value)))

    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(cell, row) for row in rows)
    return text.getvalue()


def to_xlsx(rows: Iterable[Sequence[Any]]) -> bytes:
    """Every cell but a `Number` is text, so nothing is run, and no code becomes a number or a date."""
    from openpyxl import Workbook  # only a workbook waits for its library

    book, data = Workbook(), io.BytesIO()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "Clusters", "A2"
    for number, row in enumerate(rows, 1):
        for position, value in enumerate(row, 1):
            if not (text := as_text(value)):
                continue
            text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text.encode(errors="replace").decode())
            if number > SHEET_ROWS or position > SHEET_COLUMNS or len(text) > CELL_CHARS:
                raise InputError(
                    f"Row {number:,} doesn't fit in a workbook, which holds {SHEET_ROWS:,} rows of {SHEET_COLUMNS:,} "
                    f"cells of {CELL_CHARS:,} characters. Export CSV instead."
                )
            if isinstance(value, Number):
                sheet.cell(number, position, int(value))
            else:
                cell = sheet.cell(number, position, text)
                cell.data_type, cell.number_format = "s", "@"
    book.save(data)
    return data.getvalue()


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _defused(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _INERT.fullmatch(text) else text
