"""The one place where the sidecar runs clustering.

Jobs run in child processes. There a job can't hold up the relay's threads, runs at a lower priority than they do, and
can be killed when its time is up.
"""

import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager
from multiprocessing.connection import Connection, Pipe
from typing import Any, Self, TypeVar

from qclust_index.errors import HttpError
from qclust_plugin import metrics
from qclust_plugin.budget import Budget
from qclust_plugin.errors import ClusteringError, as_http_error, bad_request, log

T = TypeVar("T")

MAX_DOCS = 10_000  # in one clustering, by whichever route they come
MAX_SAMPLE_BYTES = 64 << 20  # of the engine's reply that holds a search's sample
WAITING_PER_PROCESS = 32  # jobs; more would seldom get their turn within the time budget
NICENESS = 5  # of the processes that do the work, so that the relay gets the processor first
RESTART_SECONDS = 5  # between tries to start a process that fails
# The processes already share the cores among them, so the numeric libraries in each must not start threads.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


def check_count(docs: Sized) -> None:
    if len(docs) > MAX_DOCS:
        raise bad_request(f"[docs] holds {len(docs)} documents. Send at most {MAX_DOCS}.")


class Clusterer:
    def __init__(self, processes: int, budget: float) -> None:
        self._processes, self._budget = processes, budget
        self._places = threading.Semaphore(processes * (1 + WAITING_PER_PROCESS))
        # Last in, first out: the process that has just worked has the warmest caches.
        self._idle: queue.LifoQueue[Child] = queue.LifoQueue()
        self.not_ready: str | None = "qclust is warming up."  # the reason, or None once a process has warmed up
        self._room = (processes + 1) * MAX_SAMPLE_BYTES  # one sample for each process, and one on its way
        self._room_freed = threading.Condition()

    def start(self) -> None:
        """Start the processes, without waiting for them to warm up."""
        for _ in range(self._processes):
            self._add_child()

    def run(self, job: Callable[..., T], *args: Any, deadline: float | None = None) -> T:
        """`job(*args)` in a child process. `job` is a module-level function; arguments and result are pickled.

        InputError and HttpError come back as raised, and any other failure as a ClusteringError.
        Without a `deadline`, by the monotonic clock, the job has a whole time budget.
        """
        start, outcome = time.monotonic(), "refused"
        try:
            result = self._run(job, args, deadline or start + self._budget)
            outcome = "ok"
            return result
        except ClusteringError as error:
            outcome = error.kind.removeprefix("clustering_").removesuffix("_exception")
            raise
        finally:
            metrics.CLUSTERINGS.labels(outcome).observe(time.monotonic() - start)

    def budget(self) -> Budget:
        """A whole time budget."""
        return Budget(self._budget)

    @contextmanager
    def admitted(self, size: int, budget: Budget) -> Iterator[None]:
        """Wait for a search's turn to fetch and cluster a sample of up to `size` bytes.

        Only a few samples are in memory at once, however many searches are waiting.
        """
        with budget.spending(), self._room_freed:
            start = time.monotonic()
            if not self._room_freed.wait_for(lambda: self._room >= size, budget.left / 2):
                metrics.CLUSTERINGS.labels("busy").observe(time.monotonic() - start)
                raise self._busy()
            self._room -= size
        try:
            yield
        finally:
            with self._room_freed:
                self._room += size
                self._room_freed.notify_all()

    def _run(self, job: Callable[..., T], args: tuple[Any, ...], deadline: float) -> T:
        if not self._places.acquire(blocking=False):
            raise self._busy()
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
        # A job waits for only half of its time. If it started later it might run out, and cost us a warm process.
        while (left := deadline - time.monotonic()) > 0:
            try:
                child = self._idle.get(timeout=left / 2)
            except queue.Empty:
                raise self._busy() from None
            if child.alive():
                return child
            self._add_child()
        raise self._explain(TimeoutError())

    def _add_child(self) -> None:
        def start() -> None:
            while not (child := Child.start()).warmed_up():
                self.not_ready = "A clustering process failed to start. qclust's log has the details."
                log.error("A clustering process failed to start")
                time.sleep(RESTART_SECONDS)
            self._idle.put(child)
            self.not_ready = None

        threading.Thread(target=start, daemon=True).start()

    def _busy(self) -> ClusteringError:
        reason = "Too many clusterings are waiting. Try again, or raise --clusterings or --workers."
        return ClusteringError(429, "clustering_busy_exception", self.not_ready or reason)

    def _explain(self, failure: BaseException) -> HttpError:
        if isinstance(failure, TimeoutError):
            reason = f"Clustering took over {self._budget:g} s. Cluster fewer documents, or raise --time-budget."
            return ClusteringError(503, "clustering_timeout_exception", reason)
        return as_http_error(failure, clustering=True)


class Child:
    """The parent's end of a `qclust_plugin.child` process."""

    def __init__(self, pipe: Connection, process: subprocess.Popen[bytes]) -> None:
        self._pipe, self._process = pipe, process

    @classmethod
    def start(cls) -> Self:
        ours, theirs = Pipe()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "qclust_plugin.child", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=os.environ | ONE_THREAD | {"TOKENIZERS_PARALLELISM": "false"},
                stdin=subprocess.DEVNULL,
                process_group=0,  # out of reach of Ctrl-C, so that running jobs drain with their worker
            )
        return cls(ours, process)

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
