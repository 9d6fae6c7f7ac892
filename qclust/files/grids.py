"""From the cells of a sheet or a CSV file to named rows."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from statistics import median_low

from qclust import InputError
from qclust.files.table import Table, unused

Grid = dict[int, list[str]]  # the rows that hold something, by their number in the file

MAX_COLUMNS = 2_000
MAX_TITLE_ROWS = 20

_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.I)
_AMOUNT = re.compile(r"-?[\d.,]+")
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)-?\d+(?:[.,]\d+)?")  # a year can name a column


def to_table(grid: Grid, header: bool | None, unit: str = "line") -> Table:
    """`header` says whether a row names the columns; None expects one, but refuses a row that looks like data."""
    if not grid:
        return Table([], [])
    if max(map(_width, grid.values())) > MAX_COLUMNS:
        raise InputError(f"The file has more than {MAX_COLUMNS:,} columns. Keep those that describe the records.")
    start = 0 if header is False else find_header(grid)
    titles = grid.get(start, [])
    if header is None and (numbers := [title for title in titles if _NUMBER.fullmatch(title.strip())]):
        raise InputError(
            f"{unit.capitalize()} {start} should name the columns, but holds the number [{numbers[0]}]. "
            "Add a header row, or pass --no-header; pass --header if it is one."
        )
    body = {number: cells for number, cells in grid.items() if number > start and cells != titles}
    for number, cells in body.items():
        if titles and _width(cells) > len(titles):
            raise InputError(
                f"{unit.capitalize()} {number} has {_width(cells)} values, but the header on {unit} {start} has "
                f"{len(titles)}. Put quotes around values that hold the separator, or name every column."
            )
    columns: dict[str, tuple[str, ...]] = {}
    values = zip_longest(*body.values(), fillvalue="")
    for position, (title, column) in enumerate(zip_longest(titles, values), 1):
        name = " ".join((title or "").split())
        if name or any(map(str.strip, column or ())):
            columns[unused(name or f"column {position}", columns)] = column or ("",) * len(body)
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    skipped = min(grid) < start
    notes = [f"The header is on {unit} {start}; what stands above it was left out."] if skipped else []
    for number, kind in _odd_rows(body, columns.values()):
        notes.append(f"{unit.capitalize()} {number} looks like {kind}, and was read as a record. Remove it if so.")
    return Table(rows, list(body), unit, notes=notes)


def find_header(grid: Grid) -> int:
    """The number of the first row that is about as full as those below it. A title or a note has a cell or two."""
    filled = {number: sum(bool(cell.strip()) for cell in cells) for number, cells in islice(grid.items(), 200)}
    usual = median_low(sorted(filled.values())[len(filled) // 2 :])
    enough = min(usual, max(2, usual // 2 + 1))
    return next((number for number in islice(filled, MAX_TITLE_ROWS) if filled[number] >= enough), min(grid))


def _odd_rows(body: Grid, columns: Iterable[tuple[str, ...]]) -> Iterator[tuple[int, str]]:
    """A first or last row that may be no record. It is kept, since no row is dropped on a guess."""
    if len(body) < 3:
        return
    worded = (column for column in columns if any(map(str.isalpha, column[0])))
    if any(all(map(_AMOUNT.fullmatch, column[1:])) for column in worded):
        yield min(body), "units or a second header"
    if _TOTAL.fullmatch(next(filter(None, map(str.strip, body[max(body)])))):
        yield max(body), "a total"


def _width(cells: list[str]) -> int:
    """Without the empty cells at the end."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell.strip()), 0)
