"""From records to a tree, one stage at a time."""

from collections.abc import Iterable

from qclust.documents import Document
from qclust.hierarchy.extraction import extract
from qclust.hierarchy.rows import as_tree
from qclust.options import Options
from qclust.records.grouping import link_records, read_records, record_rule, record_top_level
from qclust.records.labels import label_records
from qclust.tree import Tree


def cluster_records(docs: list[Document], options: Options, decisions: Iterable[object] | None) -> Tree:
    metric = read_records(docs, options)
    root = link_records(metric)
    groups = extract(record_top_level(root, metric), metric.points.copies, record_rule(metric))
    groups = label_records(groups, docs, metric)
    return as_tree(groups, metric.points, metric.fields)
