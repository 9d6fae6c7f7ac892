"""What every Flask view under /_qclust/ needs."""

from typing import Any

from flask import Response, request

from qclust_index.engine import encoded
from qclust_plugin.http.messages import Call


def current_call() -> Call:
    """The call being answered. Read its body from here, never from Flask, so that the limits apply."""
    return request.environ["qclust.call"]


def json_response(body: Any, status: int = 200) -> Response:
    """`body` is a value, or JSON as bytes."""
    return Response(encoded(body), status, content_type="application/json")
