"""Cross-origin access for the web origins that the operator lists. Other origins are left to the engine."""

from collections.abc import Sequence

from qclust_plugin.http.messages import Call, Reply


def admit(call: Call, origins: Sequence[str]) -> list[tuple[str, str]]:
    """The CORS headers for the reply, if the call's origin is listed.

    A call from a listed origin or from the sidecar's own pages loses its Origin header. The engine would judge it
    again, and wouldn't recognise the sidecar's address as its own.
    """
    origin = call.headers.get("origin")
    if not origin:
        return []
    is_listed = origin in origins or "*" in origins
    if is_listed or origin.partition("://")[2] == call.host:
        del call.headers["origin"]
    if not is_listed:
        return []
    headers = [
        ("Access-Control-Allow-Origin", origin),
        ("Access-Control-Expose-Headers", "X-Elastic-Product, Warning"),
        ("Vary", "Origin"),
    ]
    # A wildcard must not let every site act with the password or cookies that a browser has stored.
    return [*headers, ("Access-Control-Allow-Credentials", "true")] if origin in origins else headers


def preflight(call: Call) -> Reply | None:
    method = call.headers.get("access-control-request-method")
    if call.method != "OPTIONS" or not method:
        return None
    headers = [
        ("Access-Control-Allow-Methods", method),
        ("Access-Control-Allow-Headers", call.headers.get("access-control-request-headers", "")),
        ("Access-Control-Max-Age", "600"),
    ]
    return Reply(204, headers, b"")
