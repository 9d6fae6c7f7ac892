"""The one client for qclust's own requests to Elasticsearch or OpenSearch, and the one way to read their replies.

Nothing is ever retried, since a write could then be applied twice. A `_source` stays as bytes until it is needed,
since parsing it is slow and would lose the spelling of its numbers.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Self
from urllib.parse import quote, urlencode

import msgspec
import urllib3
from msgspec import Raw, field

from qclust import InputError
from qclust_index.address import authorization, tls_context, without_login
from qclust_index.errors import HttpError

Json = dict[str, Any]
Send = Callable[[str, str, bytes], tuple[int, bytes]]  # method, target and body → status and body
Identity = tuple[str, str, str | None]  # index, id and routing: an id is unique only under one routing

JSON_HEADERS = {"accept": "application/json", "content-type": "application/json"}
BULK_BYTES = 5_000_000  # in one request: half of the smallest limit that hosted engines set
BULK_ACTIONS = 1_000  # in one request, so that progress shows

_ENCODER = msgspec.json.Encoder(decimal_format="number")
# Each finds what must be kept in its first group, and otherwise what must go: a lone surrogate, or a comment.
_SURROGATE = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.I)
_COMMENT = re.compile(rb'("(?:[^"\\]|\\.)*+")|/\*.*?\*/|//[^\r\n]*', re.S)


class Hit(msgspec.Struct):
    """A document in the reply to a search or an `_mget`. What the request didn't ask for is empty."""

    index: str = field(name="_index")
    id: str = field(name="_id")
    routing: str | None = field(name="_routing", default=None)
    version: int | None = field(name="_version", default=None)
    seq_no: int | None = field(name="_seq_no", default=None)
    primary_term: int | None = field(name="_primary_term", default=None)
    source: Raw = field(name="_source", default=Raw())
    fields: Raw = Raw()
    highlight: Raw = Raw()
    sort: Raw = Raw()

    def identity(self) -> Identity:
        return self.index, self.id, self.routing


class Hits(msgspec.Struct):
    hits: list[Hit] = []
    total: Json = {}


class Page(msgspec.Struct):
    """The reply to a search."""

    found: Hits = field(name="hits")
    aggregations: dict[str, Raw] = {}
    shards: Json = field(name="_shards", default={})
    clusters: Json = field(name="_clusters", default={})
    scroll_id: str | None = field(name="_scroll_id", default=None)
    timed_out: bool = False
    terminated_early: bool = False

    @property
    def hits(self) -> list[Hit]:
        return self.found.hits

    @property
    def total(self) -> int:
        return self.found.total.get("value", 0)

    def aggregation(self, name: str) -> Json:
        """An aggregation's result, which is empty if no shard was searched."""
        return decoded(self.aggregations.get(name, b"{}"), Json)

    def shortfalls(self) -> Json:
        """How the reply is incomplete, in the engine's own words."""
        remote = any(self.clusters.get(state) for state in ("skipped", "partial", "failed"))
        reported = {
            "_shards": self.shards.get("failed") and self.shards,
            "_clusters": remote and self.clusters,
            "timed_out": self.timed_out,
            "terminated_early": self.terminated_early,
        }
        return {key: value for key, value in reported.items() if value}


class Engine:
    """The engine as one user reaches it. The sidecar gives it a `send` of its own, and the commands use `at`."""

    def __init__(self, send: Send) -> None:
        self.send = send

    @classmethod
    def at(cls, url: str, *, ca_cert: str | None = None, timeout: float = 120, **credentials: str | None) -> Self:
        """The engine or sidecar at a URL. The credentials are those of `authorization`, or `user:password@` in it."""
        base, login = without_login(url)
        headers = JSON_HEADERS | authorization(**(login or credentials))
        pool = urllib3.PoolManager(maxsize=32, ssl_context=tls_context(ca_cert), retries=False, timeout=timeout)

        def send(method: str, target: str, body: bytes) -> tuple[int, bytes]:
            try:
                response = pool.request(method, base + target, body=body or None, headers=headers)
            except urllib3.exceptions.HTTPError as error:
                reason = f"{base} didn't answer: {type(error).__name__}. Check the URL, and that it is running."
                raise HttpError(502, "engine_unreachable_exception", reason) from None
            return response.status, response.data

        return cls(send)

    def raw(self, method: str, target: str, body: Any = b"", *, if_missing: bytes | None = None) -> bytes:
        """The reply's body, or `if_missing` for a 404. Any other error is raised as an HttpError."""
        status, reply = self.send(method, target, encoded(body))
        if status == 404 and if_missing is not None:
            return if_missing
        if status >= 300:
            raise HttpError.from_reply(status, reply)
        return reply

    def json(self, method: str, target: str, body: Any = b"", *, if_missing: bytes | None = None) -> Json:
        return decoded(self.raw(method, target, body, if_missing=if_missing), Json)

    def search(self, target: str, body: Json, *, if_missing: bytes | None = None) -> Page:
        """A search that every shard must answer."""
        page = decoded(self.raw("POST", target, body, if_missing=if_missing), Page)
        if page.shards.get("successful", 0) < page.shards.get("total", 0) or page.shards.get("failed"):
            causes = [failure.get("reason", {}).get("reason") for failure in page.shards.get("failures", ())]
            reason = f"Some of the index's shards didn't answer: {next(filter(None, causes), 'try again')}."
            raise HttpError(503, "shard_failure_exception", reason)
        return page

    def field_types(self, indices: str, patterns: list[str], params: Mapping[str, str] = {}) -> dict[str, Json] | None:
        """Each mapped field's capabilities by type, without metadata fields, or None if there are no such indices.

        `_field_caps` needs only the read privilege, unlike `_mapping`, and leaves out what the user may not see.
        """
        reply = self.json("POST", url(indices, "_field_caps", {**params, "fields": ",".join(patterns)}))
        if not reply.get("indices"):
            return None
        return {name: types for name, types in reply["fields"].items() if name not in types or name[0] != "_"}

    def create_index(self, index: str, body: Json) -> None:
        """Make an index of qclust's own, unless another process just has."""
        try:
            self.raw("PUT", path(index), body)
        except HttpError as error:
            if error.kind != "resource_already_exists_exception":
                raise
        with suppress(HttpError):  # this keeps a cluster of one node green, but Elastic's Serverless refuses it
            self.raw("PUT", f"{path(index)}/_settings", {"auto_expand_replicas": "0-1"})

    def bulk(self, target: str, actions: Iterable[tuple[Json, Any]]) -> Iterator[Json]:
        """Send actions, each with its source, in as many requests as they need. Gives each one's result in order."""
        for body in _bulk_bodies(actions):
            yield from (result for item in self.json("POST", target, body)["items"] for result in item.values())


def encoded(value: Any) -> bytes:
    """A value as JSON, unless it is bytes already."""
    try:
        return value if isinstance(value, bytes) else _ENCODER.encode(value)
    except UnicodeEncodeError:  # half a surrogate pair can be written only as an escape
        return json.dumps(value, default=float).encode()


def decoded(reply: bytes | Raw, shape: Any) -> Any:
    """A reply as a value of type `shape`. Raises a 502 if it isn't one.

    The engine echoes each `_source` as it was written, and takes more than JSON allows. So comments are dropped, and
    half a surrogate pair, as cutting an emoji leaves, is read as U+FFFD.
    """
    try:
        try:
            return msgspec.json.decode(reply, type=shape)
        except msgspec.DecodeError:
            repaired = _SURROGATE.sub(lambda found: found[1] or rb"\ufffd", _COMMENT.sub(rb"\1", bytes(reply)))
            return msgspec.json.decode(repaired, type=shape)
    except (ValueError, RecursionError):
        raise HttpError(502, "engine_reply_exception", "The engine's reply is not the JSON expected.") from None


def path(index: str) -> str:
    """The start of a URL on an index, alias or data stream, whose name a user gave."""
    if not index.strip(".") or index.startswith("_") or len(index.encode()) > 1_000:
        raise InputError(f"[{index[:100]}] is not the name of an index, alias or data stream.")
    return f"/{quote(index, safe=',*')}"


def url(indices: str, endpoint: str, params: Mapping[str, str]) -> str:
    """The path and query of an endpoint on these indices, or on all if there are none."""
    start = f"/{quote(indices, safe=',*')}/{endpoint}" if indices else f"/{endpoint}"
    return f"{start}?{urlencode(params, quote_via=quote)}" if params else start


def _bulk_bodies(actions: Iterable[tuple[Json, Any]]) -> Iterator[bytes]:
    body, count = bytearray(), 0
    for action, source in actions:
        lines = b"%b\n%b\n" % (encoded(action), encoded(source))
        if count == BULK_ACTIONS or (count and len(body) + len(lines) > BULK_BYTES):
            yield bytes(body)
            body, count = bytearray(), 0
        body += lines
        count += 1
    if body:
        yield bytes(body)
