"""What is learned from a profile's filings, kept by the version of their content.

Learning and classifying happen in the clusterer's processes. A worker keeps each model as opaque bytes, so that it is
learned once for all of them, and outlives a process that is killed. Those bytes are never stored.
"""

import pickle
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import msgspec

from qclust.profiles import Profile
from qclust_index.filing.entries import Identity, Key
from qclust_index.filing.store import Store, Version, opened
from qclust_plugin import metrics
from qclust_plugin.clusterer import Clusterer
from qclust_plugin.errors import ClusteringError

T = TypeVar("T")

WORKER_MB = 128
PROCESS_MB = 64
ROWS_SHARED = 100
LEARNING_SECONDS = 120  # beyond any one request's budget, or a large profile could never be learned


class Model(NamedTuple):
    profile: Profile
    filed: dict[Identity, str]  # the folder of each filed document, which holds even after its text is edited


class Learned(NamedTuple):
    key: Key
    version: Version
    model: bytes


class Cache:
    """One version of each profile. The longest unused go first, and the newest stays whatever its size."""

    def __init__(self, megabytes: int) -> None:
        self._room = megabytes << 20
        self._held: OrderedDict[Key, tuple[Version, Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Key, version: Version) -> Any:
        with self._lock:
            if key in self._held and self._held[key][0] == version:
                self._held.move_to_end(key)
                return self._held[key][1]
        return None

    def put(self, learned: Learned, value: T) -> T:
        with self._lock:
            self._held[learned.key] = (learned.version, value, len(learned.model))
            self._held.move_to_end(learned.key)
            while len(self._held) > 1 and sum(size for *_, size in self._held.values()) > self._room:
                self._held.popitem(last=False)
        return value


class Models:
    def __init__(self, store: Store, clusterer: Clusterer) -> None:
        self._store, self._clusterer = store, clusterer
        self._cache = Cache(WORKER_MB)
        self._learner = ThreadPoolExecutor(1)  # one at a time, which leaves the other processes to searches

    def learned(self, key: Key) -> Learned:
        """The model of all that has been filed so far, through any sidecar."""
        if learned := self._cache.get(key, self._store.version(key)):
            return learned
        learning = self._learner.submit(self._learn, key)
        try:
            return learning.result(self._clusterer.deadline() - time.monotonic())
        except TimeoutError:
            learning.cancel()  # unless it has begun
            reason = f"Profile [{key}] is still being learned. Try again shortly, or raise --time-budget."
            raise ClusteringError(503, "profile_learning_exception", reason) from None

    def run(self, learned: Learned, job: Callable[..., T], *args: Any, deadline: float | None = None) -> T:
        """`job(*args, model)` in the clusterer. The model is sent only to a process that lacks it."""
        done = self._clusterer.run(_with_model, learned._replace(model=b""), job, args, deadline=deadline)
        return (done or self._clusterer.run(_with_model, learned, job, args, deadline=deadline))[0]

    def run_on_rows(self, learned: Learned, job: Callable[..., list[T]], name: str, rows: list[Any]) -> list[T]:
        """`job(name, rows, model)`, which gives one result a row. Many rows are shared between two processes."""
        if len(rows) < ROWS_SHARED:
            return self.run(learned, job, name, rows)
        half = len(rows) // 2
        with ThreadPoolExecutor(1) as pool:
            second = pool.submit(self.run, learned, job, name, rows[half:])
            return self.run(learned, job, name, rows[:half]) + second.result()

    def _learn(self, key: Key) -> Learned:
        if learned := self._cache.get(key, self._store.version(key)):  # while this request waited its turn
            return learned
        learned = self._clusterer.run(_learn, key, self._store.load(key), deadline=time.monotonic() + LEARNING_SECONDS)
        metrics.LEARNINGS.inc()
        return self._cache.put(learned, learned)


# The rest runs in the clusterer's processes.

_opened = Cache(PROCESS_MB)


def _learn(key: Key, stored: list[msgspec.Raw]) -> Learned:
    version, export = opened(stored)
    profile = Profile.learn(export.docs, export.folders, threshold=msgspec.to_builtins(export.threshold))
    places = zip(export.addresses or (), export.folders, strict=True)
    model = Model(profile, {address.identity(): folder for address, folder in places if folder})
    learned = Learned(key, version, pickle.dumps(model))
    _opened.put(learned, model)
    return learned


def _with_model(learned: Learned, job: Callable[..., T], args: tuple[Any, ...]) -> list[T]:
    """The job's result, or nothing if this process needs the model's bytes."""
    model = _opened.get(learned.key, learned.version)
    if not model and learned.model:
        model = _opened.put(learned, pickle.loads(learned.model))
    return [job(*args, model)] if model else []
