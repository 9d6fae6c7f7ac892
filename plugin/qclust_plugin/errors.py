"""Errors that reach a caller, in Elasticsearch's error shape."""

import traceback
from typing import Any


class HttpError(Exception):
    """Raise it anywhere below the app, which sends it as the reply. `qclust.InputError` is sent as a 400."""

    def __init__(self, status: int, kind: str, reason: str) -> None:
        super().__init__(status, kind, reason)
        self.status, self.kind, self.reason = status, kind, reason

    def __str__(self) -> str:
        return self.reason

    def cause(self) -> dict[str, str]:
        return {"type": self.kind, "reason": self.reason}

    def to_dict(self) -> dict[str, Any]:
        return {"error": {"root_cause": [self.cause()], **self.cause()}, "status": self.status}


class EngineError(HttpError):
    """The engine gave no whole reply: 502, or 504 when it was silent for too long."""


class ClusteringError(HttpError):
    """A clustering failed, ran out of time or found no free process. A search still returns its hits."""


def bad_request(reason: str) -> HttpError:
    return HttpError(400, "illegal_argument_exception", reason)


def trace(error: BaseException) -> str:
    """Where an error arose, for the log. Its message is left out, since it may quote a document."""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
