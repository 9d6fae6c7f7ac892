"""Settling each topic's members: the strays that it adopts once it has a label, and their order."""

from collections.abc import Sequence

import numpy as np

from qclust.compiled import compiled
from qclust.hierarchy.extraction import Group
from qclust.text.vectors import Rows
from qclust.topics.features import Features, to_centre

MAIN_SHARE, HARDLY = 0.4, 0.2  # a main child has this share of its parent; and the share that is hardly any
NEAR = 0.6  # how near to a cluster a stray must be to join it, as a share of the members' own nearness


@compiled
def adopt(
    members: np.ndarray, holding: np.ndarray, stray: np.ndarray, copies: np.ndarray, sparse: Rows, dense: np.ndarray
) -> tuple[np.ndarray, float]:
    """The members plus the strays that hold the label and lie near; and the share of those documents that hold it.

    Those that it takes are cleared in `stray`.
    """
    points, holds = np.empty(len(members) + len(holding), np.intp), np.zeros(len(stray), np.bool_)
    size = kept = count = len(members)
    for place, point in enumerate(members):
        points[place] = point
    for point in holding:
        holds[point], points[count] = True, point
        count += stray[point]
    if count > size:
        nearness = to_centre(points[:count], members, sparse, dense)
        usual = (nearness[:size].sum() - 1) / (size - 1) if size > 1 else 1  # leaving out each one's cosine with itself
        for place in range(size, count):
            if nearness[place] > NEAR * usual:
                points[kept], stray[points[place]], kept = points[place], False, kept + 1
    held = total = 0
    for point in points[:kept]:
        held, total = held + copies[point] * holds[point], total + copies[point]
    return points[:kept], held / total


def names_only_a_part(holding: np.ndarray, group: Group) -> bool:
    """Whether a label is held by much of a cluster and hardly at all by a main child, which is then another topic."""
    large = max(MAIN_SHARE * len(group.points), 3)
    if not (main := [child.points for child in group.children if len(child.points) >= large]):
        return False
    held = set(holding.tolist()).intersection(group.points.tolist())
    return len(held) >= large and any(len(held.intersection(part.tolist())) <= HARDLY * len(part) for part in main)


def by_typicality(groups: Sequence[Group], features: Features) -> list[Group]:
    """A typical member is near to all the others. Each member's likeness is its cosine with the most typical."""
    ranked = []
    for group in groups:
        points = group.points[(-to_centre(group.points, group.points, *features[:2])).argsort(kind="stable")]
        likeness = to_centre(points, points[:1], *features[:2]).round(3)
        likeness[likeness < 0], likeness[0] = 0, 1
        ranked.append(Group(points, by_typicality(group.children, features), *group[2:-1], likeness))
    return ranked
