"""Indexing rows in bulk, with a verdict on each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from qclust import InputError
from qclust_index.engine import Engine, path
from qclust_index.errors import HttpError

MAX_ID_BYTES = 512  # past it, the engine refuses the whole request


def load(
    engine: Engine, index: str, docs: Sequence[Mapping[str, Any]], ids: Sequence[str | None] | None = None
) -> Iterator[str | None]:
    """Index the documents, and yield for each in turn None, or why it was rejected. The index is then refreshed.

    Raises `InputError` if the engine can't be reached or refuses a whole request.
    """
    faults = _id_faults(ids) if ids else {}
    actions = (
        ({"index": {"_id": ids[row]} if ids and ids[row] else {}}, {k: v for k, v in doc.items() if k != "_id"})
        for row, doc in enumerate(docs)
        if row not in faults
    )
    results, row = engine.bulk(f"{path(index)}/_bulk", actions), 0
    try:
        for row in range(len(docs)):
            yield faults.get(row) or _reason(next(results).get("error"))
    except HttpError as error:
        raise InputError(f"Loading stopped after {row:,} rows: {error}") from None
    with suppress(HttpError):  # a writer may lack the right, or have written nothing
        engine.raw("POST", f"{path(index)}/_refresh")


def _id_faults(ids: Sequence[str | None]) -> dict[int, str]:
    faults, seen = {}, set()
    for row, given in enumerate(ids):
        if given and given in seen:
            faults[row] = f"An earlier row has the id [{given}], and this one would replace it."
        elif given and len(given.encode(errors="replace")) > MAX_ID_BYTES:
            faults[row] = f"Its id is longer than {MAX_ID_BYTES} bytes."
        seen.add(given)
    return faults


def _reason(error: Mapping[str, Any] | None) -> str | None:
    if error and error.get("type") in ("invalid_index_name_exception", "security_exception", "index_closed_exception"):
        raise InputError(f"The engine refused to load: {error.get('reason')}")  # as it would for every other row
    return f"{error.get('reason') or error.get('type')}" if error else None
