"""Splicing, against what a JSON parser makes of the result, on generated sources."""

import json
import random

from qclust_index.filing.splice import with_folders

KEYS = [
    '"qclust"',
    '"qclust.mine"',
    '"mine"',
    '"\\u0071clust.min\\u0065"',
    '"a"',
    '"é"',
    '"}"',
    '"\\""',
    '"\\\\"',
    '"delete"',
]
SCALARS = [
    "null",
    "1.10",
    "123456789012345678901234567890",
    "-0.0",
    "1E2",
    '"\\"qclust\\":{,"',
    '"\\\\"',
    '["a"]',
    "[]",
]
FOLDERS = [[], ["a"], ['say "}"', 'say "}"/é\\']]


def an_object(draw, depth=0):
    def space():
        return draw.choice(["", "", " ", "\t ", "\r"])

    def value():
        kind = draw.random() if depth < 3 else 1
        inner = an_object(draw, depth + 1) if kind < 0.5 else draw.choice(SCALARS)
        return f"[{inner},{inner}]" if kind < 0.05 else inner

    keys = {json.loads(key): key for key in draw.sample(KEYS, draw.randint(0, 5))}.values()
    members = ",".join(f"{space()}{key}{space()}:{space()}{value()}{space()}" for key in keys)
    return f"{space()}{{{members or space()}}}{space()}"


def as_written(source):
    """Parsed so that order, repeated keys and the spelling of numbers all show."""
    return json.loads(source, object_pairs_hook=tuple, parse_float=str, parse_int=str)


def without_field(members):
    kept = [(key, value) for key, value in members if key not in ("qclust", "qclust.mine")]
    return kept, [member for member in dict(members).get("qclust") or () if member[0] != "mine"]


def test_only_the_field_changes_and_only_once():
    draw = random.Random(0)
    for _ in range(5_000):
        source, folders = an_object(draw).encode(), draw.choice(FOLDERS)
        spliced = with_folders(source, json.loads(source), "mine", folders)
        if not isinstance(json.loads(source).get("qclust"), dict | None):
            assert spliced == source
            continue
        before, after = as_written(source), as_written(spliced)
        assert without_field(after) == without_field(before), source
        assert len(after) == len(dict(after)) and "qclust.mine" not in dict(after), source
        written = [value for key, value in dict(after).get("qclust") or () if key == "mine" and value]
        assert written == [folders] * bool(folders), source
        assert with_folders(spliced, json.loads(spliced), "mine", folders) == spliced
