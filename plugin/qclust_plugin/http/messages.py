"""An incoming call and its reply, as plain values that don't depend on Flask."""

import copy
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from http.client import responses
from itertools import chain
from typing import Any, Self
from urllib.parse import parse_qsl, unquote
from wsgiref.types import StartResponse, WSGIEnvironment

import msgspec
from gunicorn.http.errors import ParseException

from qclust_index.errors import HttpError
from qclust_plugin.errors import bad_request

BLOCK = 256 * 1024  # bytes of a body that are passed on at a time
MAX_DEPTH = 100  # of JSON, which is walked by recursion
MAX_JSON_MB = 10  # that a worker parses, since parsing holds up all its other threads

# WSGI spells "-" and "_" alike in a header's name, but OpenSearch's security plugin reads headers that have
# underscores. So the server replaces each with this character, which no name can hold, and `Call` puts it back.
UNDERSCORE = ":"

# These describe one connection and stop at a proxy (RFC 9110, section 7.6.1).
HOP_BY_HOP = {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"}
HOP_BY_HOP |= {"proxy-authenticate", "proxy-authorization", "proxy-connection"}


class Call:
    """A caller's request. Its body is read only on demand, and can be relayed whether or not it was."""

    def __init__(self, environ: WSGIEnvironment, max_body_mb: int) -> None:
        self.method: str = environ["REQUEST_METHOD"]
        self.target: str = environ["RAW_URI"]  # path and query, exactly as sent
        self.raw_path, _, self.raw_query = self.target.partition("?")
        self.path = [unquote(part) for part in self.raw_path.split("/") if part]
        # The engine splits parameters at semicolons too, and the last of a name wins.
        self.params = dict(parse_qsl(self.raw_query.replace(";", "&"), keep_blank_values=True))
        self.headers = _end_to_end(environ)  # by lower-case name, without Host and Content-Length
        self.host: str | None = environ.get("HTTP_HOST")
        self.chunked = "HTTP_TRANSFER_ENCODING" in environ
        self.length = int(environ.get("CONTENT_LENGTH") or 0)
        self.socket = environ.get("gunicorn.socket")
        self._stream = environ["wsgi.input"]
        self.max_body_mb = max_body_mb
        self._kept: list[bytes] = []
        self._received = 0
        self._body: bytes | None = None
        self._replacement: Iterator[bytes] | None = None

    def body(self, times_the_limit: int = 1) -> bytes:
        """The whole body, decompressed. Raises a 413 past the limit, a 415 for an unknown encoding, else a 400."""
        limit = times_the_limit * self.max_body_mb << 20
        if self._body is None:
            while max(self.length, self._received) <= limit and (block := self._receive()):
                self._kept.append(block)
            if max(self.length, self._received) <= limit:
                self._kept = [b"".join(self._kept)]
                self._body = _decompress(self._kept[0], self.headers.get("content-encoding", ""), limit + 1)
        if self._body is None or len(self._body) > limit:
            reason = f"The body is over {limit >> 20} MB. Send less, or raise qclust's --max-body-mb."
            raise HttpError(413, "content_too_long_exception", reason)
        return self._body

    def raw_body(self) -> Iterator[bytes]:
        """The body as it was sent, block by block, of any size. It can be walked once."""
        return filter(None, self._replacement or chain(self._kept, iter(self._receive, b"")))

    def with_body(self, blocks: Iterator[bytes], length: int | None = None) -> Self:
        """The same call with another body, which is not compressed, and asking for a reply that qclust can read."""
        changed = copy.copy(self)
        changed.headers = {name: value for name, value in self.headers.items() if name != "content-encoding"}
        if "gzip" in changed.headers.pop("accept-encoding", ""):
            changed.headers["accept-encoding"] = "gzip"
        if "filter_path" in self.params:
            kept = (each for each in re.split("[&;]", self.raw_query) if not unquote(each).startswith("filter_path"))
            changed.target = f"{self.raw_path}?{'&'.join(kept)}"
        changed.chunked, changed.length, changed._replacement = length is None, length or 0, blocks
        return changed

    def other_format(self) -> str | None:
        """The format of the request or of the reply that it asks for, if that is not JSON."""
        named = [self.params.get("format", ""), self.headers.get("accept", ""), self.headers.get("content-type", "")]
        found = re.search("yaml|cbor|smile", " ".join(named), re.I)
        return found[0] if found else None

    def _receive(self) -> bytes:
        try:
            block = self._stream.read(BLOCK)
        except (OSError, ParseException):
            raise bad_request("The request's body stalled or was cut off. Send it again.") from None
        self._received += len(block)
        if not block and self._received < self.length:
            raise bad_request("The request's body is shorter than its Content-Length. Send it again.")
        return block


@dataclass(frozen=True, slots=True)
class Reply:
    """A whole reply. Content-Length is set when it is sent."""

    status: int
    headers: list[tuple[str, str]]
    body: bytes

    @classmethod
    def of(cls, error: HttpError) -> Self:
        headers = [("Content-Type", "application/json"), *error.headers]
        return cls(error.status, headers, msgspec.json.encode(error.to_dict()))

    def plain(self) -> bytes:
        """The body, decompressed."""
        is_gzip = ("content-encoding", "gzip") in ((name.lower(), value) for name, value in self.headers)
        return gzip.decompress(self.body) if is_gzip else self.body

    def send(self, start_response: StartResponse) -> Iterable[bytes]:
        headers = [(name, value) for name, value in self.headers if name.lower() != "content-length"]
        start_response(status_line(self.status), [*headers, ("Content-Length", str(len(self.body)))])
        return [self.body]


def status_line(status: int) -> str:
    return f"{status} {responses.get(status, 'Unknown')}"


def parse_json(data: bytes, *, any_size: bool = False) -> Any:
    """A caller's JSON. Raises an HttpError if it is malformed, too large, or nested too deep to be walked safely.

    `any_size` is for clustering processes, which have no other threads to hold up.
    """
    if len(data) > MAX_JSON_MB << 20 and not any_size:
        raise HttpError(413, "content_too_long_exception", f"The JSON is over {MAX_JSON_MB} MB. Send less.")
    too_deep = bad_request(f"The JSON is nested more than {MAX_DEPTH} levels deep. Flatten it.")
    try:
        value = msgspec.json.decode(data)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise HttpError(400, "parse_exception", f"The body is not valid JSON: {error}") from None
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = [inner for inner in level if isinstance(inner, dict | list)]
        if not level:
            return value
        level = [inner for outer in level for inner in (outer.values() if isinstance(outer, dict) else outer)]
    raise too_deep


def _end_to_end(environ: WSGIEnvironment) -> dict[str, str]:
    headers = {
        key[5:].lower().replace("_", "-").replace(UNDERSCORE, "_"): value
        for key, value in environ.items()
        if key.startswith("HTTP_")
    }
    if "CONTENT_TYPE" in environ:
        headers["content-type"] = environ["CONTENT_TYPE"]
    named = headers.get("connection", "").lower().replace(",", " ").split()
    dropped = HOP_BY_HOP.union(named, ("host", "expect", "content-length"))
    return {name: value for name, value in headers.items() if name not in dropped}


def _decompress(data: bytes, encoding: str, at_most: int) -> bytes:
    encoding = encoding.strip().lower().removeprefix("x-")
    try:
        if not data or encoding in ("", "identity"):
            return data
        if encoding == "gzip":
            return gzip.GzipFile(fileobj=io.BytesIO(data)).read(at_most)
        if encoding == "deflate":
            has_header = data[0] & 0x0F == zlib.DEFLATED  # the engine also takes a stream without one
            return zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS).decompress(data, at_most)
    except (OSError, EOFError, zlib.error):
        raise bad_request(f"The body is not the Content-Encoding [{encoding}] that it claims. Send it again.") from None
    reason = f"qclust can't read Content-Encoding [{encoding}]. Send gzip, deflate or neither."
    raise HttpError(415, "unsupported_encoding_exception", reason)
