"""What clustering returns. A row number is a document's position in the list that was clustered."""

from collections.abc import Iterator
from typing import Any

import msgspec


class Cluster(msgspec.Struct, frozen=True, kw_only=True):
    label: str  # unique among its siblings
    terms: list[str]  # a few words that support the label
    members: list[int]  # row numbers, descendants' included, most typical first
    likeness: list[float]  # of each member to the first, from 0 to 1
    children: list["Cluster"] = []  # they never overlap, and need not cover the members
    folder: str | None = None  # the user's folder that it matches

    def walk(self) -> Iterator["Cluster"]:
        """This cluster and its descendants, parents first."""
        yield self
        for child in self.children:
            yield from child.walk()


class Tree(msgspec.Struct, frozen=True, kw_only=True):
    clusters: list[Cluster]  # largest first
    other: list[int]  # row numbers that are in no cluster
    fields: list[str]  # the fields that were read

    def walk(self) -> Iterator[Cluster]:
        """Every cluster, parents first."""
        for cluster in self.clusters:
            yield from cluster.walk()

    def to_dict(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)
