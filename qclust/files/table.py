"""What reading a file gives."""

from collections.abc import Container
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Any

from qclust import InputError
from qclust.documents import paths_in, values_at
from qclust.errors import suggest


@dataclass(frozen=True)
class Table:
    rows: list[dict[str, Any]]
    numbers: list[int]  # where the user finds each row
    unit: str = "line"  # what those numbers count
    ids: list[str | None] | None = None  # of saved hits
    typed: bool = False  # the format tells numbers from text; otherwise every value is a string
    notes: list[str] = field(default_factory=list)  # what was left out, for the user to check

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
