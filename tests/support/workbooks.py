"""Workbooks, as bytes."""

import io

import openpyxl


def workbook(**sheets):
    """An .xlsx file. A sheet is a list of rows, and a cell is a value or a pair of a value and its number format."""
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows, 1):
            for position, given in enumerate(row, 1):
                if isinstance(given, tuple):
                    sheet.cell(number, position, given[0]).number_format = given[1]
                elif given is not None:
                    sheet.cell(number, position, given)
    book.save(data)
    return data.getvalue()


def cells_of(data):
    return list(openpyxl.load_workbook(io.BytesIO(data)).active.rows)
