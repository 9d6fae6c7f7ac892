"""Filing the documents of a _bulk as it streams by. Only source lines change, so replies line up item for item."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec import field

BATCH_BYTES = 1 << 20


class Write(NamedTuple):
    target: str  # an index, alias or data stream
    id: str | None
    source: bytes


class Action(msgspec.Struct):
    index: str | None = field(name="_index", default=None)
    id: str | int | None = field(name="_id", default=None)


_ACTION = msgspec.json.Decoder(dict[str, Action])


def rewritten(blocks: Iterable[bytes], default: str, file: Callable[[list[Write]], list[bytes]]) -> Iterator[bytes]:
    """The body, with each batch of `index` and `create` sources replaced by what `file` makes of them.

    After an action that can't be read, there is no telling actions from sources, so the rest goes on as it is.
    """
    batches = _batches(blocks)
    pending: tuple[str, Action] | None = None  # the action whose source is the next line
    for batch in batches:
        lines = batch.split(b"\n")
        writes: dict[int, Write] = {}
        lost = False
        for row, line in enumerate(lines[:-1]):
            if pending:
                (verb, action), pending = pending, None
                if verb != "update":
                    writes[row] = Write(action.index or default, None if action.id is None else str(action.id), line)
            elif line.strip(b" \t\r"):
                pending = _action(line)
                if lost := pending is None:
                    break
                if pending[0] == "delete":
                    pending = None
        for row, source in zip(writes, file(list(writes.values())), strict=True):
            lines[row] = source
        yield b"\n".join(lines)
        if lost:
            yield from batches


def _action(line: bytes) -> tuple[str, Action] | None:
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
