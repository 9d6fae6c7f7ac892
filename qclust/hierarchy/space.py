"""What a metric supplies to the pipeline."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from qclust.hierarchy.dendrogram import Dendrogram
from qclust.tree import Cluster

Content = TypeVar("Content", bound=Hashable)


class Group(NamedTuple):
    """A cluster before it has a label."""

    points: np.ndarray  # descendants' included
    children: Sequence["Group"] = ()
    folder: str | None = None


class Space(ABC):
    """Documents as one metric sees them.

    Documents with the same content are one point, and points are numbered in the order of their content.
    So copies count once and stay together, and the order of the documents can't change the result.
    """

    fields: list[str]  # the fields that were read
    point_of: np.ndarray  # (documents,) each one's point, or -1 where there is nothing to compare
    max_clusters: int | None = None  # at each level, unless the option says otherwise
    granularity = 1.0  # the p of `split` below the top level, for a metric that cuts by the paper's rule
    levels_must_help = True  # no only child, and none that is nearly its parent

    @abstractmethod
    def dendrogram(self) -> Dendrogram:
        """The points, linked. One that is left out ends in `other`."""

    @abstractmethod
    def split(self, node: Dendrogram, depth: int) -> list[Dendrogram]:
        """The natural parts of a cluster (of everything, at depth 0), for when no option says where to cut."""

    @abstractmethod
    def describe(self, groups: Sequence[Group]) -> list[Cluster]:
        """The groups, labelled. The members of these clusters are still points, not rows."""

    @cached_property
    def copies(self) -> np.ndarray:
        """(points,) how many documents each point stands for."""
        return np.bincount(self.point_of[self.point_of >= 0])

    @cached_property
    def first_rows(self) -> np.ndarray:
        """(points,) the first document that each point stands for."""
        points, rows = np.unique(self.point_of, return_index=True)
        return rows[points >= 0]


def distinct(contents: Sequence[Content | None]) -> tuple[list[Content], np.ndarray]:
    """The points among some documents' contents, and `Space.point_of`. None means nothing to compare."""
    found: set[Any] = set(contents) - {None}
    points = sorted(found)
    number = {None: -1} | {content: point for point, content in enumerate(points)}
    return points, np.fromiter(map(number.__getitem__, contents), np.intp, len(contents))
