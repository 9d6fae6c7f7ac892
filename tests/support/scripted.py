"""An engine that misbehaves on request, in ways that a real one does only by accident."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

from support.http import serving

OK = b"HTTP/1.1 200 OK\r\n"


class Script(BaseHTTPRequestHandler):
    """The path names what to do. Any other path gets an empty object."""

    protocol_version = "HTTP/1.1"

    def answer(self):
        if self.path == "/refuse-early":
            return self.hang_up(b"HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno")
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.seen.append(SimpleNamespace(path=self.path, headers=dict(self.headers), connection=self.connection))
        match self.path:
            case "/hang-up":
                self.hang_up(b"")
            case "/not-http":
                self.hang_up(b"\x15\x03\x03\x00\x02\x02\n")
            case "/half-small":
                self.hang_up(OK + b"Content-Length: 100\r\n\r\n{")
            case "/half-large":
                self.hang_up(OK + b"Content-Length: 9000000\r\n\r\n" + b" " * 1_000_000)
            case "/half-chunked":
                self.hang_up(OK + b"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n")
            case "/then-close":
                self.hang_up(OK + b"Content-Length: 2\r\n\r\n{}")
            case "/until-close":
                self.hang_up(b"HTTP/1.0 200 OK\r\n\r\n{}")
            case "/after-hints":
                self.wfile.write(b"HTTP/1.1 103 Early Hints\r\nLink: a\r\n\r\n" + OK + b"content-length:2\r\n\r\n{}")
            case "/no-content":
                self.wfile.write(b"HTTP/1.1 204 No Content\r\n\r\n")
            case "/half-head":
                self.hang_up(OK + b"Content-Length: 0\r\n")
            case "/silent":
                self.rfile.read(1)  # returns when the sidecar hangs up
                self.hang_up(b"")
            case "/trickle":
                self.wfile.write(OK + b"Transfer-Encoding: chunked\r\n\r\n5\r\nfirst\r\n")
                self.go.wait(60)
                self.wfile.write(b"4\r\nlast\r\n0\r\n\r\n")
            case path:
                if path == "/wait":
                    self.go.wait(60)
                self.wfile.write(OK + b"Content-Length: 2\r\n\r\n" + b"{}" * (self.command != "HEAD"))
        return None

    do_GET = do_HEAD = do_POST = do_PUT = do_OPTIONS = answer

    def hang_up(self, last_words):
        self.wfile.write(last_words)
        self.close_connection = True


@contextmanager
def scripted_engine(**where):
    """Its `seen` lists the requests received, and its `go` lets waiting requests finish."""
    state = {"seen": [], "go": threading.Event()}
    with serving(type("Script", (Script,), state), **where) as endpoint:
        vars(endpoint).update(state)
        yield endpoint
