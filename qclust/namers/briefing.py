"""What a namer is told. The sidecar's workers use this too, so it loads no compiled code."""

from collections.abc import Sequence
from typing import NamedTuple

from qclust.encoders.embedding import as_one_text

TYPICAL_TEXTS, TEXT_CHARS = 5, 300


class Topic(NamedTuple):
    """What a namer is told of a cluster."""

    phrases: list[str]  # its present label, and then its supporting terms
    texts: list[str]  # a few typical ones
    parent: int | None  # its parent's place in the list


def typical_texts(members: Sequence[Sequence[str]]) -> list[str]:
    """From members' fields, the most typical first. The very first are often near copies, so the choice is spread."""
    chosen = members[:: max(len(members) // (2 * TYPICAL_TEXTS), 1)][:TYPICAL_TEXTS]
    return [as_one_text(fields)[:TEXT_CHARS] for fields in chosen]
