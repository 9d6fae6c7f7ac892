"""The user's own rows, as a CSV file or a workbook that is safe to open in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat, zip_longest
from typing import Any

from qclust.errors import InputError
from qclust.files.table import Table, unused
from qclust.tree import Cluster, Tree

MAX_CELLS = 200_000_000  # blank ones included, of which a few bytes of input can ask for any number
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


def clustered_csv(table: Table, tree: Tree) -> str:
    return to_csv(_clustered(table, tree), table.layout.separator or ",")


def clustered_xlsx(table: Table, tree: Tree) -> bytes:
    return to_xlsx(_clustered(table, tree))


def to_csv(rows: Iterable[Sequence[Any]], separator: str = ",") -> str:
    """Encode it as "utf-8-sig" for a file, since Excel takes UTF-8 only with the mark.

    A cell that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    # A spreadsheet splits a .csv file at its own locale's comma or semicolon, whatever the file's separator is, and
    # then misses the quotes too. So a formula may also start inside a cell.
    breaks = {",": ";", ";": ","}.get(separator, ",;\r\n")
    inner = re.compile(f"(?<=[{breaks}])[-=+@][^{breaks}]*")

    def cell(value: Any) -> str:
        return inner.sub(lambda found: _defused(found[0]), _defused(_text(value)))

    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(cell, row) for row in rows)
    return text.getvalue()


def to_xlsx(rows: Iterable[Sequence[Any]]) -> bytes:
    """Every cell is text, so nothing is run, and no code becomes a number or a date."""
    from openpyxl import Workbook  # only a workbook waits for its library

    book, data = Workbook(), io.BytesIO()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "Clusters", "A2"
    for number, row in enumerate(rows, 1):
        for position, value in enumerate(row, 1):
            if not (text := _text(value)):
                continue
            text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text.encode(errors="replace").decode())
            if number > SHEET_ROWS or position > SHEET_COLUMNS or len(text) > CELL_CHARS:
                raise InputError(
                    f"Row {number:,} doesn't fit in a workbook, which holds {SHEET_ROWS:,} rows of {SHEET_COLUMNS:,} "
                    f"cells of {CELL_CHARS:,} characters. Export CSV instead."
                )
            cell = sheet.cell(number, position, text)
            cell.data_type, cell.number_format = "s", "@"
    book.save(data)
    return data.getvalue()


def _clustered(table: Table, tree: Tree) -> Iterator[Sequence[Any]]:
    """The header, then each row with the path of its deepest cluster and its likeness to that one's typical member.

    A tree made from a search's buckets has no likeness, and gets no such column.
    """
    paths, likeness = [""] * len(table.rows), [""] * len(table.rows)

    def place(clusters: list[Cluster], above: str) -> None:
        for cluster in clusters:
            for row, like in zip_longest(cluster.members, cluster.likeness):
                paths[row], likeness[row] = above + cluster.label, "" if like is None else f"{like:.3f}"
            place(cluster.children, f"{above}{cluster.label} > ")

    place(tree.clusters, "")
    own = table.columns()
    if (len(table.rows) + sum(table.blanks.values())) * (len(own) + 1) > MAX_CELLS:
        raise InputError(f"The export would have more than {MAX_CELLS:,} cells. Remove blank rows or unused columns.")
    columns: dict[str, Sequence[Any]] = {unused("_id", own): table.ids} if table.ids else {}
    columns |= {name: [row.get(name) for row in table.rows] for name in own}
    columns[unused("cluster", own)] = paths
    if all(cluster.likeness for cluster in tree.clusters):
        columns[unused("likeness", own)] = likeness
    header = [table.headings.get(name, name) for name in columns]
    for records, row in enumerate(chain([header], zip(*columns.values(), strict=True))):
        yield row
        yield from repeat([""] * len(columns), table.blanks.get(records, 0))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _defused(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _INERT.fullmatch(text) else text
