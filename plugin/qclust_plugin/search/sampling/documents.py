"""The documents in a sample's hits."""

from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec
from msgspec import Raw

from qclust import InputError
from qclust.documents import leaves, values_at
from qclust_index.engine import Hit, Json
from qclust_plugin.search.sampling.fields import HIGHLIGHT, Fields


def readable(hit: Hit) -> Hit:
    """The hit, with an empty source if the library would refuse its nesting. It then joins no cluster."""
    try:
        list(leaves(_parsed(hit.source)))
    except InputError:
        return msgspec.structs.replace(hit, source=Raw())
    return hit


def absent_fields(hits: list[Hit], fields: Fields) -> list[str]:
    """The named paths that no hit has. The first hit usually has them all, and no other is then parsed."""
    absent = list(fields.by_path())
    for hit in hits:
        if not absent:
            break
        document = _document(readable(hit), fields)
        absent = [name for name in absent if not values_at(document, name)]
    return absent


def documents(hits: list[Hit], fields: Fields) -> list[Json]:
    """What the library is given: each hit with only the fields that may be read."""
    found = [_document(hit, fields) for hit in hits]
    if fields.keeps_all():
        return found
    passages = {HIGHLIGHT + name for name in fields.passages}
    keeps = cache(lambda path: path in passages or fields.keeps(path))
    return [_pruned(document, "", keeps) or {} for document in found]


def _document(hit: Hit, fields: Fields) -> Json:
    """All that was fetched of a hit, under the paths that the options use."""
    document = _parsed(hit.source)
    for name, values in _parsed(hit.fields).items():
        if not any(value is not None for value in values_at(document, name)):
            document[name] = values
    for name, passages in _parsed(hit.highlight).items():
        document[HIGHLIGHT + name if name in fields.passages else name] = passages
    return document


def _pruned(value: Any, path: str, keeps: Callable[[str], bool]) -> Any:
    if isinstance(value, dict):
        members = ((key, _pruned(item, f"{path}.{key}" if path else key, keeps)) for key, item in value.items())
        return {key: item for key, item in members if item is not None} or None
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        return [kept for item in value if (kept := _pruned(item, path, keeps)) is not None] or None
    return value if keeps(path) else None


def _parsed(raw: Raw) -> Json:
    """The engine accepts some JSON that Python can't hold, such as 1e999. Such a hit is read as empty."""
    try:
        return msgspec.json.decode(raw) if raw else {}
    except (ValueError, RecursionError):
        return {}
