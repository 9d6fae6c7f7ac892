"""Runs the app under gunicorn, with a thread for each busy connection."""

import errno
import logging
import os
import re
import resource
import shutil
import socket
import ssl
import struct
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext, suppress
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.http import message
from gunicorn.http.errors import ParseException
from gunicorn.util import close_graceful
from gunicorn.workers.gthread import TConn, ThreadWorker

from qclust import InputError
from qclust_plugin.errors import as_http_error, bad_request, log
from qclust_plugin.http.messages import UNDERSCORE, Reply, status_line
from qclust_plugin.http.sockets import readable
from qclust_plugin.http.tls import server_context
from qclust_plugin.settings import Settings

BUSY_SECONDS = 0.1  # that a thread waits for its connection's next request, before it hands the connection back
STALL_SECONDS = 60  # that a caller may pause within a request or its reply
LINGER_SECONDS = 5  # spent reading the rest of a refused request
DRAIN_SECONDS = 30  # that running requests get to finish after SIGTERM
KEEP_ALIVE_SECONDS = 620  # longer than clients and load balancers keep an idle connection, so that they close it first


def serve(settings: Settings) -> None:
    """Serve until a signal says to stop, then exit the process."""
    tls = server_context(settings.tls_cert, settings.tls_key or "", STALL_SECONDS) if settings.tls_cert else None
    check_address(settings)
    with suppress(ValueError):  # macOS refuses its own "unlimited"
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    logging.basicConfig(format="[%(asctime)s] [%(process)d] [%(levelname)s] %(message)s")
    log.setLevel(logging.INFO)

    # gunicorn refuses a URL with unescaped letters beyond ASCII, which curl sends and the engine accepts.
    message.RFC9112_TARGET_INVALID = re.compile(r"[^!-~\x80-\xff]")

    # prometheus_client reads this when it is imported, so everything that counts is imported after.
    folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="qclust-")
    master = os.getpid()
    try:
        from qclust_plugin import app, encoder, sidecar
        from qclust_plugin.search.options import load_config

        with encoder.start(settings.model, folder) if settings.model else nullcontext():
            config = load_config(settings.index_config)
            Server(settings, tls, lambda: app.App(sidecar.start(settings, config))).run()
    finally:
        if os.getpid() == master:  # forked workers leave through here too
            shutil.rmtree(folder)


class Server(BaseApplication):
    def __init__(self, settings: Settings, tls: ssl.SSLContext | None, make_app: Callable[[], Any]) -> None:
        """Each worker calls `make_app` once it has been forked."""
        self.settings, self.tls, self._make_app = settings, tls, make_app
        super().__init__()

    def load_config(self) -> None:
        settings = self.settings
        address = f"[{settings.host}]:{settings.port}" if ":" in settings.host else f"{settings.host}:{settings.port}"
        greeting = f"qclust listens on {'https' if self.tls else 'http'}://{address}, in front of {settings.upstream}"
        config = {
            "bind": address,
            "workers": settings.workers,
            "worker_class": Worker,
            "worker_connections": settings.connections + 1,  # gunicorn sets one aside
            "keepalive": KEEP_ALIVE_SECONDS,
            "graceful_timeout": DRAIN_SECONDS,
            # Above what the engine takes by default (4 KB and 16 KB), so that the engine is the one to refuse.
            "limit_request_line": 8_190,
            "limit_request_field_size": 65_536,
            "limit_request_fields": 256,
            "header_map": "dangerous",  # keeps names with underscores, which `Worker.handle_request` makes safe
            "forwarder_headers": "",
            "secure_scheme_headers": {},
            "control_socket_disable": True,
            "loglevel": "warning",
            "when_ready": lambda _: log.info(greeting),
        }
        if self.tls:
            config |= {"certfile": settings.tls_cert, "keyfile": settings.tls_key}
            config["ssl_context"] = lambda _config, _default: self.tls
        for name, value in config.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return self._make_app()


class Worker(ThreadWorker):
    """gunicorn's threaded worker, changed so that no connection can make another wait."""

    def get_thread_pool(self) -> ThreadPoolExecutor:
        # Threads are made only when all are busy. With one for every connection, slow callers can't use them up.
        return ThreadPoolExecutor(self.worker_connections)

    def set_accept_enabled(self, enabled: bool) -> None:
        super().set_accept_enabled(enabled)
        if not (enabled or self.alive):  # draining: refuse new callers, who would otherwise wait and never be served
            for listener in self.sockets:
                listener.close()
            self.sockets: list[Any] = []

    def handle(self, conn: TConn) -> Any:
        if not conn.initialized:
            for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
                conn.sock.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", STALL_SECONDS, 0))
        keep = super().handle(conn)
        # A busy connection keeps its thread, which saves two hand-overs between threads on every request.
        while keep is True and self.alive and readable([conn.sock], BUSY_SECONDS):
            keep = super().handle(conn)
        if not keep:
            # A caller who is still sending a refused body sees the refusal only if we read that body to its end.
            # gunicorn would do so on the thread that accepts connections, where it would hold up everyone.
            close_graceful(conn.sock, timeout=LINGER_SECONDS, max_drain=sys.maxsize)
        return keep

    def handle_request(self, request: Any, conn: TConn) -> bool:
        request.headers = [(name.replace("_", UNDERSCORE), value) for name, value in request.headers]
        return super().handle_request(request, conn)

    def finish_request(self, conn: TConn, done: Future[Any]) -> None:
        if conn.sock.fileno() < 0:  # `handle` has closed it
            self.nr_conns -= 1
        else:
            super().finish_request(conn, done)

    def handle_quit(self, *_: object) -> None:
        os._exit(0)  # Ctrl-C means now, and an ordinary exit would wait for every thread

    def handle_error(self, request: Any, client: socket.socket, address: Any, error: Exception) -> None:
        """gunicorn would answer in HTML, and log the URL or header at fault, which may hold a secret."""
        if isinstance(error, ssl.SSLError):  # the caller spoke plain HTTP, or didn't trust the certificate
            return
        if isinstance(error, ParseException):
            error = bad_request(f"The request is not valid HTTP: {error}")
        refusal = Reply.of(as_http_error(error))
        head = f"HTTP/1.1 {status_line(refusal.status)}\r\nConnection: close\r\nContent-Type: application/json\r\n"
        with suppress(OSError):
            client.sendall(f"{head}Content-Length: {len(refusal.body)}\r\n\r\n".encode() + refusal.body)


def check_address(settings: Settings) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port), family=family).close()
    except OSError as error:
        cause, flag = ("it is in use", "--port") if error.errno == errno.EADDRINUSE else (error, "--host or --port")
        raise InputError(f"Can't listen on {settings.host}:{settings.port}: {cause}. Choose another {flag}.") from None
