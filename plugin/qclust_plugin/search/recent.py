"""A worker's latest trees, since the next page of a search, and a click on its facet, cluster the same hits again.

A tree is found by all that it was made from, the hits' text included. So a caller only ever gets the tree of what
they have just fetched themselves.
"""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import msgspec

from qclust_plugin.search.buckets import Buckets
from qclust_plugin.search.sampling.documents import Hit

MAX_HITS = 20_000  # in all the trees kept
MAX_TREES = 100

_trees: OrderedDict[bytes, tuple[Buckets, int]] = OrderedDict()
_lock = threading.Lock()


def remembered(hits: list[Hit], inputs: list[Any], grow: Callable[[], Buckets]) -> Buckets:
    """`grow()`, unless it has lately run on these hits and other inputs."""
    key = hashlib.sha256(msgspec.json.encode([hits, inputs])).digest()
    with _lock:
        if key in _trees:
            _trees.move_to_end(key)
            return _trees[key][0]
    buckets = grow()
    with _lock:
        _trees[key] = buckets, len(hits)
        while len(_trees) > MAX_TREES or sum(size for _, size in _trees.values()) > MAX_HITS:
            _trees.popitem(last=False)
    return buckets
