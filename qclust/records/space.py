"""Records as the pipeline sees them."""

from collections.abc import Sequence

import numpy as np

from qclust.documents import Document
from qclust.errors import InputError
from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.space import Group, Space
from qclust.options import Options
from qclust.records import linking
from qclust.records.columns import read_columns, text_at
from qclust.records.labels import Labeller
from qclust.records.metric import Metric
from qclust.records.qgram import QGram
from qclust.records.strings import JaroWinkler, Levenshtein, PlainQGram
from qclust.records.tables import Euclidean, Hamming
from qclust.tree import Cluster

METRICS: dict[str, type[Metric]] = {
    "qgram": QGram,
    "qgram_plain": PlainQGram,
    "jaro_winkler": JaroWinkler,
    "levenshtein": Levenshtein,
    "euclidean": Euclidean,
    "hamming": Hamming,
}


class RecordSpace(Space):
    levels_must_help = False  # even one set of duplicates in a broad group is worth showing

    def __init__(self, docs: Sequence[Document], options: Options) -> None:
        if options.vector_field:
            raise InputError(f"Option [vector_field] needs the cosine metric. Remove it, or remove [{options.metric}].")
        self.options = options
        columns = read_columns(docs, list(options.boosts()), options.max_chars)
        self.metric = METRICS[options.metric](columns, len(docs), options)
        self.point_of = self.metric.point_of
        names = [text_at(doc, options.label_field) for doc in docs] if options.label_field else None
        self.labeller = Labeller(self.metric.columns, names, self.point_of, options)
        self.fields = list(self.labeller.columns)

    def dendrogram(self) -> Dendrogram:
        points = np.arange(len(self.metric.records))
        given = self.options.threshold
        return linking.link(self.metric, points, self.metric.threshold if given is None else given)

    def dendrogram_around(self, points: np.ndarray) -> Dendrogram:
        """These points and the others nearest to them, as many as can be linked at every height."""
        everything = np.arange(len(self.metric.records))
        if len(everything) > linking.MAX_LINKED:
            points = points[: linking.MAX_LINKED]
            _, gaps = linking.nearest(self.metric, everything, points)
            gaps[points] = -1
            everything = np.sort(np.argsort(gaps, kind="stable")[: linking.MAX_LINKED])
        return linking.link(self.metric, everything, np.inf)

    def split(self, node: Dendrogram, depth: int) -> list[Dendrogram]:
        """The duplicates: at the top level, or inside the broad groups that a looser threshold gives."""
        return node.cut(self.metric.threshold)

    def describe(self, groups: Sequence[Group]) -> list[Cluster]:
        clusters, taken = [], set[str]()
        ranked = linking.by_typicality(self.metric, [group.points for group in groups])
        for group, (points, distances) in zip(groups, ranked, strict=True):
            members = points.tolist()
            terms = self.labeller.terms(members)
            label = self.labeller.label(members, terms, taken)
            taken.add(label)
            likeness = self.metric.likeness(distances.astype(float)).clip(0, 1).round(4).tolist()
            children = self.describe(group.children)
            clusters.append(
                Cluster(
                    label=label, terms=terms, members=members, likeness=likeness, children=children, folder=group.folder
                )
            )
        return clusters
