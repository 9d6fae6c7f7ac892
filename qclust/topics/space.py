"""Topics: documents compared by weighted cosine, cut where their list suggests, and named by their phrases."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import squareform

from qclust.documents import Document
from qclust.errors import InputError
from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.extraction import sigma_cut
from qclust.hierarchy.hints import Hints
from qclust.hierarchy.outline import Outline
from qclust.hierarchy.space import Group, Space, distinct
from qclust.options import Options
from qclust.text.analysis import Analysis, analyse
from qclust.text.prose import default_boosts, read_prose, read_text
from qclust.topics.cut import TYPICAL_TERMS, natural_level, settle
from qclust.topics.features import features
from qclust.topics.labels import choose_names
from qclust.topics.similarity import Similarity
from qclust.topics.stored_vectors import read_vectors
from qclust.tree import Cluster

MAX_DOCUMENTS = 100_000
SMALLEST_SPLIT = 8  # points; a reader takes in fewer at a glance
SMALLEST_CHILD, SMALLEST_SHARE = 3, 0.05  # points, and a share of its parent's; a pair is mostly chance


class TopicSpace(Space):
    max_clusters = 20

    def __init__(self, docs: Sequence[Document], options: Options, hints: Hints | None = None) -> None:
        if len(docs) > MAX_DOCUMENTS:
            raise InputError(f"Topics take at most {MAX_DOCUMENTS:,} documents, not {len(docs):,}. Cluster a sample.")
        columns = read_prose(docs, list(options.boosts()), options.max_chars)
        contents: list[tuple] = list(zip(*columns.values(), strict=True)) or [()] * len(docs)
        stored = None
        if options.vector_field:
            stored = read_vectors(docs, options.vector_field)
            contents = [(*texts, vector.tobytes()) for texts, vector in zip(contents, stored, strict=True)]
        if hints:
            contents = [(*own, *key) for own, key in zip(contents, hints.keys(), strict=True)]
        points, self.point_of = distinct(contents)
        if stored is not None:
            stored = stored[self.first_rows]

        self.docs, self.fields, self.options = docs, list(columns), options
        boosts = list(options.boosts().values()) if "^" in "".join(options.fields) else default_boosts(columns)
        self.analysis = analyse([point[: len(columns)] for point in points], boosts, options)
        self.features = features(self.analysis, stored)
        if hints and options.threshold is None:  # a threshold is a distance between the texts alone
            self.features = self.features._replace(leaning=hints.leaning[self.first_rows])
        self.points = self.features.comparable()
        if hints:  # a document can be in a folder with no word to show for it
            self.points = np.union1d(self.points, self.point_of[[bool(home) for home in hints.homes]])
        # Someone who asks for tight or many clusters wants the small ones too, which a sample would miss.
        thorough = options.threshold is not None or (options.max_clusters or 0) > 50
        self.similarity = Similarity.of(self.features, self.points, thorough=thorough)

    def dendrogram(self) -> Dendrogram:
        linked, blended, _, anchor = self.similarity
        distances = np.maximum(1 - squareform(blended, checks=False), 0)
        dendrogram = Dendrogram.link(linked, distances, self.options.linkage)
        if len(linked) == len(self.points):
            return dendrogram
        rest = np.setdiff1d(self.points, linked, assume_unique=True)
        return dendrogram.attach(rest, linked[anchor[rest]])

    def split(self, node: Dendrogram, depth: int) -> list[Dendrogram]:
        if depth == 0:
            return self._top_level(node)
        if len(node) < SMALLEST_SPLIT or np.count_nonzero(node.heights) + 1 < SMALLEST_SPLIT:
            return []
        parts = sigma_cut(node, self.granularity, max(SMALLEST_CHILD, SMALLEST_SHARE * len(node)))
        return parts if 2 * sum(map(len, parts)) >= len(node) else []

    def _top_level(self, root: Dendrogram) -> list[Dendrogram]:
        merges = root.heights[root.heights > 0]  # attached points say nothing about the list
        if not len(merges):
            return [root]
        terms_each = TYPICAL_TERMS if self.options.vector_field else self.features.terms_each
        level = natural_level(self.similarity, merges, terms_each)
        parts = sorted(root.cut(1 - level), key=len, reverse=True)
        cores = [part.points for part in parts[: self.options.max_clusters or self.max_clusters] if len(part) > 1]
        if not cores:
            return parts
        home = settle(self.similarity, cores, level)[root.points]
        clusters = [(home == number).nonzero()[0] for number in range(len(cores))]
        repeated_strays = ((home < 0) & (self.copies[root.points] > 1)).nonzero()[0][:, None]
        return [root.select(positions) for positions in [*clusters, *repeated_strays] if len(positions)]

    def describe(self, groups: Sequence[Group]) -> list[Cluster]:
        if not groups:
            return []
        linked, blended, cosines, anchor = self.similarity
        outline = Outline.of(groups, len(anchor))
        holds = outline.holds(linked)
        centres = holds @ self.features.meaning[linked]
        names = choose_names(outline.among(linked), self._label_text(), centres, self.options.blocked_labels)

        # Every group's members, end to end, each group's most typical first.
        sizes = [len(group.points) for group in outline.groups[1:]]
        group, points = (
            np.arange(1, len(sizes) + 1).repeat(sizes),
            np.concatenate([g.points for g in outline.groups[1:]]),
        )
        typicality = (holds @ blended)[group, anchor[points]] * cosines[points, anchor[points]]
        points, bounds = points[np.lexsort((-typicality, group))], np.cumsum([0, *sizes])
        likeness = cosines[points, anchor[points[bounds[:-1]]].repeat(sizes)].astype(float).clip(0, 1).round(3)
        likeness[bounds[:-1]] = 1
        members, likenesses, edges = points.tolist(), likeness.tolist(), bounds.tolist()

        # Children are numbered after their parents, so going backwards they're ready in time.
        children: list[list[Cluster]] = [[] for _ in outline.groups]
        for number in range(len(sizes), 0, -1):
            (label, terms), below, own = names[number], children[number], slice(*edges[number - 1 : number + 1])
            if len(below) == 1 and not below[0].folder:  # its siblings had no name to give
                below = []
            if label:
                children[outline.parents[number]].append(
                    Cluster(
                        label=label,
                        terms=terms,
                        members=members[own],
                        likeness=likenesses[own],
                        children=below,
                        folder=outline.groups[number].folder,
                    )
                )
        return children[0]

    def _label_text(self) -> Analysis:
        if not (path := self.options.label_field):
            return self.analysis
        texts = [read_text(doc, path, self.options.max_chars) for doc in self.docs]
        # Copies may differ in this field. The last in sorted order speaks for them, whatever order they came in.
        of_point = dict(sorted(zip(self.point_of.tolist(), texts, strict=True)))
        return analyse([(text,) for text in of_point.values()], [1.0], self.options)
