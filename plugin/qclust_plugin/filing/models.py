"""Learning a profile's model from its filings, and running jobs with it.

Both happen in clustering processes. The worker keeps each model as pickled bytes that it never opens. So a model is
learned once for all its processes, and outlives one that is killed. Those bytes are never stored.
"""

import pickle
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import msgspec

import qclust
from qclust.cache import Cache
from qclust_index.engine import Identity
from qclust_index.filing.entries import Key
from qclust_index.filing.store import Store, Version, opened
from qclust_plugin import encoder, metrics
from qclust_plugin.budget import Budget
from qclust_plugin.clusterer import Clusterer
from qclust_plugin.errors import ClusteringError

T = TypeVar("T")

WORKER_BYTES = 128 << 20  # of pickled models, in a worker
PROCESS_BYTES = 64 << 20  # likewise in each clustering process; less, since they take more room once unpickled
ROWS_SHARED = 100  # from this many documents, a second process saves more time than it costs
ROWS_ENCODED = 500  # for one time budget, where a sentence encoder must read them
LEARNING_SECONDS = 120  # more than any one request's budget, or a large profile could never be learned


class Model(NamedTuple):
    profile: "qclust.Profile"
    filed: dict[Identity, str]  # the folder of each filed document, which holds even after its text is edited


class Learned(NamedTuple):
    key: Key
    version: Version
    model: bytes
    kept: bool


class Models:
    def __init__(self, store_within: Callable[[Budget], Store], clusterer: Clusterer) -> None:
        self._store_within, self._clusterer = store_within, clusterer
        self._cache: Cache[Learned] = Cache(WORKER_BYTES)
        self._learner = ThreadPoolExecutor(1)  # one at a time, which leaves the other processes to searches

    def learned(self, key: Key, budget: Budget) -> Learned:
        """The model of all that has been filed so far, through any sidecar."""
        if learned := self._current(key, budget):
            return learned
        learning = self._learner.submit(self._learn, key)
        try:
            with budget.spending():
                return learning.result(budget.left)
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
        if encoder.served() and len(rows) > ROWS_ENCODED:
            parts = (rows[start : start + ROWS_ENCODED] for start in range(0, len(rows), ROWS_ENCODED))
            return [result for part in parts for result in self.run_on_rows(learned, job, name, part)]
        if len(rows) < ROWS_SHARED:
            return self.run(learned, job, name, rows)
        half = len(rows) // 2
        with ThreadPoolExecutor(1) as pool:
            second = pool.submit(self.run, learned, job, name, rows[half:])
            return self.run(learned, job, name, rows[:half]) + second.result()

    def _current(self, key: Key, budget: Budget) -> Learned | None:
        version, learned = self._store_within(budget).version(key), self._cache.get(key)
        return learned if learned and learned.version == version else None

    def _learn(self, key: Key) -> Learned:
        budget = Budget(LEARNING_SECONDS)
        if learned := self._current(key, budget):  # it was learned while this request waited its turn
            return learned
        stored = self._store_within(budget).load(key)
        learned = self._clusterer.run(_learn, key, stored, deadline=time.monotonic() + budget.left)
        metrics.LEARNINGS.inc()
        return self._cache.put(key, learned, len(learned.model))


# The rest runs in the clusterer's processes.

_opened: Cache[tuple[Version, Model]] = Cache(PROCESS_BYTES)


def _learn(key: Key, stored: list[msgspec.Raw]) -> Learned:
    version, export = opened(stored)
    threshold = msgspec.to_builtins(export.threshold)
    profile = qclust.Profile.learn(
        export.docs, export.folders, threshold=threshold, model=encoder.served(), kept=export.kept
    )
    places = zip(export.addresses or (), export.folders, strict=True)
    model = Model(profile, {address.identity(): folder for address, folder in places if folder})
    learned = Learned(key, version, pickle.dumps(model), export.kept)
    _opened.put(key, (version, model), len(learned.model))
    return learned


def _with_model(learned: Learned, job: Callable[..., T], args: tuple[Any, ...]) -> list[T]:
    """The job's result, or nothing if this process needs the model's bytes."""
    held = _opened.get(learned.key)
    if learned.model:
        held = _opened.put(learned.key, (learned.version, pickle.loads(learned.model)), len(learned.model))
    return [job(*args, held[1])] if held and held[0] == learned.version else []
