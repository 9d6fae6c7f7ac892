"""From a file's bytes and name to its rows, whatever the format."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterable
from pathlib import PurePath

from qclust import InputError
from qclust.files import delimited, grids, json_records
from qclust.files.table import Table

MAX_BYTES = 500_000_000  # unpacked
MAX_ROWS = 100_000  # the time to cluster records grows with the square of their number

FORMATS = {
    "csv": [".csv", ".tsv", ".tab"],
    "excel": [".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"],
    "json": [".json"],
    "jsonl": [".jsonl", ".ndjson"],
    "lines": [],
}

_BINARY = "The file is binary, not text. Give CSV, TSV, Excel, JSON, JSON Lines or plain lines."
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[{"]|\[\s*"|\]\s*$))')
_FENCE = re.compile(r"\A```\w*(?=[\r\n])|```(?<=\n```)\s*\Z")  # around text pasted from Markdown
_LINE_END = re.compile(r"\r\n?|\n")


def read_table(
    data: bytes,
    name: str = "",
    *,
    kind: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    max_rows: int | None = MAX_ROWS,
    max_bytes: int = MAX_BYTES,
) -> Table:
    """The rows of a file. Its `kind`, one of `FORMATS`, is told from the name or the content unless it's given.

    Raises `InputError`, with one line for the user, if the file is empty, too large, malformed or ambiguous.
    """
    if data.startswith(b"\x1f\x8b"):
        data, name = _unzipped(data, max_bytes), name.removesuffix(".gz")
    if len(data) > max_bytes:
        raise InputError(f"The file holds more than {max_bytes / 1e6:g} MB. Split it.")
    if data.startswith(_WORKBOOK):
        from qclust.files.workbooks import read_workbook  # only workbooks wait for their library

        table = read_workbook(data, sheet, header, max_bytes)
    else:
        text = _decoded(data, encoding)
        if not text.strip():
            raise InputError("The file is empty. Give one with a row for each record.")
        table = _read_text(text, kind or _kind(name, text), header)
    if not table.rows:
        raise InputError("The file has no rows of data. Give one with a row for each record.")
    if max_rows and len(table.rows) > max_rows:
        raise InputError(f"The file has {len(table.rows):,} rows, and at most {max_rows:,} can be clustered. Split it.")
    return table


def _kind(name: str, text: str) -> str:
    suffix = PurePath(name).suffix.lower()
    if named := [kind for kind, suffixes in FORMATS.items() if suffix in suffixes]:
        return named[0]
    if _JSON_START.match(text):
        return "json"
    return "csv" if suffix != ".log" and delimited.is_table(text) else "lines"


def _read_text(text: str, kind: str, header: bool | None) -> Table:
    if kind in ("json", "jsonl"):
        return json_records.read_json(text, header, lines=kind == "jsonl")
    if kind == "lines":
        return _read_lines(_LINE_END.split(text))
    if kind == "excel":
        raise InputError("The file holds text, not a workbook. Rename it to .csv, or save it again as .xlsx.")
    return grids.to_table(delimited.read_cells(text), header)


def _read_lines(lines: Iterable[str]) -> Table:
    filled = {number: line for number, line in enumerate(lines, 1) if line.strip()}
    return Table([{"text": line} for line in filled.values()], list(filled))


def _unzipped(data: bytes, max_bytes: int) -> bytes:
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(max_bytes + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("The gzip file is damaged. Make it again.") from None


def _decoded(data: bytes, encoding: str | None) -> str:
    try:
        text = data.decode(encoding or json.detect_encoding(data))
    except LookupError:
        raise InputError(f"The encoding [{encoding}] is unknown. Give one such as utf-8 or cp1252.") from None
    except UnicodeDecodeError as error:
        if error.encoding == "utf-8" and data.count(0) > len(data) / 1_000:  # no other encoding would help
            raise InputError(_BINARY) from None
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line} is not {error.encoding.upper()} text. Save the file as UTF-8, or name its encoding: "
            "Excel's on Western Windows is --encoding cp1252."
        ) from None
    if text.count("\0") > len(text) / 200:  # a stray one is only dirt
        raise InputError(_BINARY)
    return _FENCE.sub("", text.lstrip("\ufeff").rstrip("\x1a\0"))
