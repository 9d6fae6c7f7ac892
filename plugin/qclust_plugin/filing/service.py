"""What a worker's requests share of the profiles."""

import logging
import threading
import time
from typing import Any

from qclust_index.engine import Engine
from qclust_index.errors import HttpError
from qclust_index.filing import bindings
from qclust_index.filing.bindings import Binding
from qclust_index.filing.entries import Key, check_name
from qclust_index.filing.owners import as_caller, owner
from qclust_index.filing.store import Store
from qclust_plugin.clusterer import Clusterer
from qclust_plugin.errors import trace
from qclust_plugin.filing.models import Models
from qclust_plugin.http.messages import Call
from qclust_plugin.http.upstream import Upstream
from qclust_plugin.settings import Settings

log = logging.getLogger("qclust")

FRESH_SECONDS = 1.0  # a worker's list of bindings is at most this old
PATIENCE_SECONDS = 2  # that writes wait for the list
RETRY_SECONDS = 5
UNBOUND_SECONDS = 10  # that a name is taken to have no bound index behind it
MAX_UNBOUND = 10_000


class Profiles:
    def __init__(self, settings: Settings, upstream: Upstream, clusterer: Clusterer) -> None:
        self._upstream = upstream
        self.store = Store(_own_engine(settings), settings.profile_index)
        self.models = Models(self.store, clusterer)
        self.bound = Bound(Store(_own_engine(settings, timeout=PATIENCE_SECONDS), settings.profile_index))

    def caller(self, call: Call) -> Engine:
        return as_caller(call, self._upstream)

    def key(self, call: Call, name: Any) -> Key:
        """The caller's own profile of that name. There is no way to name anyone else's."""
        return Key(owner(self.caller(call)), check_name(name))


class Bound:
    """The bindings, and the names known to have none, so that most writes cost no request at all."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._bindings: list[Binding] = []
        self._unbound: dict[object, float] = {}
        self._expires, self._trouble = 0.0, ""

    def bindings(self) -> list[Binding]:
        """If the engine won't say, the last that it said."""
        with self._lock:
            if (now := time.monotonic()) >= self._expires:
                try:
                    if (found := bindings.stored(self._store)) != self._bindings:
                        self._bindings, self._unbound = found, {}
                    self._expires, self._trouble = now + FRESH_SECONDS, ""
                except Exception as error:  # nothing here may cost a write
                    trouble = error.reason if isinstance(error, HttpError) else trace(error)
                    if trouble != self._trouble:
                        log.warning("Can't tell which indices are bound to profiles. %s", trouble)
                    self._expires, self._trouble = time.monotonic() + RETRY_SECONDS, trouble
            return self._bindings

    def is_unbound(self, target: object) -> bool:
        return self._unbound.get(target, 0) > time.monotonic()

    def note_unbound(self, target: object, among: list[Binding]) -> None:
        with self._lock:
            if len(self._unbound) >= MAX_UNBOUND:
                self._unbound = {}
            if among is self._bindings:
                self._unbound[target] = time.monotonic() + UNBOUND_SECONDS


def _own_engine(settings: Settings, **timeout: float) -> Engine:
    options: dict[str, Any] = {**settings.credentials(), **timeout}
    engine = Engine.at(settings.upstream, **options)

    def send(method: str, target: str, body: bytes) -> tuple[int, bytes]:
        status, reply = engine.send(method, target, body)
        if status in (401, 403):  # passed on, it would tell callers that their own credentials are bad
            reason = (
                f"The engine refused qclust itself with a {status}. "
                f"Start qclust with a --username or --api-key that has all rights to [{settings.profile_index}]."
            )
            raise HttpError(503, "profile_store_exception", reason)
        return status, reply

    return Engine(send)
