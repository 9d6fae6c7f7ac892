"""The last stage: from groups of points to clusters of the caller's documents."""

from collections.abc import Sequence

import numpy as np

from qclust.hierarchy.extraction import Group
from qclust.hierarchy.points import Points
from qclust.tree import Cluster, Tree


def as_tree(groups: Sequence[Group], points: Points, fields: list[str]) -> Tree:
    rows = points.rows()

    def clusters(siblings: Sequence[Group]) -> list[Cluster]:
        return sorted(map(cluster, siblings), key=lambda each: (-len(each.members), each.label))

    def cluster(group: Group) -> Cluster:
        return Cluster(
            label=group.label,
            label_coverage=round(group.coverage, 3),
            terms=list(group.terms),
            members=[row for point in group.points.tolist() for row in rows[point]],
            likeness=group.likeness.repeat(points.copies.take(group.points)).tolist(),
            children=clusters(group.children),
            folder=group.folder,
        )

    top = clusters(groups)
    placed = np.zeros(len(points.of_row), bool)
    placed[[row for each in top for row in each.members]] = True
    return Tree(clusters=top, other=np.flatnonzero(~placed).tolist(), fields=fields)
