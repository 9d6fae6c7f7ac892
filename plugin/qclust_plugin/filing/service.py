"""What a worker's requests share of the profiles."""

import threading
import time
from collections.abc import Callable, Hashable
from math import inf
from typing import Any

from qclust.cache import Cache
from qclust_index.engine import Engine
from qclust_index.errors import HttpError
from qclust_index.filing import bindings
from qclust_index.filing.bindings import Binding
from qclust_index.filing.entries import Key, check_name
from qclust_index.filing.owners import owner
from qclust_index.filing.store import Store
from qclust_plugin.budget import Budget
from qclust_plugin.clusterer import Clusterer
from qclust_plugin.errors import as_http_error, log
from qclust_plugin.filing.models import Models
from qclust_plugin.http.messages import Call
from qclust_plugin.http.upstream import Upstream
from qclust_plugin.settings import Settings

FRESH_SECONDS = 1.0  # a worker's list of bindings is at most this old
# A write waits for that list as long as the time budget, kept within these bounds. The lower is enough for a healthy
# engine. The upper is short because writes to unbound indices wait too.
MIN_PATIENCE_SECONDS, MAX_PATIENCE_SECONDS = 0.5, 2
RETRY_SECONDS = 5  # between tries to read the list after a failure, so that few writes wait in vain
UNBOUND_SECONDS = 10  # that a name is taken to have no bound index behind it
MAX_UNBOUND = 10_000  # such names that are remembered


class Profiles:
    def __init__(self, settings: Settings, upstream: Upstream, clusterer: Clusterer) -> None:
        self._upstream, self._index = upstream, settings.profile_index
        self.store = self.store_within(Budget(inf))
        self.models = Models(self.store_within, clusterer)
        patience = min(max(settings.time_budget, MIN_PATIENCE_SECONDS), MAX_PATIENCE_SECONDS)
        self.bound = Bound(self.store_within, patience)
        self.budget = clusterer.budget

    def key(self, call: Call, name: Any) -> Key:
        """The caller's own profile of that name. There is no way to name anyone else's."""
        return Key(owner(self._upstream.as_caller(call)), check_name(name))

    def store_within(self, budget: Budget) -> Store:
        """The profile index, reached with qclust's own credentials. Its requests fail once the budget is spent."""

        def send(method: str, target: str, body: bytes) -> tuple[int, bytes]:
            reply = self._upstream.as_itself(method, target, body, budget)
            if reply.status in (401, 403):  # passed on, it would tell callers that their own credentials are bad
                reason = (
                    f"The engine refused qclust itself with a {reply.status}. Start qclust with a --username or "
                    f"--api-key that has all rights to [{self._index}] and, on OpenSearch, [cluster_composite_ops]."
                )
                raise HttpError(503, "profile_store_exception", reason)
            return reply.status, reply.body

        return Store(Engine(send), self._index)


class Bound:
    """The bindings, and the names known to have none, so that most writes cost no request at all."""

    def __init__(self, store_within: Callable[[Budget], Store], patience: float) -> None:
        self._store_within, self._patience, self._lock = store_within, patience, threading.Lock()
        self._bindings: list[Binding] = []
        self._unbound: Cache[tuple[float, list[Binding]]] = Cache(MAX_UNBOUND)  # expiry, and the bindings at that time
        self._expires, self._trouble = 0.0, ""

    def bindings(self) -> list[Binding]:
        """The current bindings or, if they can't be read, the last that could."""
        asked = time.monotonic()
        if asked >= self._expires and self._lock.acquire(timeout=self._patience):
            try:
                if asked >= self._expires:  # unless another request has read them while this one waited
                    self._read(Budget(asked + self._patience - time.monotonic()))
            finally:
                self._lock.release()
        return self._bindings

    def _read(self, budget: Budget) -> None:
        started = time.monotonic()
        try:
            if (found := bindings.stored(self._store_within(budget))) != self._bindings:
                self._bindings = found
            self._expires, self._trouble = started + FRESH_SECONDS, ""
        except Exception as error:  # nothing here may cost a write
            if (trouble := as_http_error(error).reason) != self._trouble:
                log.warning("Can't tell which indices are bound to profiles. %s", trouble)
            self._expires, self._trouble = time.monotonic() + RETRY_SECONDS, trouble

    def is_unbound(self, name: Hashable) -> bool:
        until, among = self._unbound.get(name) or (0, None)
        return until > time.monotonic() and among is self._bindings

    def note_unbound(self, name: Hashable, among: list[Binding]) -> None:
        self._unbound.put(name, (time.monotonic() + UNBOUND_SECONDS, among))
