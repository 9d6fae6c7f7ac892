"""Reading a bulk and sending it in rounds, on generated bodies and against a model of an index."""

import json
import random
from itertools import pairwise

import msgspec
import pytest
from msgspec.structs import replace

from qclust_index.errors import HttpError
from qclust_index.filing import actions, bulk
from support.searching import ndjson

URL = actions.Write("index", "docs", None, None, b"")


def mark(target, doc_id, routing, source):
    return f"<{target} {doc_id} {routing}>".encode() + source


def marked(writes):
    return [
        replace(each, id=None, filed=mark(each.target, each.id, each.routing, each.source))
        if each.verb in ("index", "create")
        else each
        for each in writes
    ]


@pytest.mark.parametrize("batch_bytes", [1, 90, 1 << 20])
def test_exactly_the_sources_of_a_bulk_are_filed_however_it_is_cut(monkeypatch, batch_bytes):
    monkeypatch.setattr(actions, "BATCH_BYTES", batch_bytes)
    draw = random.Random(0)
    for _ in range(500):
        sent, expected, readable = b"", b"", True
        for _ in range(draw.randint(0, 8)):
            verb = draw.choices(["index", "create", "update", "delete", "", "/*"], [5, 3, 2, 2, 1, 0.3])[0]
            meta = draw.choice([{}, {"_id": 7}, {"_index": "other", "_id": "x", "routing": "r"}])
            action = (json.dumps({verb: meta}) if verb.isalpha() else verb).encode() + draw.choice([b"\n", b"\r\n"])
            source = draw.choice([b' {"a": 1}\r', b'{"delete":{}}', b"", b"\xff{"])
            filed = mark(meta.get("_index", "docs"), meta.get("_id"), meta.get("routing"), source)
            readable &= verb != "/*"
            sent, expected = sent + action, expected + action
            if verb in ("index", "create", "update"):
                sent += source + b"\n"
                expected += (filed if readable and verb != "update" else source) + b"\n"
        tail = draw.choice([b"", b"", b'{"index":{}}\n{"no":"newline"}'])
        cuts = [0, *sorted(draw.choices(range(len(sent) + 1), k=4)), None]
        blocks = [(sent + tail)[start:end] for start, end in pairwise(cuts)]
        assert b"".join(bulk.Round().stream(blocks, URL, marked)) == expected + tail


def test_any_bytes_pass_through_a_bulk_unharmed():
    draw = random.Random(0)
    pieces = [b'{"index":{}}', b'{"delete":{"_id":[]}}', b"{}", b"\n", b"\n", b"[" * 5_000, b"\x00\xff", b'{"a":1}']
    for _ in range(2_000):
        body = b"".join(draw.choices(pieces, k=draw.randint(0, 12)))
        assert b"".join(bulk.Round().stream([body], URL, list)) == body


def test_a_bulk_is_passed_on_before_its_end_has_come():
    blocks = iter([b'{"index":{}}\n{"a":1}\n' * 10_000] * 100)
    next(bulk.Round().stream(blocks, URL, marked))
    assert len(list(blocks)) > 90


class Index:
    """Applies a bulk's actions in order. It rejects the filed documents that `rejects` picks."""

    def __init__(self, rejects):
        self.rejects, self.history, self.docs, self.requests = rejects, {}, set(), 0

    def send(self, body):
        self.requests += 1
        lines, items = map(json.loads, body.splitlines()), []
        for ((verb, meta),) in (line.items() for line in lines):
            key, doc = (meta["_id"], meta.get("routing")), {} if verb == "delete" else next(lines)
            exists = key in self.docs
            status = {"create": 409 if exists else 200, "index": 200}.get(verb, 200 if exists else 404)
            status = 400 if "qclust" in doc and self.rejects() else status
            if status == 200:
                self.history.setdefault(key, []).append((verb, doc.get("n")))
                self.docs = self.docs - {key} if verb == "delete" else self.docs | {key}
            error = {"error": {}} if status > 200 else {}
            items.append({verb: {"_index": "docs", "_id": key[0], "status": status} | error})
        return json.dumps(
            {"took": 1, "errors": any("error" in i[v] for i in items for v in i), "items": items}
        ).encode()


def filed(writes):
    return [
        replace(each, filed=each.source[:-1] + b', "qclust": 1}', outcome="classified")
        if each.verb in ("index", "create")
        else each
        for each in writes
    ]


def through_rounds(body, send):
    first = bulk.Round()
    reply = send(b"".join(first.stream([body], URL, filed)))
    whole, applied = bulk.complete(first, reply, send)
    return json.loads(msgspec.json.encode(whole) if whole else reply), applied


@pytest.mark.parametrize("rejected_share", [0, 0.5, 1])
def test_each_document_sees_the_same_actions_in_the_same_order_as_unbound(rejected_share):
    draw = random.Random(0)
    for _ in range(300):
        lines = []
        for n in range(draw.randint(1, 40)):
            verb = draw.choice(["index", "create", "update", "delete"])
            meta = {"_id": draw.choice("ab"), "routing": draw.choice("rrrrrstuvw")}
            lines += [{verb: meta}] + [{"n": n}] * (verb != "delete")
        unbound, bound = Index(None), Index(lambda: draw.random() < rejected_share)
        expected = json.loads(unbound.send(ndjson(*lines)))
        reply, applied = through_rounds(ndjson(*lines), bound.send)
        assert (reply, bound.history) == (expected | {"took": bound.requests}, unbound.history)
        assert bound.requests <= bulk.MAX_ROUNDS + 1
        written = [n for actions in unbound.history.values() for verb, n in actions if verb in ("index", "create")]
        assert sorted(json.loads(write.source)["n"] for write in applied) == sorted(written)
        assert rejected_share < 1 or all(write.outcome != "classified" for write in applied)


def test_a_document_that_is_written_many_times_ends_up_filed_after_few_requests():
    index = Index(lambda: False)
    _, applied = through_rounds(ndjson(*[{"index": {"_id": "a"}}, {"n": 0}] * 500), index.send)
    assert (index.requests, len(applied), applied[-1].outcome) == (2, 500, "classified")


def test_a_later_request_that_fails_costs_only_its_own_items():
    index = Index(lambda: False)

    def send(body):
        if index.requests:
            raise HttpError(429, "rejected_execution_exception", "busy")
        return index.send(body)

    body = ndjson({"index": {"_id": "a"}}, {"n": 0}, {"delete": {"_id": "a"}}, {"index": {"_id": "b"}}, {"n": 1})
    reply, _ = through_rounds(body, send)
    assert reply["errors"] and [each["status"] for item in reply["items"] for each in item.values()] == [200, 429, 200]
