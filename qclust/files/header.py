"""Finding the row that names the columns, by comparing each row at the top with the rows below.

Each cell votes: for a header if it is unlike the values in its column, and against if it is one more of them. The
widest row that isn't voted down is the header, and any above it are titles.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

SAMPLE_ROWS = 200
MAX_TITLE_ROWS = 20
MAX_NAME_WORDS = 4
STRONG, WEAK = 2, 1  # votes

_YEAR = re.compile(r"(?:19|20)\d\d")
_COMMENT = re.compile(r"#+\s")


@dataclass(slots=True)
class Row:
    """A row of a sheet or a CSV file that holds something."""

    number: int  # where the user finds it
    cells: dict[
        int, str
    ]  # by position from 0, without the empty ones, so that a far cell costs no more than a near one
    blanks_below: int = 0

    def values(self) -> dict[int, str]:
        return {position: value for position, cell in self.cells.items() if (value := cell.strip())}

    def is_comment(self) -> bool:
        return bool(_COMMENT.match(self.cells.get(0, "")))


@dataclass(frozen=True)
class Start:
    """Where the table starts."""

    index: int  # of its first row, in the list of rows
    is_header: bool
    is_sure: bool = False  # that it is a header


def find_start(rows: Sequence[Row]) -> Start:
    """Whether or not it is taken for a header, the row at the result's index is the likeliest one."""
    sample = rows[:SAMPLE_ROWS]
    last = _first_full_row(sample)
    below = [row.values() for row in sample[last + 1 :]]
    ballots = [_votes(row, below) for row in sample[: last + 1]]

    def rank(index: int) -> tuple[int, ...]:
        # A title is unlike the values too, but it stops short of the last column, and stands above the header.
        total, row = sum(ballots[index]), sample[index]
        return total >= 0, not row.is_comment(), max(row.values()), total, index if total > 0 else -index

    index = max(range(last + 1), key=rank)
    votes = ballots[index]
    if _is_sure(votes):
        return Start(index, is_header=True, is_sure=True)
    if sample[index].values() in below:  # records have copies far more often than a header is repeated
        return Start(index, is_header=False)
    # With nothing to go on, several columns usually have a header, and a lone column is usually a list.
    return Start(index, is_header=sum(votes) > 0 or (sum(votes) == 0 and len(votes) > 1))


def _first_full_row(rows: Sequence[Row]) -> int:
    """The first that has as many values as most, and is no comment or title set off by a blank row.

    The header is this row or one above it.
    """
    counts = [len(row.values()) for row in rows]
    usual = median_low(sorted(counts)[len(counts) // 2 :])
    top = rows[:-1][:MAX_TITLE_ROWS]  # a header has a row below it
    full = [index for index, row in enumerate(top) if counts[index] >= usual and not row.is_comment()]
    joined = [index for index in full if not rows[index].blanks_below]
    first = (joined or full or [0])[0]
    # Where most rows are sparse, a title is as full as they are. The header below it is fuller still.
    is_title = first + 2 < len(rows) and counts[first + 1] > counts[first]
    return first + (is_title and _is_sure(_votes(rows[first + 1], [row.values() for row in rows[first + 2 :]])))


def _is_sure(votes: list[int]) -> bool:
    return sum(votes) >= STRONG and min(votes) >= 0


def _votes(row: Row, below: list[dict[int, str]]) -> list[int]:
    """One for each column that has values below the row."""
    own, columns = row.values(), defaultdict(list)
    # Files that were joined repeat their header, which says nothing about the columns.
    others = [values for values in below if values != own or len(own) == 1]
    for values in others:
        for position, value in values.items():
            columns[position].append(value)
    votes = []
    for position, column in columns.items():
        if position == 0 and row.is_comment():
            votes.append(-WEAK)
        elif position in own:
            votes.append(_vote(own[position], column))
        elif position in others[0] or 2 * len(column) > len(others):
            # A header names every column but perhaps the first, where a data frame puts its index.
            votes.append(WEAK if position == 0 else -WEAK)
    return votes or [0] * len(own)


def _vote(cell: str, column: list[str]) -> int:
    shape, shapes = _shape(cell), Counter(map(_shape, column))
    is_common = shapes[shape] > len(column) / 10
    if cell in column or (is_common and _has_digit(cell)):
        return -STRONG
    if shapes["number"] + shapes["year"] >= 0.8 * len(column):
        return -STRONG if shape == "number" else WEAK if shape == "year" else STRONG
    if shape in ("number", "sentence") or (" " in cell and _has_digit(cell)):  # however unusual, hardly a name
        return -WEAK if is_common else 0
    return 0 if is_common else WEAK


def _shape(text: str) -> str | tuple[bool, ...]:
    """What the values of a column tend to share."""
    if _YEAR.fullmatch(text):  # unlike other numbers, years often name columns
        return "year"
    if _has_digit(text) and not any(map(str.isalpha, text)):  # dates, amounts and phone numbers too
        return "number"
    words = text.split(maxsplit=MAX_NAME_WORDS)
    if len(words) > MAX_NAME_WORDS:
        return "sentence"
    return text[0].isupper(), text[0].islower(), len(words) > 1, _has_digit(text), "@" in text or "/" in text


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
