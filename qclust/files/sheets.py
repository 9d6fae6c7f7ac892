"""The cells of Excel's workbooks, as text.

One library, calamine, opens them all, but it drops number formats and allocates the whole rectangle up to the
farthest cell. So it is kept for what the others can't open, which is mainly .xlsb.
"""

import io
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import openpyxl
import xlrd
from openpyxl.utils.escape import unescape
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from qclust.files.cells import cell_text

Cells = Iterator[tuple[int, dict[int, str]]]  # each row's number, and its cells by position; read only on demand
Sheet = tuple[str, bool, Cells]  # its name, whether it is visible, and its cells


def read_xlsx(data: bytes) -> Iterator[Sheet]:
    def text(cell: Any) -> str:
        return unescape(cell.value) if isinstance(cell.value, str) else cell_text(cell.value, cell.number_format)

    def cells(sheet: Any) -> Cells:
        sheet.reset_dimensions()  # or each row is padded to the size that the file claims, which may be huge or wrong
        for number, row in enumerate(sheet.rows, 1):
            if row:
                yield number, {n: text(c) for n, c in enumerate(row) if c.value is not None and c.data_type != "e"}

    with closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)) as book:
        for sheet in book.worksheets:
            yield sheet.title, sheet.sheet_state == "visible", cells(sheet)


def read_xls(data: bytes) -> Iterator[Sheet]:
    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return cell_text(moment.time() if cell.value < 1 else moment)
        value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
        return cell_text(value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str)

    def cells(sheet: Any) -> Cells:
        for number, row in enumerate(sheet.get_rows(), 1):
            yield number, {n: text(c) for n, c in enumerate(row) if c.value != "" and c.ctype != xlrd.XL_CELL_ERROR}

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    for sheet in book.sheets():
        yield sheet.name, not sheet.visibility, cells(sheet)


def read_any(data: bytes) -> Iterator[Sheet]:
    def cells(name: str) -> Cells:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).iter_rows()
        for number, row in enumerate(rows, 1):
            yield number, {position: cell_text(value) for position, value in enumerate(row) if value != ""}

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for sheet in book.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet:
            yield sheet.name, sheet.visible == SheetVisibleEnum.Visible, cells(sheet.name)
