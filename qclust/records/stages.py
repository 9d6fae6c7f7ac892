"""From records to a tree, one stage at a time."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from qclust.documents import Document
from qclust.errors import InputError
from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.extraction import extract
from qclust.hierarchy.rows import as_tree
from qclust.options import Options
from qclust.records.agreement import agreement
from qclust.records.decisions import Decision, find_answers
from qclust.records.entities import doubtful, resolve
from qclust.records.evidence import Evidence
from qclust.records.grouping import link_records, read_records, record_rule, record_top_level
from qclust.records.labels import label_records
from qclust.records.linking import sets_of
from qclust.records.metric import Metric, Pairs
from qclust.records.qgram import QGram
from qclust.tree import Tree

STEADY = 0.6  # the least reliability of a field that is expected to stay as it is


class Doubt(NamedTuple):
    """Two rows that may or may not be one entity."""

    left: int
    right: int
    probability: float  # that they are
    similarity: dict[str, float]  # from 0 to 1, in each field that both have


class Review(NamedTuple):
    tree: Tree
    doubts: list[Doubt]  # the most worth a decision first
    steady_fields: list[str]  # those in which copies agree, which a balance or a date of entry is not


def cluster_records(docs: list[Document], options: Options, decisions: Iterable[Decision] | None) -> Tree:
    if decisions is not None or decides_by_evidence(options):
        return review_records(docs, options, decisions, questions=0).tree
    metric = read_records(docs, options)
    return _as_tree(record_top_level(link_records(metric), metric), docs, metric)


def review_records(
    docs: Sequence[Document], options: Options, decisions: Iterable[Decision] | None, questions: int
) -> Review:
    """The duplicates by evidence, and the pairs of rows that are most worth a decision."""
    if not decides_by_evidence(options):
        raise InputError(
            "Reviews and decisions need the qgram metric, with no threshold, granularity, linkage or mask_digits."
        )
    metric = read_records(docs, options)
    if not (metric.records and isinstance(metric, QGram)):
        return Review(_as_tree([], docs, metric), [], [])
    evidence = Evidence(metric)
    answers = None if decisions is None else find_answers(decisions, metric)
    entities = resolve(evidence, answers)
    groups = sets_of(np.arange(len(metric.records)), entities.groups)
    tree = _as_tree([Dendrogram(points, np.zeros(len(points) - 1)) for points in groups], docs, metric)
    doubts = _as_doubts(doubtful(evidence, entities, answers, questions), evidence) if questions else []
    return Review(tree, doubts, list(compress(metric.columns, evidence.is_name | (evidence.reliability > STEADY))))


def decides_by_evidence(options: Options) -> bool:
    """Unless an option says how distances are to be measured, linked or cut."""
    cuts = options.threshold is not None or options.granularity is not None
    return options.metric == "qgram" and options.linkage == "average" and not (cuts or options.mask_digits)


def warm_up_records() -> None:
    """Load the compiled loops and the evidence's weights."""
    docs: list[Document] = [{"name": f"Ann Lee {number}", "town": "Ely"} for number in range(3)]
    for options in (Options(metric="qgram"), Options(metric="qgram_plain")):
        cluster_records(docs, options, None)


def _as_tree(top_level: list[Dendrogram], docs: Sequence[Document], metric: Metric) -> Tree:
    groups = extract(top_level, metric.points.copies, record_rule(metric))
    return as_tree(label_records(groups, docs, metric), metric.points, metric.fields)


def _as_doubts(pairs: Pairs, evidence: Evidence) -> list[Doubt]:
    rows = np.sort(evidence.metric.points.first_rows()[np.column_stack(pairs)]).tolist()
    similarity, information, _ = agreement(evidence.fields, pairs)
    doubts = []
    for pair, probability in enumerate(evidence.probabilities(pairs).tolist()):
        fields = zip(evidence.metric.columns, similarity[:, pair].tolist(), information[:, pair], strict=True)
        left, right = rows[pair]
        doubts.append(Doubt(left, right, probability, {path: alike for path, alike, in_both in fields if in_both}))
    return doubts
