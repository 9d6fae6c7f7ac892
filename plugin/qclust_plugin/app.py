"""The sidecar's WSGI application, which decides who answers each call.

Only qclust's own routes go through Flask, so that relaying doesn't pay for it.
"""

import time
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from qclust_plugin import metrics
from qclust_plugin.api.routes import create_api
from qclust_plugin.errors import as_http_error
from qclust_plugin.filing import writes
from qclust_plugin.http import cors
from qclust_plugin.http.messages import Call, Reply
from qclust_plugin.search import routes as searches
from qclust_plugin.sidecar import Sidecar


class App:
    def __init__(self, sidecar: Sidecar) -> None:
        self.sidecar, self.api = sidecar, create_api(sidecar)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started, handler, sidecar = time.monotonic(), "qclust", self.sidecar
        call = Call(environ, sidecar.settings.max_body_mb)
        cors_headers = cors.admit(call, sidecar.settings.cors_origin)

        def respond(status: str, headers: list[tuple[str, str]], exc_info: Any = None, /) -> Any:
            metrics.REQUESTS.labels(handler, status[:3]).observe(time.monotonic() - started)
            return start_response(status, headers + cors_headers, exc_info)

        try:
            if cors_headers and (preflight := cors.preflight(call)):
                return preflight.send(respond)
            if call.path[:1] == ["_qclust"]:
                return self.api({**environ, "qclust.call": call}, respond)
            handler = "search"
            if reply := searches.intercept(call, sidecar):
                return reply.send(respond)
            handler = "relay"
            answer = writes.intercept(call, sidecar.upstream, sidecar.profiles) or sidecar.upstream.relay(call)
            return answer.send(respond)
        except Exception as error:
            body = Reply.of(as_http_error(error)).send(respond)
            return [] if call.method == "HEAD" else body
