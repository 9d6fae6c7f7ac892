"""Finding the records in one JSON value, as APIs, search engines and data frames arrange them."""

from collections.abc import Iterator
from typing import Any

from qclust.errors import InputError
from qclust.files.table import unused

Object = dict[str, Any]

MAX_WRAPPERS = 5  # objects around the list of records

_ONE_RECORD = "If the whole file is one record, use --input jsonl."


def records_in(value: Any, is_line: bool) -> tuple[list[Any], str | None]:
    """The records, and a note if part of the value was left out. An object on a line of JSON Lines is one record."""
    if (hits := hits_in(value)) is not None:
        return hits, None
    if isinstance(value, list):
        return value, None
    if is_line or not isinstance(value, dict) or is_hit(value):
        return [value], None
    if "error" in value and "status" in value:
        raise InputError("The file holds the engine's error, not its hits. Mend the search and save it again.")
    for _ in range(MAX_WRAPPERS):
        if rows := _named_rows(value) or _columns(value) or _indexed(value):
            return rows, None
        if len(value) != 1 or not isinstance(inner := next(iter(value.values())), dict):
            break
        value = inner
    return _wrapped_list(value)


def hits_in(value: Any) -> list[Any] | None:
    match value:
        case {"hits": {"hits": list() as hits}}:
            return hits
    return None


def is_hit(record: Any) -> bool:
    match record:
        case {"_source": dict()} | {"_id": _, "fields": dict()}:
            return True
    return False


def _named_rows(value: Object) -> list[Object] | None:
    """Names beside rows of values: pandas' orient="split", and the replies of SQL and ES|QL queries."""
    match value:
        case {"columns": list() as columns} if rows := value.get("data") or value.get("rows") or value.get("values"):
            if not isinstance(rows, list) or not all(
                isinstance(row, list) and len(row) == len(columns) for row in rows
            ):
                return None
            names: dict[str, None] = {}
            for column in columns:
                names[unused(str(column.get("name") if isinstance(column, dict) else column), names)] = None
            return _with_index([dict(zip(names, row, strict=True)) for row in rows], value.get("index"))
        case {"name": name, "index": list() as index, "data": list() as values}:  # a pandas Series
            return _with_index([{str(name or "text"): each} for each in values], index)
    return None


def _columns(value: Object) -> list[Object] | None:
    """A list of values for each column. Several lists of objects are more likely several tables."""
    columns = list(value.values())
    if len(columns) < 2 or not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return None
    if all(map(_holds_objects, columns)):
        return None
    return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]


def _indexed(value: Object) -> list[Any] | None:
    """Rows by their numbers, or columns that each hold values by those numbers, which is what pandas writes."""
    inner = list(value.values())
    if inner and all(map(_is_numbered, inner)):
        index = list(dict.fromkeys(key for column in inner for key in column))
        return _with_index([{name: column.get(key) for name, column in value.items()} for key in index], index)
    if _is_numbered(value):
        return _with_index([row if isinstance(row, dict) else {"text": row} for row in inner], list(value))
    return None


def _is_numbered(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and all(map(str.isdigit, value))


def _with_index(rows: list[Object], index: Any) -> list[Object]:
    """A data frame's index becomes a column, unless it only counts the rows."""
    if not isinstance(index, list) or len(index) != len(rows) or all(str(key) == str(n) for n, key in enumerate(index)):
        return rows
    name = unused("index", {column for row in rows for column in row})
    return [{name: key} | row for key, row in zip(index, rows, strict=True)]


def _wrapped_list(value: Object) -> tuple[list[Any], str | None]:
    """The one list of objects, as in {"count": 3, "results": [...]}, or else the one list of anything but numbers."""
    lists = dict(_lists(value))
    tables = {path: items for path, items in lists.items() if _holds_objects(items)}
    found = tables or {path: items for path, items in lists.items() if items} or lists
    # A list at the top goes before one further in, such as the fields of a schema.
    depth = min(map(len, found), default=0)
    found = {path: items for path, items in found.items() if len(path) == depth}
    names = [".".join(path) for path in found]
    if len(found) > 1:
        raise InputError(
            f"The JSON has several lists: {', '.join(names)}. Keep the one with the records. {_ONE_RECORD}"
        )
    if not tables and len(value) > 1 and all(isinstance(item, dict) for item in value.values()):
        raise InputError("The JSON is an object of objects, which may be rows or columns. Save it as a list of rows.")
    if not found:
        return [value], "The JSON has no list of records, so it was read as one record."
    ((path, items),) = found.items()
    others = ", ".join(key for key in value if key != path[0])
    note = f"Read the records in [{names[0]}], and left out [{others[:100]}]. {_ONE_RECORD}"
    return items, note if others else None


def _lists(value: Object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    for key, item in value.items():
        if isinstance(item, list) and not any(isinstance(each, int | float) for each in item):
            yield (*path, key), item
        elif isinstance(item, dict) and len(path) < MAX_WRAPPERS:
            yield from _lists(item, (*path, key))


def _holds_objects(items: list[Any]) -> bool:
    return bool(items) and isinstance(items[0], dict)
