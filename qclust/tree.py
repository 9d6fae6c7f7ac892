"""What clustering returns. A row number is a document's position in the list that was clustered."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec

Node = TypeVar("Node", bound=Any)


def walk(siblings: Iterable[Node]) -> Iterator[Node]:
    """These nodes and all their descendants, parents first. A node is anything that has `children`."""
    for node in siblings:
        yield node
        yield from walk(node.children)


class Cluster(msgspec.Struct, frozen=True, kw_only=True):
    label: str  # unique among its siblings
    label_coverage: float = 1.0  # the share of the members that hold the label's words; low for a subject
    terms: list[str]  # a few words that support the label
    members: list[int]  # row numbers, descendants' included, most typical first
    likeness: list[float]  # of each member to the first, from 0 to 1
    children: list["Cluster"] = []  # they never overlap, and need not cover the members
    folder: str | None = None  # the user's folder that it matches
    slots: list[dict[str, int]] = []  # for each <*> of a template, its commonest values and their counts

    def walk(self) -> Iterator["Cluster"]:
        """This cluster and its descendants, parents first."""
        return walk([self])


class Tree(msgspec.Struct, frozen=True, kw_only=True):
    clusters: list[Cluster]  # largest first
    other: list[int]  # row numbers that are in no cluster
    fields: list[str]  # the fields that were read

    def walk(self) -> Iterator[Cluster]:
        """Every cluster, parents first."""
        return walk(self.clusters)

    def to_dict(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)
