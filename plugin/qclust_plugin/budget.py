"""The time that a request may spend on what qclust adds to it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Budget:
    """Several steps can share one. Only the time within `spending` counts."""

    def __init__(self, seconds: float) -> None:
        self.left = seconds

    @contextmanager
    def spending(self) -> Iterator[float]:
        """Gives the deadline, by the monotonic clock."""
        start = time.monotonic()
        try:
            yield start + self.left
        finally:
            self.left -= time.monotonic() - start
