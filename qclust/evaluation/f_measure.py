"""The F-measure of a clustering against known classes (Daniels, section 3.1)."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np

from qclust.documents import is_missing
from qclust.errors import InputError
from qclust.tree import Tree


def f_measure(tree: Tree, labels: Iterable[Hashable | None]) -> float:
    """The top level's F on the rows that have a label. A row in no cluster is a cluster of one."""
    classes = number_classes(labels, len(tree.other) + sum(len(cluster.members) for cluster in tree.clusters))
    clusters = np.arange(len(classes))
    for cluster in tree.clusters:
        clusters[cluster.members] = cluster.members[0]
    return partition_f(classes[classes >= 0], clusters[classes >= 0])


def partition_f(classes: np.ndarray, clusters: np.ndarray) -> float:
    """F = Σᵢ |Cᵢ|/N · maxⱼ 2·|Cᵢ ∩ HCⱼ| / (|Cᵢ| + |HCⱼ|), given each item's class and cluster as numbers from 0."""
    class_sizes, cluster_sizes = np.bincount(classes), np.bincount(clusters)
    cells, shared = np.unique(classes * len(cluster_sizes) + clusters, return_counts=True)
    i, j = np.divmod(cells, len(cluster_sizes))
    best = np.zeros(len(class_sizes))
    np.maximum.at(best, i, 2 * shared / (class_sizes[i] + cluster_sizes[j]))
    return float(best @ class_sizes / len(classes))


def number_classes(labels: Iterable[Hashable | None], count: int) -> np.ndarray:
    """(count,) a number for each label, and -1 for one that is missing or ""."""
    if isinstance(labels, Mapping) or not isinstance(labels, Iterable):
        raise InputError(f"Labels come as a list with one for each document, not as one {type(labels).__name__}.")
    numbers: dict[Hashable, int] = {}
    classes = []
    for label in labels:
        if not isinstance(label, Hashable):
            raise InputError(f"A label can't be {repr(label)[:80]}. Give a string or a number.")
        classes.append(-1 if is_missing(label) or label == "" else numbers.setdefault(label, len(numbers)))
    if len(classes) != count:
        raise InputError(f"There are {len(classes)} labels for {count} documents. Give one each, None where unknown.")
    if not numbers:
        raise InputError("No document has a label. Give the same label to those that belong together.")
    return np.array(classes)
