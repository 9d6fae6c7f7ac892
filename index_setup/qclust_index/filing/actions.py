"""Reading the actions of a `_bulk` as it streams by, so that they can be written out again byte for byte."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec import field
from msgspec.structs import replace

BATCH_BYTES = 1 << 20  # filed at a time: enough to make the trip to a clustering process cheap for each document


class Write(msgspec.Struct, frozen=True, gc=False):
    """An action of a bulk, or a request that writes one document."""

    verb: str  # index, create, update or delete
    target: str  # an index, alias or data stream. Once it is known to be bound, the index that the write lands in.
    id: str | None
    routing: str | None
    source: bytes  # as the caller sent it
    action: bytes = b""  # the action's line in a bulk
    row: int = 0  # its place in the bulk
    filed: bytes | None = None  # the source with its folders, if that differs
    outcome: str | None = None  # how filing went, for the metrics; None unless the target is bound

    def unfiled(self, outcome: str) -> "Write":
        return replace(self, filed=None, outcome=outcome)


class _Action(msgspec.Struct, gc=False):
    index: str | None = field(name="_index", default=None)
    id: str | int | None = field(name="_id", default=None)
    routing: str | int | None = None


_ACTION = msgspec.json.Decoder(dict[str, _Action])


def read(blocks: Iterable[bytes], default: Write) -> Iterator[tuple[list[Write], bytes]]:
    """Batches of writes, each with the bytes after it that can't be read. `default` has the URL's index and routing.

    After one action that can't be read, actions can't be told from sources, so all the rest is left unread.
    """
    batches, row = _batches(blocks), 0
    held = bytearray()  # the lines not yet in a Write: blank ones, and perhaps an action that awaits its source
    action: tuple[str, _Action] | None = None
    for batch in batches:
        *lines, unended = batch.split(b"\n")
        writes: list[Write] = []
        for number, line in enumerate(lines):
            if not action:
                held += line + b"\n"
                if not line.strip(b" \t\r"):
                    continue
                if not (action := _action(line)):
                    yield writes, bytes(held) + b"\n".join([*lines[number + 1 :], unended])
                    yield from (([], rest) for rest in batches)
                    return
                if action[0] != "delete":
                    continue
            (verb, meta), action = action, None
            doc_id = None if meta.id is None else str(meta.id)
            routing = default.routing if meta.routing is None else str(meta.routing)
            source = b"" if verb == "delete" else line
            writes.append(Write(verb, meta.index or default.target, doc_id, routing, source, bytes(held), row))
            held.clear()
            row += 1
        held += unended
        yield writes, b""
    yield [], bytes(held)


def _action(line: bytes) -> tuple[str, _Action] | None:
    try:
        ((verb, action),) = _ACTION.decode(line).items()
    except (ValueError, RecursionError):
        return None
    return (verb, action) if verb in ("index", "create", "update", "delete") else None


def _batches(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut only at the ends of lines."""
    held = bytearray()
    for block in blocks:
        searched = max(len(held), BATCH_BYTES - 1)
        held += block
        while end := held.find(b"\n", searched) + 1:
            yield bytes(held[:end])
            del held[:end]
            searched = BATCH_BYTES - 1
    if held:
        yield bytes(held)
