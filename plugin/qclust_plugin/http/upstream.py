"""The sidecar's connections to the engine.

Requests are written to the socket here because HTTP libraries normalise the path: they would turn a DELETE of
`/docs/_doc/..` into one of the index `/docs`. Nothing is ever sent twice: an idle connection is checked before use.
"""

import io
import re
import socket
import ssl
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http.client import HTTPException, IncompleteRead
from math import inf
from typing import Self
from urllib.parse import urlsplit
from wsgiref.types import StartResponse

from qclust_index.address import authorization
from qclust_index.engine import JSON_HEADERS, Engine
from qclust_index.errors import HttpError
from qclust_plugin import metrics
from qclust_plugin.budget import Budget
from qclust_plugin.errors import bad_request
from qclust_plugin.http.messages import BLOCK, HOP_BY_HOP, Call, Reply, status_line
from qclust_plugin.http.responses import Response
from qclust_plugin.http.sockets import hung_up, readable
from qclust_plugin.settings import Settings

CONNECT_SECONDS = 10  # after which an engine counts as unreachable
IDLE_SECONDS = 30  # shorter than load balancers keep an idle connection, so that we close it first
IDLE_CONNECTIONS = 128  # kept after a burst of requests
MAX_REPLY_BYTES = 64 << 20  # of a reply that qclust reads for itself, and so holds in memory
COMPRESSION = ("content-encoding", "accept-encoding")  # headers; qclust's own requests and their replies are plain


class Upstream:
    def __init__(self, settings: Settings, tls: ssl.SSLContext) -> None:
        url = urlsplit(settings.upstream)
        self._tls = tls if url.scheme == "https" else None
        self._address = (url.hostname, url.port or (443 if self._tls else 80))
        self._host = url.netloc.rpartition("@")[2]
        self._prefix = url.path.rstrip("/")
        self._timeout = settings.upstream_timeout
        self._own_headers = JSON_HEADERS | authorization(settings.username, settings.password, settings.api_key)
        self._idle: deque[tuple[float, socket.socket]] = deque()

    def relay(self, call: Call) -> "Exchange":
        """Pass a call on untouched, streaming its body."""
        if call.chunked:
            headers, body = {**call.headers, "transfer-encoding": "chunked"}, _chunked(call.raw_body())
        elif call.length or call.method in ("POST", "PUT"):
            headers, body = {**call.headers, "content-length": str(call.length)}, call.raw_body()
        else:
            headers, body = call.headers, iter(())
        return self._start(call.method, call.target, headers, body, call.socket)

    def start(
        self, call: Call, method: str, target: str, body: bytes, headers: Mapping[str, str], deadline: float = inf
    ) -> "Exchange":
        """Send a request on the caller's behalf, and return without waiting for the reply.

        It has the caller's headers, credentials included, except for `headers` and those that ask for compression.
        """
        theirs = {name: value for name, value in call.headers.items() if name not in COMPRESSION}
        merged = {**theirs, **headers, "content-length": str(len(body))}
        return self._start(method, target, merged, iter((body,)), call.socket, deadline)

    def as_caller(
        self,
        call: Call,
        media_type: str = "application/json",
        max_bytes: int = MAX_REPLY_BYTES,
        budget: Budget | None = None,
    ) -> Engine:
        """The engine, with the rights of whoever made a call.

        A reply of over `max_bytes` is raised as a 413, and one that takes longer than the `budget` has left as a 504.
        """
        headers = {"accept": media_type, "content-type": media_type}

        def send(method: str, target: str, body: bytes) -> tuple[int, bytes]:
            with (budget or Budget(inf)).spending() as deadline:
                exchange = self.start(call, method, target, body, headers, deadline)
                # Hanging up cancels a search. It wouldn't cancel a write, but only hide how that went.
                reply = exchange.reply(max_bytes, even_if_caller_leaves=target.startswith("/_bulk"))
            if reply.status == 401:  # passed on with its challenges, it makes a browser ask for a password
                refusal = HttpError.from_reply(reply.status, reply.body)
                refusal.headers = [header for header in reply.headers if header[0].lower() == "www-authenticate"]
                raise refusal
            return reply.status, reply.body

        return Engine(send)

    def as_itself(self, method: str, target: str, body: bytes, budget: Budget) -> Reply:
        """Send a request with qclust's own credentials."""
        headers = self._own_headers | {"content-length": str(len(body))}
        with budget.spending() as deadline:
            return self._start(method, target, headers, iter((body,)), None, deadline).reply()

    def _start(
        self,
        method: str,
        target: str,
        headers: Mapping[str, str],
        body: Iterator[bytes],
        caller: socket.socket | None,
        deadline: float = inf,
    ) -> "Exchange":
        if deadline <= time.monotonic():
            raise HttpError(504, "engine_timeout_exception", "The time budget ran out before the engine was asked.")
        lines = [f"{method} {self._prefix}{target} HTTP/1.1", f"host: {self._host}"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        if not re.fullmatch(r"/[!-\xff]*", target) or re.search(r"[\r\n\0]", "".join(lines)):
            raise bad_request("The request's path or headers hold characters that must be percent-encoded.")
        # The first block is read before a connection is taken, so a slow caller holds none.
        opening = "\r\n".join([*lines, "", ""]).encode("latin-1") + next(body, b"")
        exchange = Exchange(self, self._connection(deadline), method, caller, deadline)
        exchange.write(opening, body)
        return exchange

    def _connection(self, deadline: float) -> socket.socket:
        with suppress(IndexError):
            while True:
                since, connection = self._idle.pop()
                # An idle connection has something to read only when the engine has closed it.
                if time.monotonic() - since < IDLE_SECONDS and not readable([connection], 0):
                    connection.settimeout(_time_to(deadline, self._timeout))
                    return connection
                connection.close()
        try:
            connection = socket.create_connection(self._address, _time_to(deadline, CONNECT_SECONDS))
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            if self._tls:
                connection = self._tls.wrap_socket(connection, server_hostname=self._address[0])
        except OSError as error:
            fix = "--ca-cert" if isinstance(error, ssl.SSLCertVerificationError) else "--upstream"
            reason = f"qclust can't reach the engine at {self._host}: {error}. Check the engine and qclust's {fix}."
            raise _failure(502, "engine_unreachable_exception", reason) from None
        connection.settimeout(_time_to(deadline, self._timeout))
        return connection

    def release(self, connection: socket.socket) -> None:
        """Keep a connection whose exchange is complete for the next one."""
        self._idle.append((time.monotonic(), connection))
        if len(self._idle) > IDLE_CONNECTIONS:
            with suppress(IndexError):
                self._idle.popleft()[1].close()


class Exchange:
    """A request that is under way. Read its `reply`, or its `head` and then iterate over its body, or close it."""

    def __init__(
        self, upstream: Upstream, connection: socket.socket, method: str, caller: socket.socket | None, deadline: float
    ) -> None:
        self._upstream = upstream
        self._connection = connection
        self._caller, self._deadline = caller, deadline
        self._method, self._response = method, Response(connection, method=method)
        self._sent = self._received = self._closed = False

    def write(self, opening: bytes, rest: Iterable[bytes]) -> None:
        # The engine may refuse a request, as with a 413, and hang up before its end. That reply is still to be read.
        with self._guard(), suppress(ConnectionError, ssl.SSLEOFError):
            self._connection.sendall(opening)
            for block in rest:
                self._connection.sendall(block)
            self._sent = True

    def head(self) -> tuple[int, list[tuple[str, str]]]:
        """Wait for the reply's status and end-to-end headers."""
        with self._guard():
            self._watch_caller()
            status, headers = self._response.read_head(self._method)
        return status, [(name, value) for name, value in headers if name.lower() not in HOP_BY_HOP]

    @property
    def length(self) -> int | None:
        """Bytes of the reply's body that are still to come, if the engine has said."""
        return self._response.length

    def __iter__(self) -> Iterator[bytes]:
        """The reply's body as it arrives. Raises HttpError if it stops short."""
        with self._guard():
            while block := self._response.read1(BLOCK):
                yield block
                if self._response.length != 0 and time.monotonic() > self._deadline:
                    raise TimeoutError
            if self._response.length:
                raise IncompleteRead(b"")
        self._received = True
        self.close()

    def reply(self, max_bytes: int | None = None, *, even_if_caller_leaves: bool = False) -> Reply:
        """Wait for the whole reply, whatever its status."""
        if even_if_caller_leaves:
            self._caller = None
        (status, headers), body = self.head(), io.BytesIO()  # unlike a join, BytesIO never holds the body twice
        for block in self:
            body.write(block)
            if max_bytes and body.tell() + (self.length or 0) > max_bytes:
                self.close()
                reason = f"These documents are over {max_bytes >> 20} MB together. Take fewer at a time."
                raise HttpError(413, "content_too_long_exception", reason)
        return Reply(status, headers, body.getvalue())

    def send(self, start_response: StartResponse) -> Iterable[bytes]:
        """Pass the reply on to the caller as it arrives."""
        status, headers = self.head()
        # A small reply is read first, so that a broken one can still become a 502. A large one that breaks
        # while it streams drops the caller's connection short of the promised end, which every client reports.
        body = list(self) if self.length is not None and self.length <= BLOCK else self
        start_response(status_line(status), headers)
        return body

    def close(self) -> None:
        """Keep the connection if the exchange is complete. Otherwise hang up, so that the engine cancels a search."""
        if not self._closed:
            self._closed = True
            self._response.close()
            if self._sent and self._received and not self._response.will_close:
                self._upstream.release(self._connection)
            else:
                self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _watch_caller(self) -> None:
        """Wait for the engine, but give up when the caller does, as the engine itself would."""
        if self._caller:
            ready = readable([self._connection, self._caller], self._connection.gettimeout())
            if not ready:
                raise TimeoutError
            if ready == [self._caller] and hung_up(self._caller):
                raise HttpError(499, "caller_disconnected_exception", "The caller hung up before the engine replied.")

    @contextmanager
    def _guard(self) -> Iterator[None]:
        """Close the connection on any failure, and turn a network error into the HttpError that the caller gets."""
        unknown = "The request may have been carried out; qclust did not send it again."
        try:
            yield
        except BaseException as error:
            self.close()
            if isinstance(error, TimeoutError):
                limit = "--time-budget" if time.monotonic() >= self._deadline else "--upstream-timeout"
                reason = f"The engine was silent for longer than qclust's {limit}. {unknown}"
                raise _failure(504, "engine_timeout_exception", reason) from None
            if isinstance(error, OSError | HTTPException):
                reason = f"The engine hung up before it had sent a whole HTTP reply. {unknown}"
                if not isinstance(self._connection, ssl.SSLSocket):
                    reason += " If every request fails so, qclust's --upstream may need https://."
                raise _failure(502, "engine_disconnected_exception", reason) from None
            raise


def _time_to(deadline: float, timeout: float | None) -> float | None:
    """A socket's timeout, cut short at a deadline. It is never 0, which would make the socket non-blocking."""
    return timeout if deadline == inf else max(min(deadline - time.monotonic(), timeout or inf), 0.001)


def _failure(status: int, kind: str, reason: str) -> HttpError:
    metrics.ENGINE_FAILURES.labels(kind).inc()
    return HttpError(status, kind, reason)


def _chunked(blocks: Iterable[bytes]) -> Iterator[bytes]:
    for block in blocks:
        yield b"%x\r\n%b\r\n" % (len(block), block)
    yield b"0\r\n\r\n"
