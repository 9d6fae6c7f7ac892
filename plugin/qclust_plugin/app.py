"""The sidecar's WSGI application: a call is qclust's own, a search that asks for clusters, or relayed.

Only qclust's own routes go through Flask, so that everything else pays for none of it.
"""

import logging
import time
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from qclust import InputError
from qclust_index.errors import HttpError
from qclust_plugin import metrics, search
from qclust_plugin.api.routes import create_api
from qclust_plugin.clusterer import Clusterer
from qclust_plugin.errors import bad_request, trace
from qclust_plugin.filing import writes
from qclust_plugin.filing.service import Profiles
from qclust_plugin.http import cors
from qclust_plugin.http.messages import Call, Reply
from qclust_plugin.http.upstream import Upstream
from qclust_plugin.settings import Settings
from qclust_plugin.sidecar import Sidecar

log = logging.getLogger("qclust")


class App:
    def __init__(self, settings: Settings) -> None:
        upstream, clusterer = Upstream(settings), Clusterer(settings.clusterings, settings.time_budget)
        self.sidecar = Sidecar(settings, upstream, clusterer, Profiles(settings, upstream, clusterer))
        self.api = create_api(self.sidecar)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started, handler = time.monotonic(), "qclust"
        call = Call(environ, self.sidecar.settings.max_body_mb)
        cors_headers = cors.admit(call, self.sidecar.settings.cors_origin)

        def respond(status: str, headers: list[tuple[str, str]], exc_info: Any = None, /) -> Any:
            metrics.REQUESTS.labels(handler, status[:3]).observe(time.monotonic() - started)
            return start_response(status, headers + cors_headers, exc_info)

        try:
            if cors_headers and (preflight := cors.preflight(call)):
                return preflight.send(respond)
            if call.path[:1] == ["_qclust"]:
                return self.api({**environ, "qclust.call": call}, respond)
            handler = "search"
            if reply := search.intercept(call, self.sidecar):
                return reply.send(respond)
            handler = "relay"
            upstream = self.sidecar.upstream
            answer = writes.intercept(call, upstream, self.sidecar.profiles) or upstream.relay(call)
            return answer.send(respond)
        except Exception as error:
            refusal = _as_http_error(error)
            body = Reply.json(refusal.to_dict(), refusal.status).send(respond)
            return [] if call.method == "HEAD" else body


def _as_http_error(error: Exception) -> HttpError:
    if isinstance(error, HttpError):
        return error
    if isinstance(error, InputError):
        return bad_request(str(error))
    log.error("A request failed\n%s", trace(error))
    return HttpError(500, "qclust_exception", f"qclust failed with {type(error).__name__}. Its log has the details.")
