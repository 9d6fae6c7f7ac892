"""A clustering process, which runs one job at a time for the `clusterer` that started it.

In the sidecar, only this module loads the library's heavy parts. Run with no argument, it warms up and exits, which
leaves the library's compiled code on disk.
"""

import fcntl
import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, BinaryIO

from numba.core import event

import qclust
import qclust.profiles.profile
import qclust_plugin.filing.filer
import qclust_plugin.search.buckets  # noqa: F401
from qclust_plugin.clusterer import NICENESS
from qclust_plugin.errors import as_http_error

GRACE_SECONDS = 5  # after its deadline, a job ends itself, in case the parent has died and can't kill it
GC_THRESHOLD = 20_000  # objects made between collections. A job makes many, and few of them are in cycles.


class _OneCompilerAtATime(event.Listener):
    """The first process that must compile takes a lock. The others wait for it, and then load what it has made."""

    def __init__(self, shared_file: BinaryIO) -> None:
        self._file = shared_file

    def on_start(self, _: event.Event) -> None:
        fcntl.flock(self._file, fcntl.LOCK_EX)

    def on_end(self, _: event.Event) -> None:
        pass


def warm_up() -> None:
    """Load and compile all that the first search would otherwise wait for."""
    with open(__file__, "rb") as file, event.install_listener("numba:compile", _OneCompilerAtATime(file)):
        qclust.warm_up()


def work(pipe: Connection) -> None:
    gc.freeze()  # what has been loaded stays, so collections needn't look at it again
    gc.set_threshold(GC_THRESHOLD)
    os.nice(NICENESS)
    pipe.send(True)
    while True:
        job, args, seconds = pipe.recv()
        signal.alarm(int(seconds) + GRACE_SECONDS)
        pipe.send(_attempt(job, args))
        signal.alarm(0)
        del args  # an idle process shouldn't hold the last job's memory


def _attempt(job: Callable[..., Any], args: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    try:
        return job(*args), None
    except Exception as error:
        return None, error if isinstance(error, qclust.InputError) else as_http_error(error, clustering=True)


if __name__ == "__main__":
    warm_up()
    with suppress(EOFError, ConnectionError):  # the parent has gone
        for descriptor in sys.argv[1:]:
            work(Connection(int(descriptor)))
