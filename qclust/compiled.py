"""Compiling the hot loops with Numba, once for each installation."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that the processor adds many numbers at once. No value may be NaN. Dividing by zero gives
# infinity and no error, and no index is checked.
_SETTINGS: dict[str, Any] = {"nogil": True, "fastmath": {"reassoc", "contract", "nnan", "nsz"}, "error_model": "numpy"}


def compiled(function: Function, **settings: Any) -> Function:
    """The function as machine code, which is made at its first call and kept on disk for later processes."""
    try:
        return cast(Function, numba.njit(function, cache=True, **_SETTINGS, **settings))
    except RuntimeError:  # Numba found no folder that it may write to, so each process compiles for itself
        return cast(Function, numba.njit(function, **_SETTINGS, **settings))


def inner(function: Function) -> Function:
    """A compiled function that creates no array, and so can skip counting references, which halves its time."""
    return compiled(function, _nrt=False)


class _Notice(event.Listener):
    """Says why the first run is slow. Numba reports no event for code that it loads from disk."""

    given = False

    def on_start(self, started: event.Event) -> None:
        if not self.given and str(started.data["dispatcher"].py_func.__module__).startswith("qclust."):
            self.given = True
            is_kept = started.data["dispatcher"].stats.cache_path
            later = "Later runs reuse them." if is_kept else "To keep them, set NUMBA_CACHE_DIR to a writable folder."
            logging.getLogger("qclust").warning("qclust is compiling its loops, for up to a minute. %s", later)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())
