"""What every Flask view under /_qclust/ needs."""

from flask import Response, request

from qclust_plugin.http.messages import Call


def current_call() -> Call:
    """The call being answered. Read its body from here, never from Flask, so that the limits apply."""
    return request.environ["qclust.call"]


def json_response(body: bytes, status: int = 200) -> Response:
    return Response(body, status, content_type="application/json")
