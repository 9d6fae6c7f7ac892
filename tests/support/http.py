"""An HTTP client that sends exactly what it is given, and a server that runs beside a test."""

import json
import socket
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from http.server import ThreadingHTTPServer
from urllib.parse import urlsplit


@dataclass
class Response:
    status: int
    headers: HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Endpoint:
    url: str

    def request(self, method, target, body=None, headers=None):
        """`body` is a JSON value, bytes, or an iterator of bytes, which is sent in chunks."""
        headers = {name.lower(): value for name, value in (headers or {}).items()}
        if body is not None:
            headers.setdefault("content-type", "application/json")
        if isinstance(body, dict | list):
            body = json.dumps(body).encode()
        connection = HTTPConnection(urlsplit(self.url).netloc, timeout=120)
        try:
            connection.request(method, target, body, headers)
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())
        finally:
            connection.close()

    def connect(self):
        """A bare socket, for requests that no client would send."""
        url = urlsplit(self.url)
        return socket.create_connection((url.hostname, url.port), timeout=60)


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        """Callers hang up on purpose."""


@contextmanager
def serving(handler, *, port=0, tls=None):
    """Run an `http.server` handler on loopback and give its endpoint."""
    with Server(("127.0.0.1", port), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield Endpoint(f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()


def eventually(check, seconds=120):
    """Wait until `check` gives something true, and return that. A refused connection counts as not yet."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if result := check():
                return result
        except ConnectionError:
            pass
        time.sleep(0.05)
    raise AssertionError(f"Not true after {seconds} s")
