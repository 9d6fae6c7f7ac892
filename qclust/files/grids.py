"""From the cells of a sheet or a CSV file to named rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from qclust.errors import InputError
from qclust.files.header import Row, Start, find_start
from qclust.files.table import Layout, Table, unused

Header = bool | int | None  # whether a row names the columns, or that row's number; None leaves it to `find_start`

MAX_COLUMNS = 2_000

_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.I)
_AMOUNT = re.compile(r"-?[\d.,]+")


def to_rows(numbered: Iterable[tuple[int, Sequence[str]]]) -> list[Row]:
    """The rows that hold something, each with a count of the blank ones after it."""
    rows: list[Row] = []
    for number, cells in numbered:
        if "".join(cells).strip():
            rows.append(Row(number, {position: cell for position, cell in enumerate(cells) if cell}))
        elif rows:
            rows[-1].blanks_below += 1
    return rows


def to_table(rows: list[Row], header: Header, unit: str = "line") -> Table:
    """Every row from the start of the table becomes a record, or is the header, or is named in a note."""
    if not rows:
        return Table([], [])
    start = _start(rows, header, unit)
    head = rows[start.index] if start.is_header else None
    body = rows[start.index + start.is_header :]
    names = _names(head, body)
    # Files that were joined repeat their header. In a lone column, the same word is more likely a value.
    repeated = head.values() if head and len(names) > 1 else None
    records: list[Row] = []
    repeats: list[Row] = []
    blanks = Counter({0: head.blanks_below if head else 0})
    for row in body:
        (repeats if repeated and row.values() == repeated else records).append(row)
        if row.blanks_below:
            blanks[len(records)] += row.blanks_below
    notes = [*_assumed(rows, start, unit, is_guess=header is None), *_odd_rows(records, unit)]
    if repeats:
        notes.append(f"Left out {_places(repeats, unit)}, where the header is repeated.")
    own = {name: head.cells.get(position, "") for position, name in names.items()} if head else {}
    return Table(
        [{name: row.cells.get(position, "") for position, name in names.items()} for row in records],
        [row.number for row in records],
        unit,
        notes=notes,
        layout=Layout(header_row=head.number if head else None),
        headings={name: cell for name, cell in own.items() if cell != name},
        blanks=dict(+blanks),
    )


def _start(rows: list[Row], header: Header, unit: str) -> Start:
    if header is False:
        return Start(0, is_header=False)
    if header is True:
        return Start(find_start(rows).index, is_header=True)
    if header is not None:
        if (index := next((index for index, row in enumerate(rows) if row.number == header), None)) is None:
            raise InputError(f"{unit.capitalize()} {header} is blank or past the end, so it can't be the header.")
        return Start(index, is_header=True)
    if (start := find_start(rows)).is_header:
        return start
    # With no header, a short first row is as likely a record as a title, so only comments are left out.
    return Start(next((index for index, row in enumerate(rows) if not row.is_comment()), 0), is_header=False)


def _names(head: Row | None, body: list[Row]) -> dict[int, str]:
    """A distinct name for each position that has a heading or a value."""
    titles = head.values() if head else {}
    positions = set(titles)
    for row in body:
        if not positions.issuperset(row.cells):
            positions.update(row.values())
    if len(positions) > MAX_COLUMNS:
        raise InputError(f"The file has more than {MAX_COLUMNS:,} columns. Keep those that describe the records.")
    named: dict[str, int] = {}
    for position in sorted(positions):
        named[unused(" ".join(titles.get(position, f"column {position + 1}").split()), named)] = position
    return {position: name for name, position in named.items()}


def _assumed(rows: list[Row], start: Start, unit: str, is_guess: bool) -> Iterator[str]:
    first = rows[start.index]
    if start.index:
        overrule = " If it starts elsewhere, use --header-row or --no-header." * is_guess
        yield f"Left out {_places(rows[: start.index], unit)}, above the table.{overrule}"
    if is_guess and not start.is_sure:
        text = ", ".join(first.values().values())
        read = f"Read {unit} {first.number} [{text[:60]}{'…' * (len(text) > 60)}] as"
        if start.is_header:
            yield f"{read} the header. If it is a record, use --no-header."
        else:
            yield f"{read} a record, like those below it. If it names the columns, use --header."


def _odd_rows(records: list[Row], unit: str) -> Iterator[str]:
    """Notes on a first or last row that may be no record. It is kept, since no row is dropped on a guess."""
    if len(records) < 3:
        return
    first, *rest = records
    note = f"{unit.capitalize()} {{}} looks like {{}}, and was read as a record. Remove it if so."
    worded = [position for position, value in first.values().items() if not any(map(str.isdigit, value))]
    if any(all(_AMOUNT.fullmatch(row.cells.get(position, "")) for row in rest) for position in worded):
        yield note.format(first.number, "units or a second header")
    if _TOTAL.fullmatch(next(iter(rest[-1].values().values()))):
        yield note.format(rest[-1].number, "a total")


def _places(rows: list[Row], unit: str) -> str:
    """Such as "line 1" or "lines 1, 2, 4, 5, 6 and 3 more"."""
    numbers = ", ".join(str(row.number) for row in rows[:5])
    return f"{unit}{'s' * (len(rows) > 1)} {numbers}" + f" and {len(rows) - 5:,} more" * (len(rows) > 5)
