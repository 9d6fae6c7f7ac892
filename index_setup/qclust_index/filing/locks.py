"""A lock on an index that all sidecars share. It is a document in the profile index."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

from qclust_index.engine import Json
from qclust_index.errors import HttpError
from qclust_index.filing.entries import FORMAT, digest
from qclust_index.filing.store import Store

# A lock that is held for longer counts as abandoned. This is twice the minute that a write may wait for a shard.
LEASE_SECONDS = 120
MAX_PAUSE_SECONDS = 1  # between two tries to take the lock


@contextmanager
def locked(store: Store, index: str) -> Iterator[None]:
    """Wait for the lock, and hold it. After a failure whose outcome is unknown, it is left to expire."""
    target = f"{store.path}/_doc/lock-{digest(index)}"
    held = _acquire(store, target)
    try:
        yield
    except HttpError as error:
        if error.status in (502, 504):  # the engine may still be carrying out the holder's write
            held = {}
        raise
    finally:
        if held:
            store.engine.send("DELETE", f"{target}?{_unchanged(held)}", b"")


def _acquire(store: Store, target: str) -> Json:
    """Take the lock once it is free or has not changed for LEASE_SECONDS. Only the waiter's clock is used."""
    holder, since, pause = None, 0.0, 0.02
    while True:
        found = store.engine.json("GET", target, if_missing=b"{}")
        if found.get("found") and _unchanged(found) != holder:
            holder, since = _unchanged(found), time.monotonic()
        if not found.get("found") or time.monotonic() - since > LEASE_SECONDS:
            try:
                condition = holder if found.get("found") else "op_type=create"
                return store.engine.json("PUT", f"{target}?{condition}", {"format": FORMAT})
            except HttpError as error:
                if error.status != 409:
                    raise
        time.sleep(random.uniform(0, pause))
        pause = min(2 * pause, MAX_PAUSE_SECONDS)


def _unchanged(document: Json) -> str:
    return f"if_seq_no={document['_seq_no']}&if_primary_term={document['_primary_term']}"
