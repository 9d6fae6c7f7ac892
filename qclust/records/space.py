"""Records as the pipeline sees them."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import squareform

from qclust.documents import Document
from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.space import Group, Space, distinct
from qclust.options import Options
from qclust.records.columns import read_columns, without_bookkeeping
from qclust.records.grams import Products, gram_matrix
from qclust.tree import Cluster


class RecordSpace(Space):
    def __init__(self, docs: Sequence[Document], options: Options) -> None:
        columns = read_columns(docs, list(options.boosts()), options.max_chars)
        columns = columns if options.fields else without_bookkeeping(columns)
        self.fields, self.options = list(columns), options
        rows = [" ".join(column[row] for column in columns.values()) for row in range(len(docs))]
        self.texts, self.point_of = distinct([re.sub(r"\W+", " ", row.lower()).strip() or None for row in rows])
        grams = gram_matrix([f" {text} " for text in self.texts])
        held = np.diff(grams.indptr)
        grams.data *= np.repeat(np.sqrt(np.log1p(len(self.texts) / held)), held)
        grams.data /= np.sqrt(np.bincount(grams.indices, grams.data**2))[grams.indices]
        self.points = np.arange(len(self.texts))
        self.distances = (1 - Products(grams).between(self.points, self.points)).clip(0, 1)
        np.fill_diagonal(self.distances, 0)

    def dendrogram(self) -> Dendrogram:
        return Dendrogram.link(self.points, squareform(self.distances, checks=False), self.options.linkage)

    def split(self, node: Dendrogram, depth: int) -> list[Dendrogram]:
        return node.cut(0.5)

    def describe(self, groups: Sequence[Group]) -> list[Cluster]:
        clusters = []
        for group in groups:
            members = group.points[np.argsort(self.distances[np.ix_(group.points, group.points)].sum(1))]
            text = self.texts[members[0]]
            clusters.append(
                Cluster(
                    label=text,
                    terms=text.split()[:5],
                    members=members.tolist(),
                    likeness=(1 - self.distances[members[0], members]).tolist(),
                    children=self.describe(group.children),
                )
            )
        return clusters
