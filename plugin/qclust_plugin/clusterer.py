"""The one place where the sidecar runs clustering.

Jobs run in child processes. There they can't hold the relay's interpreter lock, they yield the processor to it,
and they can be killed when their time is up.
"""

import gc
import logging
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

import qclust
from qclust_index.errors import HttpError
from qclust_plugin import metrics
from qclust_plugin.errors import ClusteringError, trace

T = TypeVar("T")
log = logging.getLogger("qclust")

MAX_DOCS = 10_000  # in one clustering, by whichever route they come
WAITING_PER_PROCESS = 32
NICENESS = 5
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


class Clusterer:
    def __init__(self, processes: int, budget: float) -> None:
        self._budget = budget
        self._places = threading.Semaphore(processes * (1 + WAITING_PER_PROCESS))
        # Last in, first out: the process that has just worked has the warmest caches.
        self._idle: queue.LifoQueue[Child] = queue.LifoQueue()
        self.ready = threading.Event()  # set once a process has warmed up
        for _ in range(processes):
            self._add_child()

    def run(self, job: Callable[..., T], *args: Any, deadline: float | None = None) -> T:
        """`job(*args)` in a child process. `job` is a module-level function; arguments and result are pickled.

        InputError and HttpError come back as raised, and any other failure as a ClusteringError.
        Jobs that serve one request share its time budget by passing the same `deadline()`.
        """
        start, outcome = time.monotonic(), "refused"
        try:
            result = self._run(job, args, deadline or self.deadline())
            outcome = "ok"
            return result
        except ClusteringError as error:
            outcome = error.kind.removeprefix("clustering_").removesuffix("_exception")
            raise
        finally:
            metrics.CLUSTERINGS.labels(outcome).observe(time.monotonic() - start)

    def deadline(self) -> float:
        """When a time budget that starts now runs out."""
        return time.monotonic() + self._budget

    def _run(self, job: Callable[..., T], args: tuple[Any, ...], deadline: float) -> T:
        if not self._places.acquire(blocking=False):
            raise _busy()
        try:
            child = self._take(deadline)
            try:
                result, error = child.ask(job, args, deadline)
            except BaseException as failure:
                child.kill()
                self._add_child()
                raise self._explain(failure) from None
            self._idle.put(child)
        finally:
            self._places.release()
        if error:
            raise error
        return result

    def _take(self, deadline: float) -> "Child":
        # A job may wait for half of its time. One that started later would only get a warm process killed.
        while (left := deadline - time.monotonic()) > 0:
            try:
                child = self._idle.get(timeout=left / 2)
            except queue.Empty:
                raise _busy() from None
            if child.alive():
                return child
            self._add_child()
        raise self._explain(TimeoutError())

    def _add_child(self) -> None:
        def start() -> None:
            while not (child := Child()).warmed_up():
                log.error("A clustering process failed to start")
                time.sleep(5)
            self._idle.put(child)
            self.ready.set()

        threading.Thread(target=start, daemon=True).start()

    def _explain(self, failure: BaseException) -> ClusteringError:
        if isinstance(failure, TimeoutError):
            reason = f"Clustering took over {self._budget:g} s. Cluster fewer documents, or raise --time-budget."
            return ClusteringError(503, "clustering_timeout_exception", reason)
        return _failed(failure)


class Child:
    """A process that runs one job at a time, and exits when its parent goes."""

    def __init__(self) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=os.environ | ONE_THREAD | {"TOKENIZERS_PARALLELISM": "false"},
                stdin=subprocess.DEVNULL,
                process_group=0,  # out of reach of Ctrl-C, so that running jobs drain with their worker
            )

    def warmed_up(self) -> bool:
        try:
            return self._pipe.recv()
        except (EOFError, OSError):
            self.kill()
            return False

    def ask(self, job: Callable[..., Any], args: tuple[Any, ...], deadline: float) -> tuple[Any, Exception | None]:
        self._pipe.send((job, args, deadline - time.monotonic()))
        if not self._pipe.poll(max(deadline - time.monotonic(), 0)):
            raise TimeoutError
        return self._pipe.recv()

    def alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self._pipe.close()


def _busy() -> ClusteringError:
    reason = "Too many clusterings are waiting. Try again, or raise --clusterings or --workers."
    return ClusteringError(429, "clustering_busy_exception", reason)


def _failed(error: BaseException) -> ClusteringError:
    log.error("Clustering failed\n%s", trace(error))
    reason = f"Clustering failed with {type(error).__name__}. qclust's log has the details."
    return ClusteringError(500, "clustering_failed_exception", reason)


def _attempt(job: Callable[..., Any], args: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    try:
        return job(*args), None
    except (qclust.InputError, HttpError) as error:
        return None, error
    except Exception as error:
        return None, _failed(error)


def _warm_up() -> None:
    """Load the code and word vectors that the first search would otherwise wait for."""
    import qclust_plugin.search  # noqa: F401

    qclust.cluster([f"{animal} live in the {place}" for animal in ("cats", "owls") for place in ("woods", "hills")])


def _work(pipe: Connection) -> None:
    _attempt(_warm_up, ())
    gc.freeze()  # what is loaded stays, so collections needn't look at it again
    gc.set_threshold(20_000)
    os.nice(NICENESS)
    pipe.send(True)
    while True:
        job, args, seconds = pipe.recv()
        signal.alarm(int(seconds) + 5)  # ends the job even if the parent was killed and can't
        pipe.send(_attempt(job, args))
        signal.alarm(0)
        del args


if __name__ == "__main__":
    try:
        _work(Connection(int(sys.argv[1])))
    except (EOFError, ConnectionError):
        sys.exit()
