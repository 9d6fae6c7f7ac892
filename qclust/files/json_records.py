"""JSON, JSON Lines, saved search responses and bulk requests."""

import json
import re
from collections.abc import Iterator
from typing import Any

from qclust.errors import InputError
from qclust.files.grids import Header, to_rows, to_table
from qclust.files.json_shapes import hits_in, is_hit, records_in
from qclust.files.table import Table, count_blanks

_VALUE_START = re.compile(r"[^\s,\ufeff]")
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)  # NaN is how data frames say null


def read_json(text: str, header: Header, *, lines: bool) -> Table:
    """Any run of JSON values. With `lines`, a lone object is a record and not the wrapping of a list of them."""
    values = dict(_values(text))
    if len(values) == 1 or any(map(hits_in, values.values())):
        found = [records_in(value, lines) for value in values.values()]
        records = dict(enumerate((record for some, _ in found for record in some), 1))
        return _to_table(records, header, "record").noting(*(note for _, note in found if note))
    records = dict(zip(_line_numbers(text, list(values)), values.values(), strict=True))
    return _to_table(_as_hits(records) if _is_bulk(list(records.values())) else records, header, "line")


def _to_table(given: dict[int, Any], header: Header, unit: str) -> Table:
    records = {number: record for number, record in given.items() if record is not None}
    if records and all(isinstance(record, list) for record in records.values()):
        return to_table(to_rows((number, list(map(_text, row or []))) for number, row in given.items()), header, unit)
    for number, record in records.items():
        if not isinstance(record, dict | str):
            raise InputError(
                f"{unit.capitalize()} {number} is [{json.dumps(record)[:40]}]. Give an object or a string."
            )
    ids = [str(record["_id"]) if is_hit(record) and "_id" in record else None for record in records.values()]
    rows, blanks = list(map(_row, records.values())), count_blanks(record is None for record in given.values())
    return Table(rows, list(records), unit, ids if any(ids) else None, typed=True, blanks=blanks)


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


def _is_bulk(values: list[Any]) -> bool:
    """A bulk request starts with an action, and has documents too."""
    return bool(values and _action(values[0])) and not all(map(_action, values))


def _action(value: Any) -> str | None:
    match value:
        case {"index": dict()} | {"create": dict()} | {"update": dict()} | {"delete": dict()} if len(value) == 1:
            return next(iter(value))
    return None


def _as_hits(bulk: dict[int, Any]) -> dict[int, Any]:
    """Each document of a bulk request, with the `_id` from the action line before it."""
    hits, lines = {}, iter(bulk.items())
    for number, action in lines:
        below, source = next(lines, (0, None))
        if (name := _action(action)) not in ("index", "create") or not isinstance(source, dict):
            raise InputError(
                f"The file is a bulk request, but line {number} is no index or create action with a document below it. "
                "Keep only those, since the other actions hold no whole document."
            )
        hits[below] = {key: value for key, value in action[name].items() if value is not None} | {"_source": source}
    return hits


def _row(record: dict[str, Any] | str) -> dict[str, Any]:
    if isinstance(record, str):
        return {"text": record}
    if not is_hit(record):
        return record
    return record["_source"] if isinstance(record.get("_source"), dict) else record["fields"]


def _text(cell: Any) -> str:
    return cell if isinstance(cell, str) else "" if cell is None else json.dumps(cell, ensure_ascii=False)
