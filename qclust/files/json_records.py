"""JSON, JSON Lines and saved search responses."""

import json
import re
from collections.abc import Iterator
from typing import Any

from qclust import InputError
from qclust.files.grids import to_table
from qclust.files.table import Table

_VALUE_START = re.compile(r"[^\s,\ufeff]")
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)  # NaN is how data frames say null


def read_json(text: str, header: bool | None, *, lines: bool) -> Table:
    """Any run of JSON values. With `lines`, a lone object is a record and not the wrapping of a list of them."""
    values = dict(_values(text))
    alone = len(values) == 1
    if alone or any(map(_hits, values.values())):
        found = [record for value in values.values() for record in _unwrapped(value, lines)]
        records, unit = dict(enumerate(found, 1)), "record"
    else:
        records, unit = dict(zip(_line_numbers(text, list(values)), values.values(), strict=True)), "line"
    records = {number: record for number, record in records.items() if record is not None}
    if records and all(isinstance(record, list) for record in records.values()):
        cells = {number: ["" if cell is None else str(cell) for cell in row] for number, row in records.items()}
        return to_table(cells, header, unit)
    for number, record in records.items():
        if not isinstance(record, dict | str):
            raise InputError(
                f"{unit.capitalize()} {number} is [{json.dumps(record)[:40]}]. Give an object or a string."
            )
    ids = [str(record["_id"]) if _is_hit(record) and "_id" in record else None for record in records.values()]
    return Table(list(map(_row, records.values())), list(records), unit, ids if any(ids) else None, typed=True)


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, after its offset."""
    end = 0
    while start := _VALUE_START.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise InputError(
                f"Line {error.lineno}, column {error.colno} is not valid JSON: {error.msg.removesuffix(' at')}. "
                "Look there for a comment, a comma too many or a missing bracket."
            ) from None
        except (RecursionError, ValueError):
            raise InputError("The JSON is nested too deeply, or has a number too long to read. Flatten it.") from None
        yield start.start(), value


def _line_numbers(text: str, offsets: list[int]) -> Iterator[int]:
    """Ascending, even where values share a line."""
    line, last = 1, 0
    for before, offset in zip([0, *offsets], offsets, strict=False):
        line += text.count("\n", before, offset)
        yield (last := max(line, last + 1))


def _unwrapped(value: Any, lines: bool) -> list[Any]:
    if (hits := _hits(value)) is not None:
        return hits
    if isinstance(value, list):
        return value
    if lines or not isinstance(value, dict) or _is_hit(value):
        return [value]
    if "error" in value and "status" in value:
        raise InputError("The file holds the engine's error, not its hits. Mend the search and save it again.")
    lists = {key: item for key, item in value.items() if isinstance(item, list) and item and isinstance(item[0], dict)}
    if len(lists) > 1:
        raise InputError(f"The JSON has several lists: {', '.join(lists)}. Keep the one with the records.")
    if lists or (len(value) == 1 and all(isinstance(item, list | dict) for item in value.values())):
        return _unwrapped(next(iter((lists or value).values())), lines)
    if value and all(isinstance(item, dict) for item in value.values()):
        raise InputError("The JSON is an object of objects, which may be rows or columns. Save it as a list of rows.")
    return [value]


def _hits(value: Any) -> list[Any] | None:
    match value:
        case {"hits": {"hits": list() as hits}}:
            return hits
    return None


def _is_hit(record: Any) -> bool:
    match record:
        case {"_source": dict()} | {"_id": _, "fields": dict()}:
            return True
    return False


def _row(record: dict[str, Any] | str) -> dict[str, Any]:
    if isinstance(record, str):
        return {"text": record}
    if not _is_hit(record):
        return record
    return record["_source"] if isinstance(record.get("_source"), dict) else record["fields"]
