"""Excel and OpenDocument workbooks: choosing a reader, and then a sheet."""

import io
import warnings
import zipfile
from collections.abc import Callable, Iterable
from itertools import pairwise

from python_calamine import CalamineError

from qclust.errors import InputError, suggest
from qclust.files import sheets
from qclust.files.grids import Header, to_table
from qclust.files.header import Row
from qclust.files.opendocument import read_ods
from qclust.files.table import Table

Reader = Callable[[bytes], Iterable[sheets.Sheet]]


def read_workbook(data: bytes, sheet: str | None, header: Header, max_bytes: int) -> Table:
    """The named sheet, or else the visible one with the most cells: the others tend to be covers and notes."""
    try:
        names, found, notes = _read(data, sheet, max_bytes)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"The workbook can't be read ({error}). Copy its table into a new .xlsx file.") from None
    if sheet and sheet not in names:
        raise InputError(f"The workbook has no sheet [{sheet}]. {suggest(sheet, names, 'sheets')}")
    if not found:
        return Table([], [])
    chosen = max(found, key=lambda name: sum(len(row.cells) for row in found[name]))
    table = to_table(found.pop(chosen), header, "row")
    if found:
        notes.append(f"Read the sheet [{chosen}], and not [{'], ['.join(found)}]. --sheet chooses another.")
    return table.noting(*notes, sheet=chosen, sheets=names)


def _read(data: bytes, sheet: str | None, max_bytes: int) -> tuple[list[str], dict[str, list[Row]], list[str]]:
    """The names of all the sheets, the rows of those that may be meant, and any note."""
    reader = _reader(data, max_bytes)
    try:
        return *_read_sheets(reader, data, sheet), []
    except InputError:
        raise
    except Exception:  # the libraries raise whatever their parsers meet in a format or a style that they don't know
        note = "The workbook's number formats can't be read, so a code shown as 02139 is read as 2139."
        return *_read_sheets(sheets.read_any, data, sheet), [f"{note} To keep them, save it from Excel as .xlsx."]


def _reader(data: bytes, max_bytes: int) -> Reader:
    if not data.startswith(b"PK"):
        return sheets.read_xls
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.filelist) > max_bytes:
            raise InputError(f"The workbook unpacks to more than {max_bytes / 1e6:g} MB. Split it.")
        return read_ods if "content.xml" in archive.namelist() else sheets.read_xlsx


def _read_sheets(reader: Reader, data: bytes, sheet: str | None) -> tuple[list[str], dict[str, list[Row]]]:
    names, found = [], {}
    with warnings.catch_warnings(action="ignore"):  # about features, such as validation, that reading has no use for
        for name, is_visible, cells in reader(data):
            names.append(name)
            if (name == sheet if sheet else is_visible) and (rows := _rows(cells)):
                found[name] = rows
    if not names:
        raise CalamineError("it has no sheets")
    return names, found


def _rows(cells: sheets.Cells) -> list[Row]:
    rows = [Row(number, row) for number, row in cells if "".join(row.values()).strip()]
    for row, following in pairwise(rows):
        row.blanks_below = following.number - row.number - 1
    return rows
