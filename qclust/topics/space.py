"""Documents as tf-idf vectors, compared by cosine."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import squareform

from qclust.documents import Document
from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.extraction import sigma_cut
from qclust.hierarchy.space import Group, Space, distinct
from qclust.options import Options
from qclust.text.prose import read_prose
from qclust.tree import Cluster


class TopicSpace(Space):
    max_clusters = 20

    def __init__(self, docs: Sequence[Document], options: Options) -> None:
        from scipy.sparse import csr_array
        from stopwordsiso import stopwords

        columns = read_prose(docs, list(options.boosts()), options.max_chars)
        ignored = stopwords("en") | set(options.query.lower().split())
        texts = [" ".join(column[row] for column in columns.values()).lower() for row in range(len(docs))]
        bags = [tuple(sorted(set(re.findall(r"[^\W\d_]{2,}", text)) - ignored)) or None for text in texts]
        self.bags, self.point_of = distinct(bags)
        self.fields, self.options = list(columns), options
        self.df = Counter(word for bag in self.bags for word in bag)
        number = {word: i for i, word in enumerate(self.df)}
        cells = [(np.log1p(len(self.bags) / self.df[w]), p, number[w]) for p, bag in enumerate(self.bags) for w in bag]
        weight, point, term = np.array(cells).reshape(-1, 3).T
        weight /= np.sqrt(np.bincount(point.astype(int), weight**2))[point.astype(int)]
        vectors = csr_array((weight, (point.astype(int), term.astype(int))), (len(self.bags) or 1, len(number) or 1))
        self.similarity = (vectors @ vectors.T).toarray().clip(0, 1)

    def dendrogram(self) -> Dendrogram:
        distances = 1 - squareform(self.similarity, checks=False)
        return Dendrogram.link(np.arange(len(self.bags)), distances, self.options.linkage)

    def split(self, node: Dendrogram, depth: int) -> list[Dendrogram]:
        return sigma_cut(node, 0.5 if depth else 0.15)

    def describe(self, groups: Sequence[Group], taken: frozenset[str] = frozenset()) -> list[Cluster]:
        clusters = []
        for group in groups:
            counts = Counter(word for point in group.points for word in self.bags[point] if word not in taken)
            terms = sorted(counts, key=lambda word: (-(counts[word] ** 2) / self.df[word], word))[:5]
            label = terms[0] if terms else f"Group {len(clusters) + 1}"
            taken |= {label}
            members = group.points[np.argsort(-self.similarity[np.ix_(group.points, group.points)].sum(1))]
            clusters.append(
                Cluster(
                    label=label.capitalize(),
                    terms=terms,
                    members=members.tolist(),
                    likeness=self.similarity[members[0], members].tolist(),
                    children=self.describe(group.children, taken),
                )
            )
        return clusters
