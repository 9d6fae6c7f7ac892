"""The engine's routes that filing takes part in: `_bulk`, the writes of one document, and `_reindex`."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import msgspec
from msgspec import Raw

from qclust import InputError
from qclust_index.engine import Json, decoded
from qclust_index.errors import HttpError
from qclust_index.filing import bulk, targets
from qclust_index.filing.actions import Write
from qclust_plugin import metrics
from qclust_plugin.filing.filer import Filer
from qclust_plugin.filing.service import Profiles
from qclust_plugin.http.messages import Call, Reply
from qclust_plugin.http.raw_json import rendered
from qclust_plugin.http.upstream import Exchange, Upstream

VERBS = {"_doc": "index", "_create": "create", "_update": "update"}


def intercept(call: Call, upstream: Upstream, profiles: Profiles) -> Reply | Exchange | None:
    """The reply to a call that may write to a bound index, or None for one to relay untouched."""
    if call.method not in ("POST", "PUT") or "json" not in call.headers.get("content-type", "").lower():
        return None
    routing = call.params.get("routing")
    match call.path:
        case [*named, "_bulk"] if len(named) < 2:
            write = Write("index", "".join(named), None, routing, b"")
        case [target, endpoint, *ids] if endpoint in VERBS and len(ids) < 2:
            write = Write(VERBS[endpoint], target, next(iter(ids), None), routing, b"")
        case ["_reindex"]:
            _prepare_reindex(call, upstream, profiles)
            return None
        case _:
            return None
    with (budget := profiles.budget()).spending():
        bindings = profiles.bound.bindings()
    # Without a reply that it can read, qclust couldn't tell which writes to send again.
    if not bindings or call.other_format():
        return None
    filer = Filer(call, upstream, profiles, bindings, budget)
    return _bulk(call, upstream, filer, write) if "_bulk" in call.path[:2] else _single(call, upstream, filer, write)


def _single(call: Call, upstream: Upstream, filer: Filer, write: Write) -> Reply | None:
    if not filer.plans({write.target}):
        return None
    try:
        body = call.body()
    except HttpError:
        return None
    filer.room -= len(body)
    (write,) = filer.file([msgspec.structs.replace(write, source=body)])
    reply = _send(call, upstream, write.filed or body)
    if write.filed and _result(reply).rejected():
        write, reply = write.unfiled("rejected"), _send(call, upstream, body)
    _count([write] if _result(reply).applied() else [])
    return _finished(call, reply)


def _bulk(call: Call, upstream: Upstream, filer: Filer, default: Write) -> Reply | Exchange | None:
    # A bulk is passed on as it arrives, with two exceptions. If it is chunked or compressed, we must read it to learn
    # its size. If it has `filter_path`, we must first know whether any write is bound, since then we need a full reply.
    streams = call.length and not (call.chunked or "content-encoding" in call.headers or "filter_path" in call.params)
    try:
        filer.room -= call.length if streams else len(call.body())
    except HttpError:
        return None
    if filer.room < 0:
        return None
    first = bulk.Round()
    blocks = first.stream(call.raw_body() if streams else [call.body()], default, filer.file)
    if not streams:
        blocks = iter(list(blocks))
        if not first.bound:
            return None
    exchange = upstream.relay(call.with_body(blocks))
    if not first.bound:
        return exchange
    reply = exchange.reply(even_if_caller_leaves=True)
    if reply.status != 200:
        return reply

    def send(body: bytes) -> bytes:
        more = _send(call, upstream, body)
        if more.status != 200:
            raise HttpError.from_reply(more.status, more.plain())
        return more.plain()

    whole, applied = bulk.complete(first, reply.plain(), send)
    _count(applied)
    return _finished(call, reply, whole)


class _Source(msgspec.Struct):
    index: str | list[str]
    remote: Raw = Raw()


class _Destination(msgspec.Struct):
    index: str


class _Reindex(msgspec.Struct):
    source: _Source
    dest: _Destination
    script: Raw = Raw()


def _prepare_reindex(call: Call, upstream: Upstream, profiles: Profiles) -> None:
    """Left alone, the destination would map the copied folders as text or, if it is strict, refuse every document."""
    with suppress(HttpError, InputError):  # the engine then says what is wrong with the request
        job = decoded(call.body(), _Reindex)
        # A script can send the documents elsewhere, and `require_alias` asks that no index be made.
        leave_alone = b"_index" in bytes(job.script) or call.params.get("require_alias", "false") != "false"
        if not (job.source.remote or leave_alone):
            sources = job.source.index if isinstance(job.source.index, str) else ",".join(job.source.index)
            bound = {binding.profile for binding in profiles.bound.bindings()}
            targets.carry_fields(upstream.as_caller(call), sources, job.dest.index, bound)


def _send(call: Call, upstream: Upstream, body: bytes) -> Reply:
    return upstream.relay(call.with_body(iter([body]), len(body))).reply(even_if_caller_leaves=True)


def _result(reply: Reply) -> bulk.Result:
    """What the reply to the write of one document says."""
    with suppress(HttpError):
        return msgspec.structs.replace(decoded(reply.plain(), bulk.Result), status=reply.status)
    return bulk.Result(reply.status)


def _finished(call: Call, reply: Reply, changed: Json | None = None) -> Reply:
    """The engine's reply with a `changed` body, if there is one, and with the `filter_path` that it wasn't sent."""
    if changed is None and ("filter_path" not in call.params or reply.status >= 300):
        return reply
    headers = [(name, value) for name, value in reply.headers if name.lower() != "content-encoding"]
    body = rendered(changed or decoded(reply.plain(), dict[str, Raw]), call.params)
    return replace(reply, headers=headers, body=body)


def _count(applied: Iterable[Write]) -> None:
    for outcome, count in Counter(write.outcome for write in applied).items():
        metrics.WRITES.labels(outcome).inc(count)
