"""Errors that reach a caller, in Elasticsearch's error shape."""

import traceback

from qclust_index.errors import HttpError


class EngineError(HttpError):
    """The engine gave no whole reply: 502, or 504 when it was silent for too long."""


class ClusteringError(HttpError):
    """A clustering failed, ran out of time or found no free process. A search still returns its hits."""


def bad_request(reason: str) -> HttpError:
    return HttpError(400, "illegal_argument_exception", reason)


def trace(error: BaseException) -> str:
    """Where an error arose, for the log. Its message is left out, since it may quote a document."""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
