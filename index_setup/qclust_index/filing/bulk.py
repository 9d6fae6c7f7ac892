"""Sending a `_bulk` whose documents have been filed, so that filing costs no write.

Nothing can guarantee that the index where a document lands has our field: an alias may move during the upload, or a
pipeline may send the document elsewhere. A write that the engine rejects was not applied, so it can go again as the
caller sent it. A later action on the same document must not overtake it, and therefore waits for the next request.
Each such request is a `Round`. Nearly every bulk takes one.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import count

import msgspec
from msgspec import Raw, field

from qclust_index.engine import Json, decoded
from qclust_index.errors import HttpError
from qclust_index.filing.actions import Write, read

MAX_ROUNDS = 8  # Each may wait for a refresh. After this many, a last one sends whatever is left without folders.


class Result(msgspec.Struct, gc=False):
    """What the engine says of one write."""

    status: int = 0
    index: str | None = field(name="_index", default=None)
    id: str | None = field(name="_id", default=None)
    result: str | None = None
    error: Raw = Raw()
    failure_store: str | None = None

    def applied(self) -> bool:
        return self.status < 300 and self.result != "noop" and self.failure_store != "used"

    def rejected(self) -> bool:
        """Whether the write was surely not applied, for a reason that may be our field.

        A mapping gives a 400, and a writer who may not add a field gets a 403. A failure store reports success.
        """
        return self.status in (400, 403) or self.failure_store == "used"


class Round:
    """One request to the engine, and the writes that must wait for its reply."""

    def __init__(self) -> None:
        self.rows = array("I")  # of the writes in the request, in order
        self.bound: dict[int, Write] = {}  # by row
        self.waiting: list[Write] = []
        self._in_doubt: set[tuple[str, str | None]] = set()  # the documents whose filed write may have to go again

    def stream(
        self, blocks: Iterable[bytes], default: Write, file: Callable[[list[Write]], list[Write]]
    ) -> Iterator[bytes]:
        """The first request's body, made as the caller's arrives. `default` has the URL's index and routing."""
        for writes, unreadable in read(blocks, default):
            yield self.add(file(writes))
            if unreadable.strip():  # it may hold later actions on any document, so nothing can be left waiting
                waiting, self.waiting = self.waiting, []
                yield b"".join(map(self._lines, waiting))
            yield unreadable

    def add(self, writes: Iterable[Write]) -> bytes:
        """The lines of those writes that can go in this request."""
        lines = []
        for write in writes:
            if (write.target, write.id) in self._in_doubt:
                self.waiting.append(write)
            else:
                lines.append(self._lines(write))
        return b"".join(lines)

    def settle(self, items: list[Raw]) -> tuple[list[Write], list[Write]]:
        """From the reply's items, the bound writes that were applied, and the writes for the next round."""
        results = _results(items)
        # A pipeline can turn two actions into writes of one document. If the later was applied, it must stay the last.
        last = {(result.index, result.id): place for place, result in enumerate(results) if result.applied()}
        applied, again = [], []
        for place, (row, result) in enumerate(zip(self.rows, results, strict=False)):
            if not (write := self.bound.get(row)):
                continue
            if result.applied():
                applied.append(write)
            elif write.filed and result.rejected() and last.get((result.index, result.id), -1) < place:
                again.append(write.unfiled("rejected"))
        return applied, again + self.waiting

    def _lines(self, write: Write) -> bytes:
        self.rows.append(write.row)
        if write.outcome:
            self.bound[write.row] = write
        if write.filed and write.id is not None:
            self._in_doubt.add((write.target, write.id))
        return write.action if write.verb == "delete" else b"%b%b\n" % (write.action, write.filed or write.source)


def complete(first: Round, reply: bytes, send: Callable[[bytes], bytes]) -> tuple[Json | None, list[Write]]:
    """Send what the first round left to do. `send` gives a reply's body, or raises its error.

    Returns the reply to the whole bulk, or None if that is the first reply, and the bound writes that were applied.
    """
    took, items = _items(reply, first)
    unread = items[len(first.rows) :]  # the items of the actions that qclust couldn't read
    by_row = dict(zip(first.rows, items, strict=False))
    applied, pending = first.settle(items)
    if not pending:
        return None, applied
    for number in count(2):
        current = Round()
        body = current.add(_thinned(pending, keep_filed=number <= MAX_ROUNDS))
        try:
            more_time, items = _items(send(body), current)
        except HttpError as error:  # the earlier rounds stand, so only these writes have failed
            by_row.update((write.row, _failed(write, error)) for write in pending)
            break
        by_row.update(zip(current.rows, items, strict=False))
        more_applied, pending = current.settle(items)
        took, applied = took + more_time, applied + more_applied
        if not pending:
            break
    items = [by_row[row] for row in sorted(by_row)] + unread
    errors = any(result.error for result in _results(items))
    return decoded(reply, dict[str, Raw]) | {"took": took, "errors": errors, "items": items}, applied


def _thinned(writes: list[Write], keep_filed: bool) -> Iterator[Write]:
    """Only the last filed write of each document stays filed, since each of the others would cost a round."""
    last = {(write.target, write.id, write.routing): write for write in writes if write.filed and keep_filed}
    for write in writes:
        stays = not write.filed or last.get((write.target, write.id, write.routing)) is write
        yield write if stays else write.unfiled("failed")


class _Reply(msgspec.Struct):
    items: list[Raw]
    took: int = 0


def _items(reply: bytes, sent: Round) -> tuple[int, list[Raw]]:
    parsed = decoded(reply, _Reply)
    if len(parsed.items) < len(sent.rows):
        raise HttpError(502, "engine_reply_exception", "The engine's reply lacks some of the bulk's items.")
    return parsed.took, parsed.items


def _results(items: list[Raw]) -> list[Result]:
    return [result for item in decoded(b"[%b]" % b",".join(items), list[dict[str, Result]]) for result in item.values()]


def _failed(write: Write, error: HttpError) -> Raw:
    result = {"_index": write.target, "_id": write.id, "status": error.status, "error": error.cause()}
    return Raw(msgspec.json.encode({write.verb: result}))
