"""CSV and its relatives, with whichever separator they use."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from qclust import InputError
from qclust.files.grids import Grid, find_header

SEPARATORS = "\t;|,"  # where two fit as well, the one that is rarer inside values
NO_SEPARATOR = "\x1f"
SAMPLE_CHARS = 64_000

csv.field_size_limit(2**31 - 1)

_DECLARED = re.compile(r'"?sep=(.)"?(?=[\r\n])', re.I)  # Excel's first line
_DECORATION = re.compile(r"[-+|: ]*---[-+|: ]*|\(\d+ rows?\)")  # of psql's tables
_NAME = re.compile(r"(?:[^\d\W]|[#@])[^,;\n]{0,40}|")


def read_cells(text: str) -> Grid:
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    separator = declared[1] if declared else _separator(text)
    try:
        return dict(_rows(text, separator, strict=True))
    except InputError:
        if separator not in "\t|":
            raise
        # Databases write these with no quoting, so a quotation mark is only a character.
        return dict(_rows(text, separator, quoting=csv.QUOTE_NONE))


def is_table(text: str) -> bool:
    """Whether a text with no telling name is a table with a header, and not lines that happen to hold commas."""
    if _DECLARED.match(text):
        return True
    separator = _separator(text)
    grid = dict(_rows(text[:SAMPLE_CHARS], separator))
    if len(grid) < 2:
        return False
    start = find_header(grid)
    names, widths = grid[start], [len(cells) for line, cells in grid.items() if line > start]
    in_prose = separator in ",;" and f"{separator} " in text.splitlines()[start - 1]
    regular = widths.count(len(names)) >= max(0.9 * (len(widths) - 1), 1)
    named = sum(bool(_NAME.fullmatch(name.strip())) for name in names) > len(names) / 2
    return len(names) > 1 and regular and named and not in_prose


def _separator(text: str) -> str:
    """The one that splits most of the first rows into the same number of cells."""

    def fit(separator: str) -> int:
        widths = [len(cells) for _, cells in _rows(text[:SAMPLE_CHARS], separator)]
        width, rows = max(Counter(widths).items(), key=lambda found: (found[0] > 1, found[1]), default=(1, 0))
        return rows if width > 1 and 3 * rows >= len(widths) else 0

    best = max(SEPARATORS, key=fit)
    if not fit(best):
        return ","
    # Under a one-cell header, "Smith, John" is a value with punctuation in it.
    first, _, rest = text[:SAMPLE_CHARS].lstrip().partition("\n")
    is_punctuation = best in ",;" and best not in first and rest.count(f"{best} ") > 0.9 * rest.count(best)
    return NO_SEPARATOR if is_punctuation else best


def _rows(text: str, separator: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, each with its first line."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, **dialect)
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip() and not (separator == "|" and _DECORATION.fullmatch("|".join(cells))):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'Line {line} has a stray or unclosed quotation mark. Put the value in quotes, and double any inside: "".'
        ) from None
