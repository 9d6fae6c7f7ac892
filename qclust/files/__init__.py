"""Users' files: one reader for every format, and the CSV export."""

from qclust.files.export import clustered_csv, to_csv
from qclust.files.reader import FORMATS, MAX_BYTES, MAX_ROWS, read_table
from qclust.files.table import Table

__all__ = ["FORMATS", "MAX_BYTES", "MAX_ROWS", "Table", "clustered_csv", "read_table", "to_csv"]
