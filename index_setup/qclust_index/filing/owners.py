"""Who a caller is, which only the engine can say."""

import re
from typing import Any

import msgspec

from qclust_index.engine import Engine
from qclust_index.errors import HttpError

ANONYMOUS = "anonymous"

# How an engine says that it has no such route: most with a 400, Elasticsearch 8 with a 405, and Amazon's with a 401.
_NO_ROUTE = re.compile(
    r"no handler found|Incorrect HTTP method|Your request: '/_security/_authenticate' is not allowed"
)


def owner(caller: Engine) -> str:
    """The name under which the caller's profiles are kept. Security is off only if the engine says that it is."""
    refusals = []
    for target, parts in ("/_security/_authenticate", _elasticsearch), ("/_plugins/_security/authinfo", _opensearch):
        try:
            return msgspec.json.encode(parts(caller.json("GET", target))).decode()
        except HttpError as error:
            if not _NO_ROUTE.match(error.reason):
                refusals.append(error if error.status == 401 else _unidentified(target, error.status))
        except (LookupError, TypeError):
            refusals.append(_unidentified(target, 200))
    if refusals:
        raise refusals[0]
    return ANONYMOUS


def _unidentified(target: str, status: int) -> HttpError:
    reason = f"Profiles belong to a user, and the engine didn't say who you are: {target} gave a {status}."
    return HttpError(status if status >= 500 else 403, "unidentified_caller_exception", reason)


def _elasticsearch(user: Any) -> list[str]:
    # An API key may have fewer rights than its user, so it is an owner of its own.
    if "api_key" in user and user["lookup_realm"] == user["authentication_realm"]:
        return ["api key", user["api_key"]["id"], user["username"]]
    return [user["lookup_realm"]["type"], user["lookup_realm"]["name"], user["username"]]


def _opensearch(user: Any) -> list[str]:
    return ["opensearch", user["user_name"]]
