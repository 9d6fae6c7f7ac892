"""Timing two pieces of work side by side."""

import time
from collections.abc import Callable, Iterable
from statistics import median
from typing import Any, NamedTuple


class Row(NamedTuple):
    what: str
    measured: float
    beside: float
    unit: str = "ms"

    def __str__(self) -> str:
        ratio = self.measured / self.beside
        amounts = (f"{amount:,.{2 if amount < 10 else 0}f} {self.unit}" for amount in (self.measured, self.beside))
        return f"| {' | '.join([self.what, *amounts, f'{ratio:.2f}'])} |"


def milliseconds(work: Callable[..., Any], *args: Any) -> float:
    start = time.perf_counter()
    work(*args)
    return 1_000 * (time.perf_counter() - start)


def race(ours: Callable[[Any], Any], theirs: Callable[[Any], Any], inputs: Iterable[Any]) -> tuple[float, float]:
    """Each one's median time, taking turns so that the machine's moods touch both. The first third warms up."""
    times = [(milliseconds(ours, given), milliseconds(theirs, given)) for given in inputs]
    first, second = zip(*times[len(times) // 3 :], strict=True)
    return median(first), median(second)
