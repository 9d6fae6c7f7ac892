"""Records as columns of text, whatever their key order and value types."""

import re
from collections.abc import Sequence
from typing import Any

from qclust.documents import Document, leaves, values_at

Columns = dict[str, list[str]]  # for each path, every record's value; "" where it has none

_ID_NAME = re.compile(r"(?:^|[._ -])(?:id|uuid|guid|pk|rowid)$|(?-i:[a-z]I[dD])$|^(?:|#|row|index|unnamed: 0)$", re.I)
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
                columns[path] = [""] * len(docs)
            columns[path][row] = text[:max_chars]
    return {path: columns[path] for path in sorted(columns) if not path.startswith("qclust.")}


def text_at(doc: Document, path: str) -> str:
    value = doc.get(path)
    if type(value) is str:
        return value.strip()
    return _joined(sorted(map(_text, values_at(doc, path))))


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
    if value is None or value != value:  # NaN is how data frames say None
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def _is_bookkeeping(path: str, values: list[str]) -> bool:
    present = list(filter(None, values))
    if _TIME_NAME.search(path) or all(map(_TIMESTAMP.fullmatch, present)) or all(map(_UUID.fullmatch, present)):
        return True
    return bool(_ID_NAME.search(path))
