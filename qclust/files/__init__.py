"""Users' files: one reader for every format, and exports that give their rows back."""

from qclust.files.export import clustered_rows, linked_rows, unique_rows
from qclust.files.numbers import with_numbers
from qclust.files.reader import FORMATS, MAX_BYTES, MAX_ROWS, read_table
from qclust.files.table import Layout, Table
from qclust.files.writing import to_csv, to_xlsx

__all__ = [
    "FORMATS",
    "MAX_BYTES",
    "MAX_ROWS",
    "Layout",
    "Table",
    "clustered_rows",
    "linked_rows",
    "read_table",
    "to_csv",
    "to_xlsx",
    "unique_rows",
    "with_numbers",
]
