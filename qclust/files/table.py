"""What reading a file gives."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Any

from qclust.documents import paths_in, values_at
from qclust.errors import InputError, suggest


@dataclass(frozen=True)
class Layout:
    """How a file was read, whether the user said so or it was assumed. None stands for what doesn't apply."""

    input: str | None = None  # the format
    encoding: str | None = None
    separator: str | None = None  # None for a file of one column, too
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)  # all that the workbook has
    header_row: int | None = None  # the number of the row that names the columns


@dataclass(frozen=True)
class Table:
    rows: list[dict[str, Any]]  # the records, so no blank rows
    numbers: list[int]  # where the user finds each row
    unit: str = "line"  # what those numbers count
    ids: list[str | None] | None = None  # of saved hits and bulk requests
    typed: bool = False  # the format tells numbers from text; otherwise every value is a string
    notes: list[str] = field(default_factory=list)  # what was assumed or left out, for the user to check
    layout: Layout = field(default_factory=Layout)
    # An export needs these two to give back the file as it was.
    headings: dict[str, str] = field(default_factory=dict)  # the header's own cell, for each column named otherwise
    blanks: dict[int, int] = field(default_factory=dict)  # how many blank rows follow the first n records, by n

    def noting(self, *notes: str, **layout: Any) -> "Table":
        """A copy that also tells of an earlier step in reading the file."""
        return replace(self, notes=[*notes, *self.notes], layout=replace(self.layout, **layout))

    def columns(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(self.rows)))

    def path(self, name: str) -> str:
        """A column or dotted path as the file spells it, given the user's spelling in any letter case."""
        if any(name in row or values_at(row, name) for row in self.rows):
            return name
        paths = sorted({*self.columns(), *paths_in(self.rows)})
        matches = [path for path in paths if path.casefold() == name.strip().casefold()]
        if len(matches) != 1:
            raise InputError(f"The file has no column [{name}]. {suggest(name, paths, 'columns')}")
        return matches[0]


def unused(name: str, taken: Container[str]) -> str:
    """The name, numbered if a column already has it."""
    return next(found for found in chain([name], (f"{name} ({n})" for n in count(2))) if found not in taken)


def count_blanks(is_blank: Iterable[bool]) -> dict[int, int]:
    """`Table.blanks`, given whether each row of the file is blank."""
    blanks, records = Counter[int](), 0
    for blank in is_blank:
        if blank:
            blanks[records] += 1
        else:
            records += 1
    return dict(blanks)
