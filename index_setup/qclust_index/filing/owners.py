"""Who a caller is, which only the engine can say."""

from typing import Any

import msgspec

from qclust_index.engine import Engine
from qclust_index.errors import HttpError

ANONYMOUS = "anonymous"


def owner(caller: Engine) -> str:
    """The name under which the caller's profiles are kept. Security is off only if the engine says that it is."""
    for target, parts in ("/_security/_authenticate", _elasticsearch), ("/_plugins/_security/authinfo", _opensearch):
        status, reply = caller.send("GET", target, b"")
        if status == 400 and b"no handler found" in reply:
            continue
        try:
            return msgspec.json.encode(parts(msgspec.json.decode(reply))).decode()
        except (ValueError, LookupError, TypeError):
            reason = f"Profiles belong to a user, and the engine didn't say who you are: {target} gave a {status}."
            raise HttpError(status if status >= 500 else 403, "unidentified_caller_exception", reason) from None
    return ANONYMOUS


def _elasticsearch(user: Any) -> list[str]:
    # A key may have fewer rights than its owner, so it must not reach the text that the owner has filed.
    if "api_key" in user and user["lookup_realm"] == user["authentication_realm"]:
        return ["api key", user["api_key"]["id"], user["username"]]
    return [user["lookup_realm"]["type"], user["lookup_realm"]["name"], user["username"]]


def _opensearch(user: Any) -> list[str]:
    return ["opensearch", user["user_name"]]
