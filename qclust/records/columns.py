"""Records as columns of text, whatever their key order and value types."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from qclust.documents import Document, is_missing, leaves
from qclust.errors import InputError

Columns = dict[str, list[str]]  # for each path, every record's value; "" where it has none

MAX_CELLS = 20_000_000  # records times fields

_ROW_ID_NAME = re.compile(r"_?(?:id|uuid|guid|pk|row[_ ]?id)|#|unnamed: 0", re.I)
_ID_NAME = re.compile(r"[._ -]id$|(?-i:[a-z]I[dD])$", re.I)
_TIME_NAME = re.compile(r"(?:^|[._ @-])(?:timestamp|ts)$|^(?:created|updated|modified)(?:[_ ]?(?:at|on))?$", re.I)
_TIMESTAMP = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[T ]\d\d?:\d\d[\d:.,]* ?(?:[AP]M|Z|UTC|[+-][\d:]+)?", re.I)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)


def read_columns(docs: Sequence[Document], paths: Sequence[str], max_chars: int) -> Columns:
    """The given paths, in their order, or else every path but the `qclust.*` that filing writes, sorted."""
    if paths:
        return {path: [text_at(doc, path)[:max_chars] for doc in docs] for path in paths}
    columns: Columns = {}
    for row, doc in enumerate(docs):
        for path, text in _flattened(doc).items():
            if path not in columns:
                if len(columns) * len(docs) >= MAX_CELLS:
                    raise InputError(f"{len(docs):,} records can have {len(columns):,} fields at most. Name [fields].")
                columns[path] = [""] * len(docs)
            columns[path][row] = text[:max_chars]
    return {path: columns[path] for path in sorted(columns) if not path.startswith("qclust.")}


def text_at(doc: Document, path: str) -> str:
    value = doc.get(path)
    if isinstance(value, str | int | float):
        return _text(value)
    below = {found: text for found, text in _flattened(doc).items() if f"{found}.".startswith(f"{path}.")}
    return _joined([below[found] for found in sorted(below)])


def without_bookkeeping(columns: Columns) -> Columns:
    """Leave out row ids and timestamps, in which copies of a record differ, unless there is nothing else."""
    return {path: values for path, values in columns.items() if not _is_bookkeeping(path, values)} or columns


def _flattened(doc: Document) -> dict[str, str]:
    if all(type(value) is str for value in doc.values()):
        return {str(key): value.strip() for key, value in doc.items()}
    found: dict[str, list[str]] = {}
    for path, value in leaves(doc):
        found.setdefault(path, []).append(_text(value))
    return {path: _joined(texts) for path, texts in found.items()}


def _joined(texts: list[str]) -> str:
    return ", ".join(filter(None, texts))


def _text(value: Any) -> str:
    """A value as a CSV file would spell it, so that 1994, 1994.0 and "1994" are one."""
    if isinstance(value, np.ndarray):
        return _joined([_text(item) for item in value.ravel().tolist()])
    if is_missing(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value).strip()


def _is_bookkeeping(path: str, values: list[str]) -> bool:
    present = list(filter(None, values))
    if _TIME_NAME.search(path) or all(map(_UUID.fullmatch, present)):
        return True
    if all(map(_TIMESTAMP.fullmatch, present)) and not all("00:00:00" in value for value in present):  # not dates
        return True
    if _ROW_ID_NAME.fullmatch(path):
        return True
    unique = set(present)
    if _ID_NAME.search(path):  # an id that recurs points at something that the records share
        return len(unique) >= 0.9 * len(present)
    counts = (set(map(str, range(first, first + len(values)))) for first in (0, 1))
    return len(unique) == len(values) > 3 and present[0].isdigit() and unique in counts
