"""A refusal with an HTTP status, in Elasticsearch's error shape."""

from collections.abc import Sequence
from typing import Any, Self

import msgspec


class HttpError(Exception):
    """An error of the engine's or of qclust's. The sidecar sends it as the reply, from wherever it is raised."""

    headers: Sequence[tuple[str, str]] = ()  # for the reply

    def __init__(self, status: int, kind: str, reason: str) -> None:
        super().__init__(status, kind, reason)
        self.status, self.kind, self.reason = status, kind, reason

    @classmethod
    def from_reply(cls, status: int, body: bytes) -> Self:
        """The first cause that an error reply names."""
        try:
            reply = msgspec.json.decode(body)
            error = reply.get("Message") or reply["error"]  # the first is from Amazon's gateway
            cause = {"reason": error} if isinstance(error, str) else (error.get("root_cause") or [error])[0]
            return cls(status, cause.get("type", "engine_exception"), cause["reason"] or cause["type"])
        except (ValueError, LookupError, TypeError, AttributeError):  # such as a gateway's error page
            return cls(status, "engine_exception", f"The engine answered with status {status}.")

    def __str__(self) -> str:
        return self.reason

    def cause(self) -> dict[str, str]:
        return {"type": self.kind, "reason": self.reason}

    def to_dict(self) -> dict[str, Any]:
        return {"error": {"root_cause": [self.cause()], **self.cause()}, "status": self.status}
