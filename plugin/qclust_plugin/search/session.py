"""qclust's own requests on a caller's behalf. All of them carry that caller's credentials."""

import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote, urlencode

import msgspec

from qclust import InputError
from qclust_index.engine import decoded
from qclust_index.errors import HttpError
from qclust_plugin.filing.models import Learned
from qclust_plugin.http.messages import Call
from qclust_plugin.search.options import load_config
from qclust_plugin.search.request.queries import Json
from qclust_plugin.sidecar import Sidecar

T = TypeVar("T")

MAX_BYTES = 64 << 20  # of any reply to a request of qclust's own

# The URL parameters that decide which indices are searched, and those that decide which documents match.
INDEX_PARAMS = ("expand_wildcards", "ignore_unavailable", "allow_no_indices")
SEARCH_PARAMS = (
    *INDEX_PARAMS,
    *("routing", "preference", "search_type", "search_pipeline", "timeout", "ignore_throttled"),
    *("allow_partial_search_results", "ccs_minimize_roundtrips", "max_concurrent_shard_requests", "project_routing"),
)


class Search(NamedTuple):
    """One search, by whichever route it came."""

    indices: str  # as in a URL's path, decoded; empty for all indices or a point in time
    params: dict[str, str]
    body: Json


class Refused(HttpError):
    """The engine answered one of qclust's own requests with an error."""


class TooLarge(HttpError):
    """A reply was dropped unread, for its size."""


class Engine:
    """The engine and the clusterer as one call sees them."""

    def __init__(self, call: Call, sidecar: Sidecar) -> None:
        self.config = load_config(sidecar.settings.index_config)
        # The engine wants both headers to ask for the same compatibility, and the query may rely on it.
        version = re.search(r"compatible-with=\d+", call.headers.get("accept", ""))
        self.media_type = f"application/vnd.elasticsearch+json; {version[0]}" if version else "application/json"
        self.meanwhile: Callable[[], object] = lambda: None  # called between sending a request and waiting for it
        self._call, self._sidecar = call, sidecar
        self._seconds_clustering = 0.0

    def search(self, search: Search, max_bytes: int = MAX_BYTES) -> bytes:
        target = url(search.indices, "_search", search.params)
        return self._send(target, msgspec.json.encode(search.body), max_bytes)

    def field_types(self, search: Search, patterns: list[str]) -> dict[str, Json] | None:
        """Each mapped field's capabilities by type, metadata aside, or None if the search has no indices.

        `_field_caps` needs only the read privilege, unlike `_mapping`, and leaves out what the caller may not see.
        """
        params = {name: search.params[name] for name in INDEX_PARAMS if name in search.params}
        target = url(search.indices, "_field_caps", {**params, "fields": ",".join(patterns)})
        reply = decoded(self._send(target, b"", MAX_BYTES), Json)
        if not reply.get("indices"):
            return None
        return {name: types for name, types in reply["fields"].items() if name not in types or name[0] != "_"}

    def learned(self, profile: str) -> Learned:
        """The caller's profile of this name. One that they don't have is a bad option."""
        profiles = self._sidecar.profiles
        try:
            return profiles.models.learned(profiles.key(self._call, profile))
        except HttpError as error:
            raise InputError(error.reason) if error.status == 404 else error from None

    def cluster(self, job: Callable[..., T], *args: Any, learned: Learned | None = None) -> T:
        """Run a job in the clusterer, with a profile's model as its last argument if one is `learned`.

        A call's jobs share one time budget, which waits for the engine don't use up.
        """
        clusterer, start = self._sidecar.clusterer, time.monotonic()
        run = partial(self._sidecar.profiles.models.run, learned) if learned else clusterer.run
        try:
            return run(job, *args, deadline=clusterer.deadline() - self._seconds_clustering)
        finally:
            self._seconds_clustering += time.monotonic() - start

    def _send(self, target: str, body: bytes, max_bytes: int) -> bytes:
        headers = {"accept": self.media_type, "content-type": self.media_type}
        with self._sidecar.upstream.start(self._call, "POST", target, body, headers) as exchange:
            self.meanwhile()
            status, _ = exchange.head()
            blocks, size = [], 0
            for block in exchange:
                blocks.append(block)
                if (size := size + len(block)) > max_bytes:
                    reason = f"Clustering needs over {max_bytes >> 20} MB from the engine. Lower [sample_size] or "
                    raise TooLarge(413, "sample_too_large_exception", reason + "[max_chars], or name fewer [fields].")
        if status != 200:
            raise Refused.from_reply(status, b"".join(blocks))
        return b"".join(blocks)


def url(indices: str, endpoint: str, params: dict[str, str]) -> str:
    path = f"/{quote(indices, safe=',*')}/{endpoint}" if indices else f"/{endpoint}"
    return f"{path}?{urlencode(params, quote_via=quote)}" if params else path
