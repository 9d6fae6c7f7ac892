"""Excel and OpenDocument workbooks."""

import io
import zipfile
from dataclasses import replace
from datetime import datetime, time

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from qclust import InputError
from qclust.errors import suggest
from qclust.files.grids import Grid, to_table
from qclust.files.table import Table


def read_workbook(data: bytes, sheet: str | None, header: bool | None, max_bytes: int) -> Table:
    """The named sheet, or else the visible one with the most cells: the others tend to be covers and notes."""
    try:
        if data.startswith(b"PK") and sum(i.file_size for i in zipfile.ZipFile(io.BytesIO(data)).filelist) > max_bytes:
            raise InputError(f"The workbook unpacks to more than {max_bytes / 1e6:g} MB. Split it.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet and sheet not in book.sheet_names:
            raise InputError(f"The workbook has no sheet [{sheet}]. {suggest(sheet, book.sheet_names, 'sheets')}")
        visible = [
            found.name
            for found in book.sheets_metadata
            if found.typ == SheetTypeEnum.WorkSheet and found.visible == SheetVisibleEnum.Visible
        ]
        grids = {name: grid for name in ([sheet] if sheet else visible) if (grid := _cells(book, name))}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"The workbook can't be read ({error}). Copy its table into a new .xlsx file.") from None
    if not grids:
        return Table([], [])
    chosen = max(grids, key=lambda name: sum(map(len, grids[name].values())))
    table = to_table(grids.pop(chosen), header, "row")
    note = f"Read the sheet [{chosen}], and not [{'], ['.join(grids)}]. --sheet chooses another."
    return replace(table, notes=[note, *table.notes]) if grids else table


def _cells(book: CalamineWorkbook, name: str) -> Grid:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1)
    return {number: cells for number, row in rows if "".join(cells := list(map(_text, row))).strip()}


def _text(value: object) -> str:
    """A cell as a CSV file would hold it."""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value)
