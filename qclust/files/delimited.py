"""CSV and its relatives, with whichever separator they use."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from qclust.errors import InputError
from qclust.files.grids import Header, to_rows, to_table
from qclust.files.header import find_start
from qclust.files.table import Table

Lines = list[tuple[int, list[str]]]  # each row's cells, after the number of its first line

SEPARATORS = "\t;|,"  # where two fit as well, the one that is rarer inside values
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "none": ""}  # for those that are hard to type
SAMPLE_CHARS = 256_000

csv.field_size_limit(2**31 - 1)

_UNUSED = "\ud800"  # the csv module needs a separator even for one column, and decoded text never holds this one
_DECLARED = re.compile(r'"?sep=(.)"?(?=[\r\n])', re.I)  # Excel's first line
_DECORATION = re.compile(r"[-+|: ]*---[-+|: ]*|\(\d+ rows?\)")  # of psql's tables
_SPACED_QUOTE = re.compile(r' +"')


def read_delimited(text: str, separator: str | None, header: Header) -> Table:
    """The `separator` is one character or one of `SEPARATOR_NAMES`. It is told from the text unless it's given."""
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    if separator is None:
        separator = declared[1] if declared else _separator(text)
    separator = SEPARATOR_NAMES.get(separator, separator)
    if len(separator) > 1 or separator in ('"', "\r", "\n"):
        raise InputError(f"The separator can't be [{separator}]. Give one character, tab, or none for one column.")
    lines = _parsed(text, separator)
    table = to_table(to_rows(lines), header)
    if table.layout.header_row:
        _check_widths(lines, table.layout.header_row)
    return table.noting(separator=separator or None)


def is_table(text: str) -> bool:
    """Whether a text with no telling name is a table with a header, and not lines that happen to hold commas."""
    if _DECLARED.match(text):
        return True
    separator = _separator(text)
    return bool(separator) and _is_tidy(_sample(text, separator), separator)


def _separator(text: str) -> str:
    """The one that splits the most rows into the same number of cells, or "" for a file of one column."""

    def fit(separator: str) -> tuple[int, int]:
        lines = _sample(text, separator)
        widths = Counter(len(cells) for _, cells in lines if len(cells) > 1)
        if not widths or not _makes_columns(lines, separator):
            return 0, 0
        # The wrong separator cuts through quoted cells, and so leaves their quotation marks behind.
        return max(widths.values()), -sum(cell.count('"') for _, cells in lines for cell in cells)

    fits = {separator: fit(separator) for separator in SEPARATORS}
    best = max(SEPARATORS, key=fits.__getitem__)
    return best if fits[best][0] else ""


def _makes_columns(lines: Lines, separator: str) -> bool:
    """Whether the separator that gave these cells divides columns, and isn't just punctuation in a lone column."""
    if not (rows := to_rows(lines)):
        return False
    start, by_number = find_start(rows), dict(lines)
    table = [by_number[row.number] for row in rows[start.index :]]
    if start.is_sure and _is_split(table[0], separator):
        return True
    first = next((row for row in rows if not row.is_comment() and not row.blanks_below), rows[0])
    if len(by_number[first.number]) == 1:
        # The first line is a title, or a lone column's header. CSV writers leave semicolons and bars unquoted in one.
        return separator in ",\t" and _is_tidy(lines, separator)
    return any(width > 1 and 2 * count >= len(table) for width, count in Counter(map(len, table)).items())


def _is_tidy(lines: Lines, separator: str) -> bool:
    """Whether there is a header of several cells, and nearly every row has as many."""
    if len(rows := to_rows(lines)) < 2:
        return False
    start, by_number = find_start(rows), dict(lines)
    names, *others = (by_number[row.number] for row in rows[start.index :])
    is_regular = sum(len(cells) == len(names) for cells in others) >= max(0.9 * (len(others) - 1), 1)
    return start.is_header and _is_split(names, separator) and is_regular


def _is_split(cells: list[str], separator: str) -> bool:
    """Whether a row has several cells. A comma or semicolon with a space after it is more likely punctuation."""
    return len(cells) > 1 and not (separator in ",;" and any(cell.startswith(" ") for cell in cells[1:]))


def _sample(text: str, separator: str) -> Lines:
    return list(_lines(text[:SAMPLE_CHARS], separator))


def _parsed(text: str, separator: str) -> Lines:
    """The cells with their spaces, unless spaces stand before quoted cells, as in `a, "b, c"`."""
    with suppress(InputError):
        lines = list(_lines(text, separator, strict=True))
        if not any(_SPACED_QUOTE.match(cell) for _, cells in lines for cell in cells[1:]):
            return lines
    try:
        return list(_lines(text, separator, strict=True, skipinitialspace=True))
    except InputError:
        if separator in (",", ";"):
            raise
    # Lists and databases' dumps are written with no quoting, so there a quotation mark is only a character.
    return list(_lines(text, separator, quoting=csv.QUOTE_NONE))


def _lines(text: str, separator: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator or _UNUSED, **dialect)
    line = 1
    try:
        for cells in reader:
            if not (separator == "|" and _DECORATION.fullmatch("|".join(cells))):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'Line {line} has a stray or unclosed quotation mark. Put the value in quotes, and double any inside: "".'
        ) from None


def _check_widths(lines: Lines, header_row: int) -> None:
    """A row with more values than the header has an unquoted separator, which puts values in the wrong columns."""
    width = next(len(cells) for number, cells in lines if number == header_row)
    for number, cells in lines:
        if number > header_row and "".join(cells[width:]).strip():
            raise InputError(
                f"Line {number} has {len(cells)} values, but the header on line {header_row} has {width}. Put quotes "
                "around values that hold the separator, name every column, or use --separator or --header-row."
            )
