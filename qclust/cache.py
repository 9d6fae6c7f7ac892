"""The one kind of cache that qclust has."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Cache(Generic[T]):
    """Keeps values up to a total size, and drops the least recently used. The newest stays whatever its size."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._held: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            if key not in self._held:
                return None
            self._held.move_to_end(key)
            return self._held[key][0]

    def put(self, key: Hashable, value: T, size: int = 1) -> T:
        with self._lock:
            self._room += self._held.pop(key, (None, 0))[1] - size
            self._held[key] = value, size
            while self._room < 0 and len(self._held) > 1:
                self._room += self._held.popitem(last=False)[1][1]
        return value
