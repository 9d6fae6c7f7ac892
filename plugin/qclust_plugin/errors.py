"""Errors that reach a caller, in Elasticsearch's error shape."""

import logging
import traceback

from qclust import InputError
from qclust_index.errors import HttpError

log = logging.getLogger("qclust")


class ClusteringError(HttpError):
    """A clustering failed, ran out of time or found no free process. A search still returns its hits."""


def bad_request(reason: str) -> HttpError:
    return HttpError(400, "illegal_argument_exception", reason)


def as_http_error(error: BaseException, *, clustering: bool = False) -> HttpError:
    """What a caller is told of any error. One that nobody raised on purpose is logged, and becomes a 500."""
    if isinstance(error, HttpError):
        return error
    if isinstance(error, InputError):
        return bad_request(str(error))
    # The error's message may quote a document, so it goes in neither the log nor the reply.
    name = type(error).__name__
    log.error("A request failed\n%s%s", "".join(traceback.format_tb(error.__traceback__)), name)
    if clustering:
        return ClusteringError(500, "clustering_failed_exception", f"Clustering failed with {name}. See qclust's log.")
    return HttpError(500, "qclust_exception", f"qclust failed with {name}. Its log has the details.")
