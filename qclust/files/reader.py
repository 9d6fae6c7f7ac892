"""From a file's bytes and name to its rows, whatever the format."""

import gzip
import io
import re
import zlib
from itertools import pairwise
from pathlib import PurePath

from qclust.errors import InputError
from qclust.files.decoding import decode
from qclust.files.delimited import is_table, read_delimited
from qclust.files.grids import Header
from qclust.files.json_records import read_json
from qclust.files.table import Table, count_blanks
from qclust.logs.traces import entry_starts

MAX_BYTES = 500_000_000  # unpacked
MAX_ROWS = 1_000_000

FORMATS = {
    "csv": [".csv", ".tsv", ".tab"],
    "excel": [".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"],
    "json": [".json"],
    "jsonl": [".jsonl", ".ndjson"],
    "lines": [],
}

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[{"]|\[\s*"|\]\s*$))')
_JSON_LINE = re.compile(r"\s*+\{.*\}[ \t]*+[\r\n]")
_FENCE = re.compile(r"\A```\w*(?=[\r\n])|```(?<=\n```)\s*\Z")  # around text pasted from Markdown
_LOG_NAME = re.compile(r"\.log(?:[.-][\d-]{1,30})?(?:\.gz)?$", re.I)  # also once it is rotated: app.log.2.gz
_LINE_END = re.compile(r"\r\n?|\n")


def read_table(
    data: bytes,
    name: str = "",
    *,
    kind: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header: Header = None,
    is_log: bool = False,
    max_rows: int | None = MAX_ROWS,
    max_bytes: int = MAX_BYTES,
) -> Table:
    """The rows of a file. Its `kind` is one of `FORMATS`; `header` is whether it has one, or the number of its row.

    In a log, which a name such as app.log also shows, an entry of several lines is one row, unless `kind` is given.
    What isn't given is told from the name and the content. The table's `layout` says what was chosen, and its `notes`
    say where that is in doubt. Raises `InputError`, with one line for the user, if the file is empty, too large,
    malformed or ambiguous.
    """
    if data.startswith(b"\x1f\x8b"):
        data, name = _unzipped(data, max_bytes), name.removesuffix(".gz")
    if len(data) > max_bytes:
        raise InputError(f"The file holds more than {max_bytes / 1e6:g} MB. Split it.")
    if data.startswith(b"%PDF-"):  # much of one is text, so it would otherwise be read as lines
        raise InputError("This is a PDF, which has no rows to read. Save its table as CSV or Excel, and open that.")
    if data.startswith(_WORKBOOK):
        from qclust.files.workbooks import read_workbook  # only workbooks wait for their libraries

        table = read_workbook(data, sheet, header, max_bytes).noting(input="excel")
    else:
        text, encoding, notes = decode(data, encoding)
        if not (text := _FENCE.sub("", text)).strip():
            raise InputError("The file is empty. Give one with a row for each record.")
        is_log = not kind and (is_log or is_log_name(name))
        kind = kind or _kind(name, text, said_table=separator is not None or bool(header))
        table = _read_log(text, kind, separator, header) if is_log else _read_text(text, kind, separator, header)
        table = table.noting(*notes, input=table.layout.input or kind, encoding=encoding)
    if not table.rows:
        lone_row = " If its header is a record, use --no-header." * bool(table.layout.header_row)
        raise InputError(f"The file has no rows of data. Give one with a row for each record.{lone_row}")
    if max_rows and len(table.rows) > max_rows:
        raise InputError(f"The file has {len(table.rows):,} rows, and at most {max_rows:,} can be clustered. Split it.")
    return table


def is_log_name(name: str) -> bool:
    return bool(_LOG_NAME.search(name))


def _kind(name: str, text: str, said_table: bool) -> str:
    suffix = PurePath(name).suffix.lower()
    if named := [kind for kind, suffixes in FORMATS.items() if suffix in suffixes]:
        return named[0]
    if _JSON_START.match(text):
        return "json"
    return "csv" if said_table or (not is_log_name(name) and is_table(text)) else "lines"


def _read_text(text: str, kind: str, separator: str | None, header: Header) -> Table:
    if kind in ("json", "jsonl"):
        return read_json(text, header, lines=kind == "jsonl")
    if kind == "lines":
        return _read_lines(text)
    if kind == "excel":
        raise InputError("The file holds text, not a workbook. Rename it to .csv, or save it again as .xlsx.")
    return read_delimited(text, separator, header)


def _read_log(text: str, kind: str, separator: str | None, header: Header) -> Table:
    if kind != "lines":
        try:
            return _read_text(text, kind, separator, header)
        except InputError:
            # Programs that log JSON also write plain lines, such as a stack trace when they crash.
            if not (kind in ("json", "jsonl") and _JSON_LINE.match(text)):
                raise
    lines = _read_lines(text)
    texts = [row["text"] for row in lines.rows]
    starts = list(entry_starts(texts))
    rows = [{"text": "\n".join(texts[start:end])} for start, end in pairwise([*starts, len(texts)])]
    blanks = {row: lines.blanks[start] for row, start in enumerate([*starts, len(texts)]) if start in lines.blanks}
    return Table(rows, [lines.numbers[start] for start in starts], blanks=blanks).noting(input="lines")


def _read_lines(text: str) -> Table:
    lines = _LINE_END.split(text)
    if not lines[-1]:  # a line end at the end of the file starts no further line
        lines.pop()
    filled = {number: line for number, line in enumerate(lines, 1) if line.strip()}
    blanks = count_blanks(not line.strip() for line in lines)
    return Table([{"text": line} for line in filled.values()], list(filled), blanks=blanks)


def _unzipped(data: bytes, max_bytes: int) -> bytes:
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(max_bytes + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("The gzip file is damaged. Make it again.") from None
