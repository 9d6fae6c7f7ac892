"""Progress of long work. The library reports it, and only a caller who asks to see it draws anything."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Step = TypeVar("Step")
Tracker = Callable[[Sequence[Any], str], Iterable[Any]]

_tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)


def track(steps: Sequence[Step], description: str) -> Iterable[Step]:
    """The steps of some long work, such as batches, to loop over."""
    tracker = _tracker.get()
    return tracker(steps, description) if tracker else steps


@contextmanager
def progress_bars() -> Iterator[None]:
    """While this is open, long work draws a bar on standard error, if that is a terminal or a notebook."""
    from rich.console import Console  # only those who watch wait for these
    from rich.progress import track as with_bar

    console = Console(stderr=True)
    hidden = not (console.is_terminal or console.is_jupyter)

    def tracker(steps: Sequence[Any], description: str) -> Iterable[Any]:
        return with_bar(steps, description, console=console, transient=True, disable=hidden or len(steps) < 2)

    token = _tracker.set(tracker)
    try:
        yield
    finally:
        _tracker.reset(token)
