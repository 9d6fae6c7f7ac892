"""What clustering returns. A row number is a document's position in the list that was clustered."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any, TypeVar

import msgspec

from qclust.display import as_html, as_text
from qclust.errors import InputError

SEPARATOR = " > "  # between the labels in a path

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

    def __repr__(self) -> str:
        return f"<Cluster {self.label!r}: {len(self.members):,} members, {len(self.children):,} children>"


class Tree(msgspec.Struct, frozen=True, kw_only=True):
    clusters: list[Cluster]  # largest first
    other: list[int]  # row numbers that are in no cluster
    fields: list[str]  # the fields that were read

    def walk(self) -> Iterator[Cluster]:
        """Every cluster, parents first."""
        return walk(self.clusters)

    @property
    def labels(self) -> list[str | None]:
        """Each row's path to its deepest cluster, as in "Parent > Child", or None for a row in `other`."""
        paths: list[str | None] = [None] * (len(self.other) + sum(len(top.members) for top in self.clusters))
        for cluster in self.walk():
            above = paths[cluster.members[0]]
            path = cluster.label if above is None else above + SEPARATOR + cluster.label
            for row in cluster.members:
                paths[row] = path
        return paths

    def diverse(self, count: int) -> list[int]:
        """The best-ranked rows that between them cover the clusters, in order. Row 0 is the best.

        Each top-level cluster gives its best row, and then each cluster below that has given none. The rows in
        `other` come next, and only then does any cluster give a second.
        """
        if not isinstance(count, Integral) or count < 0:
            raise InputError(f"A tree can't give {count!r} rows. Ask for a whole number, from 0 up.")
        rows, level = list[int](), self.clusters
        while level:
            rows += sorted(min(cluster.members) for cluster in level)
            level = [child for cluster in level for child in cluster.children]
        turns = sorted(each for top in self.clusters for each in enumerate(sorted(top.members)))
        return sorted(list(dict.fromkeys([*rows, *self.other, *(row for _, row in turns)]))[:count])

    def to_dict(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)

    def __repr__(self) -> str:
        return as_text(self.clusters, len(self.other))

    def _repr_html_(self) -> str:
        return as_html(self.clusters, len(self.other))
