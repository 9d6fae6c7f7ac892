"""Setting `qclust.NAME` in a JSON source. The rest is not encoded again, so `1.10`, key order and escapes all stay."""

import re
from typing import Any

import msgspec

ROOT = "qclust"

_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"|[][{},]')
_KEY = re.compile(rb'\s*("(?:[^"\\]++|\\.)*+")\s*:\s*')


def with_folders(source: bytes, parsed: dict[str, Any], name: str, folders: list[str]) -> bytes:
    """`source`, which decodes to `parsed`, with these folders in its field, or without the field if there are none."""
    dotted, root = f"{ROOT}.{name}", parsed.get(ROOT)
    if not isinstance(root, dict | None):
        return source  # a list or a scalar, which can't take a member
    if dotted not in parsed and (root or {}).get(name) == (folders or None):
        return source
    value = msgspec.json.encode(folders) if folders else None
    if dotted in parsed:
        source = _set(source, dotted, None)
    if ROOT not in parsed:
        return _append(source, ROOT, _append(b"{}", name, value)) if value else source
    old = b"{}" if root is None else _get(source, ROOT)
    new = _set(old, name, value)
    return source if new == old else _set(source, ROOT, new)


def _append(obj: bytes, key: str, value: bytes) -> bytes:
    end = obj.rindex(b"}")
    comma = b"" if obj[:end].strip() == b"{" else b","
    return b"%b%b%b:%b%b" % (obj[:end], comma, msgspec.json.encode(key), value, obj[end:])


def _get(obj: bytes, key: str) -> bytes:
    _, start, end = _find(obj, key)[-1]
    return obj[start:end]


def _set(obj: bytes, key: str, value: bytes | None) -> bytes:
    """Replace, add or, with None, remove a member."""
    found = _find(obj, key)
    if not found:
        return _append(obj, key, value) if value else obj
    member, start, end = found[-1]
    if value:
        return obj[:start] + value + obj[end:]
    before, after = obj[:member], obj[end:]
    return before[:-1] + after if before.endswith(b",") else before + after.lstrip().removeprefix(b",")


def _find(obj: bytes, key: str) -> list[tuple[int, int, int]]:
    """For each top-level member with this key: where it starts, where its value starts, and where it ends."""
    found, depth, member = [], 0, 0
    for token in _TOKEN.finditer(obj):
        mark = obj[token.start()]
        if depth == 1 and mark in b",}":
            head = _KEY.match(obj, member)
            if head and msgspec.json.decode(head[1]) == key:
                found.append((member, head.end(), head.end() + len(obj[head.end() : token.start()].rstrip())))
        depth += (mark in b"[{") - (mark in b"]}")
        if depth == 1 and mark in b"{,":
            member = token.end()
    return found
