"""Editing the engine's JSON a level at a time, so that what is only relayed stays byte for byte."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Raw

from qclust_index.fields import matches

_object = msgspec.json.Decoder(dict[str, Raw])
_array = msgspec.json.Decoder(list[Raw])

Pattern = tuple[str, ...]  # one entry of filter_path, split at its dots


def opened(value: Any) -> Any:
    """A raw object or array with its members still raw. Anything else is returned as it is."""
    if isinstance(value, Raw):
        start = bytes(memoryview(value)[:1])
        if start == b"{":
            return _object.decode(value)
        if start == b"[":
            return _array.decode(value)
    return value


def open_at(reply: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    """The object at a path, opened in place for editing and made if it's missing."""
    for key in keys:
        reply[key] = opened(reply.get(key, {}))
        reply = reply[key]
    return reply


def rendered(reply: dict[str, Any], params: dict[str, str]) -> bytes:
    """A reply as JSON, shaped by the URL parameters `filter_path` and `pretty`."""
    body = msgspec.json.encode(filter_path(reply, params["filter_path"]) if "filter_path" in params else reply)
    return msgspec.json.format(body) + b"\n" if params.get("pretty", "false") != "false" else body


def filter_path(reply: dict[str, Any], parameter: str) -> Any:
    """A reply cut down as the engine's `filter_path` parameter would: exclusions first, then inclusions."""
    entries = [entry for entry in map(str.strip, parameter.split(",")) if entry]
    excludes = {_split(entry[1:]) for entry in entries if entry.startswith("-")}
    includes = {_split(entry) for entry in entries if not entry.startswith("-")}
    kept = _filtered(reply, excludes, include=False) if excludes else reply
    return (_filtered(kept, includes, include=True) if includes else kept) or {}


def _split(entry: str) -> Pattern:
    return tuple(step.replace("\\.", ".") for step in re.split(r"(?<!\\)\.", entry))


def _filtered(value: Any, patterns: set[Pattern], include: bool) -> Any:
    """What is left of a value, or None. A container that loses everything goes too."""
    if () in patterns:
        return _kept(value) if include else None
    if not patterns:
        return None if include else _kept(value)
    value = opened(value)
    if value in ({}, []) and not include:
        return value
    if isinstance(value, dict):
        members = ((key, _filtered(item, _after(key, patterns), include)) for key, item in value.items())
        return {key: item for key, item in members if item is not None} or None
    if isinstance(value, list):
        items = (_filtered(item, patterns, include) for item in value)
        return [item for item in items if item is not None] or None
    return None if include else _kept(value)


def _kept(value: Any) -> Any:
    """A value to keep. A JSON null is made raw, since None stands for a value that was filtered out."""
    return Raw(b"null") if value is None else value


def _after(key: str, patterns: set[Pattern]) -> set[Pattern]:
    """What each pattern still has to match below this key."""
    rest = set()
    for pattern in patterns:
        while pattern[0] == "**" and len(pattern) > 1:
            rest.add(pattern)
            pattern = pattern[1:]
        if matches(pattern[0], key):
            rest.add(pattern[1:])
    return rest
