"""Splicing, against what a JSON parser makes of the result, on generated sources and bulk bodies."""

import json
import random
from itertools import pairwise

import pytest

from qclust_index.profiles import bulk
from qclust_index.profiles.splice import with_folders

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


def marked(writes):
    return [b"<%b %b>%b" % (write.target.encode(), str(write.id).encode(), write.source) for write in writes]


@pytest.mark.parametrize("batch_bytes", [1, 90, 1 << 20])
def test_exactly_the_sources_of_a_bulk_are_filed_however_it_is_cut(monkeypatch, batch_bytes):
    monkeypatch.setattr(bulk, "BATCH_BYTES", batch_bytes)
    draw = random.Random(0)
    for _ in range(500):
        sent, expected, readable = b"", b"", True
        for _ in range(draw.randint(0, 8)):
            verb = draw.choices(["index", "create", "update", "delete", "", "/*"], [5, 3, 2, 2, 1, 0.3])[0]
            meta = draw.choice([{}, {"_id": 7}, {"_index": "other", "_id": "x", "routing": "r"}])
            action = (json.dumps({verb: meta}) if verb.isalpha() else verb).encode() + draw.choice([b"\n", b"\r\n"])
            source = draw.choice([an_object(draw).encode(), b'{"delete":{}}', b"", b"\xff{"])
            filed = marked([bulk.Write(meta.get("_index", "docs"), meta.get("_id"), source)])[0]
            readable &= verb != "/*"
            sent, expected = sent + action, expected + action
            if verb in ("index", "create", "update"):
                sent += source + b"\n"
                expected += (filed if readable and verb != "update" else source) + b"\n"
        tail = draw.choice([b"", b"", b'{"index":{}}\n{"no":"newline"}'])
        cuts = [0, *sorted(draw.choices(range(len(sent) + 1), k=4)), None]
        blocks = [(sent + tail)[start:end] for start, end in pairwise(cuts)]
        assert b"".join(bulk.rewritten(blocks, "docs", marked)) == expected + tail


def test_any_bytes_pass_through_a_bulk_unharmed():
    draw = random.Random(0)
    pieces = [b'{"index":{}}', b'{"delete":{"_id":[]}}', b"{}", b"\n", b"\n", b"[" * 5_000, b"\x00\xff", b'{"a":1}']
    for _ in range(2_000):
        body = b"".join(draw.choices(pieces, k=draw.randint(0, 12)))
        assert b"".join(bulk.rewritten([body], "docs", lambda writes: [write.source for write in writes])) == body


def test_a_bulk_is_passed_on_before_its_end_has_come():
    blocks = iter([b'{"index":{}}\n{"a":1}\n' * 10_000] * 100)
    next(bulk.rewritten(blocks, "docs", marked))
    assert len(list(blocks)) > 90
