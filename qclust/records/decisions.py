"""A user's answers on pairs of records: finding those records in a list, and obeying the answers."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from qclust.documents import Document, as_documents
from qclust.errors import InputError
from qclust.fields import record_columns
from qclust.records.metric import Metric, Pairs

# Two records, and whether they are one entity. They are known by their content, so it holds in any list with both.
Decision = tuple[str | Document, str | Document, bool]


class Answers(NamedTuple):
    same: Pairs
    different: Pairs


def find_answers(decisions: Iterable[Decision], metric: Metric) -> Answers:
    """The decisions as pairs of points. One on a record that isn't in the list is passed over."""
    given = list(decisions)
    for each in given:
        if not (isinstance(each, tuple | list) and len(each) == 3 and isinstance(each[2], bool | np.bool_)):
            raise InputError(f"A decision can't be {repr(each)[:80]}. Give two records, and then True or False.")
    docs = as_documents([doc for each in given for doc in each[:2]])
    columns = record_columns(docs, list(metric.columns), metric.options.max_chars)
    records = zip(*(metric.read(path, values) for path, values in columns.items()), strict=True)
    point_of = {record: point for point, record in enumerate(metric.records)}
    left, right = np.array([point_of.get(record, -1) for record in records], np.int64).reshape(-1, 2).T
    same, found = np.array([each[2] for each in given], bool), (left >= 0) & (right >= 0)
    for point in left[found & ~same & (left == right)]:
        raise InputError(
            f"A decision parts two records that both read [{_shown(metric, point)}]. "
            "Add a field in which they differ to [fields], or remove the decision."
        )
    return Answers(*(Pairs.of(left[chosen], right[chosen]) for chosen in (found & same, found & ~same)))


def obey(answers: Answers, merges: Pairs, metric: Metric) -> np.ndarray:
    """Each point's group after the merges, which come surest first.

    Points that are the same are joined before any merge, and so bring their groups together. A merge that would join
    two that are different is skipped, which cuts their group at its weakest place between them.
    """
    from scipy.cluster.hierarchy import DisjointSet  # only those who give decisions wait for the import

    groups = DisjointSet(range(len(metric.records)))
    for left, right in np.column_stack(answers.same).tolist():
        groups.merge(left, right)
    barred: defaultdict[int, set[int]] = defaultdict(set)  # for each group, the answers that part it from another
    for answer, (left, right) in enumerate(np.column_stack(answers.different).tolist()):
        if groups.connected(left, right):
            raise InputError(
                f"The decisions say that [{_shown(metric, left)}] and [{_shown(metric, right)}] are different, "
                "and also that they are the same, perhaps by way of other records. Change one of them."
            )
        barred[groups[left]].add(answer)
        barred[groups[right]].add(answer)
    for left, right in np.column_stack(merges).tolist():
        one, other = barred[groups[left]], barred[groups[right]]
        if one.isdisjoint(other) and groups.merge(left, right):
            barred[groups[left]] = one | other
    return np.array([groups[point] for point in range(len(metric.records))])


def _shown(metric: Metric, point: int) -> str:
    return " · ".join(filter(None, metric.records[point]))[:80]
