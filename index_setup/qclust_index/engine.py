"""Requests under one identity. Replies stay bytes until asked for, since a parsed source can't be written back."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Self
from urllib.parse import quote, unquote, urlsplit

import msgspec
import urllib3

from qclust import InputError
from qclust_index.address import engine_url
from qclust_index.errors import HttpError

Json = dict[str, Any]
Send = Callable[[str, str, bytes], tuple[int, bytes]]  # method, target, JSON or JSON lines → status, body

JSON_HEADERS = {"accept": "application/json", "content-type": "application/json"}

# Each finds what must be kept in its first group, and otherwise what must go: a lone surrogate, or a comment.
_SURROGATE = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.I)
_COMMENT = re.compile(rb'("(?:[^"\\]|\\.)*+")|/\*.*?\*/|//[^\r\n]*', re.S)


class Engine:
    def __init__(self, send: Send) -> None:
        self.send = send

    @classmethod
    def at(
        cls,
        url: str,
        *,
        username: str | None = None,
        password: str | None = None,
        api_key: str | None = None,
        ca_cert: str | None = None,
        timeout: float = 120,
    ) -> Self:
        """The engine or sidecar at a URL, which may hold `user:password@`. Nothing is ever retried."""
        parts = urlsplit(engine_url(url))
        base = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        if parts.username:
            username, password = unquote(parts.username), unquote(parts.password or "")
        headers = JSON_HEADERS | ({"authorization": f"ApiKey {api_key}"} if api_key else {})
        if username:
            headers |= urllib3.make_headers(basic_auth=f"{username}:{password or ''}")
        pool = urllib3.PoolManager(maxsize=32, ca_certs=ca_cert, retries=False, timeout=timeout)

        def send(method: str, target: str, body: bytes) -> tuple[int, bytes]:
            try:
                response = pool.request(method, base + target, body=body or None, headers=headers)
            except urllib3.exceptions.HTTPError as error:
                reason = f"No whole reply came from {base}: {type(error).__name__}. Check that it is running."
                raise HttpError(502, "engine_unreachable_exception", reason) from None
            return response.status, response.data

        return cls(send)

    def raw(self, method: str, target: str, body: Any = b"", *, if_missing: bytes | None = None) -> bytes:
        """The reply's body, or `if_missing` for a 404. Any other error is raised as an HttpError."""
        status, reply = self.send(method, target, body if isinstance(body, bytes) else msgspec.json.encode(body))
        if status == 404 and if_missing is not None:
            return if_missing
        if status >= 300:
            raise HttpError.from_reply(status, reply)
        return reply

    def json(self, method: str, target: str, body: Any = b"", *, if_missing: bytes | None = None) -> Json:
        return decoded(self.raw(method, target, body, if_missing=if_missing), Json)

    def bulk(self, target: str, lines: Iterable[Any]) -> list[Json]:
        """Each action's result, in order."""
        items = self.json("POST", target, msgspec.json.Encoder().encode_lines(lines))["items"]
        return [result for item in items for result in item.values()]


def decoded(reply: bytes, shape: Any) -> Any:
    """A reply as a value of type `shape`. Raises a 502 if it isn't one.

    The engine echoes each `_source` as it was written, and takes more than JSON allows. So comments are dropped, and
    half a surrogate pair, as cutting an emoji leaves, is read as U+FFFD.
    """
    try:
        try:
            return msgspec.json.decode(reply, type=shape)
        except msgspec.DecodeError:
            repaired = _SURROGATE.sub(lambda found: found[1] or rb"\ufffd", _COMMENT.sub(rb"\1", reply))
            return msgspec.json.decode(repaired, type=shape)
    except (ValueError, RecursionError):
        raise HttpError(502, "engine_reply_exception", "The engine's reply is not the JSON expected.") from None


def require_whole(shards: Json) -> None:
    """Refuse a search's reply that some shards are missing from."""
    if shards.get("successful", 0) < shards.get("total", 0) or shards.get("failed"):
        raise HttpError(503, "shard_failure_exception", "Some of the index's shards didn't answer. Try again.")


def path(index: str) -> str:
    """The start of a target on these indices."""
    if not index.strip(".") or index.startswith("_") or len(index.encode()) > 1_000:
        raise InputError(f"[{index[:100]}] is not the name of an index, alias or data stream.")
    return f"/{quote(index, safe=',*')}"
