"""Guessing a document's folder, from the document alone."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from qclust.options import Options
from qclust.profiles import learning
from qclust.profiles.features import Vocabulary
from qclust.profiles.folders import membership, with_ancestors
from qclust.profiles.reading import Texts

# Learning solves one equation for each document, in cubic time.
MAX_FILED, MAX_LEARNED = 3_000, 4_000
DOCUMENTS_AT_ONCE = 1_000
TEMPERATURE = 0.12
LIKELY = 0.4  # naming a folder raises its F-measure when its chance is above about half of that measure


class Classifier:
    def __init__(self, docs: Sequence[Texts], folders: Sequence[str | None], options: Options) -> None:
        """At least one document is filed. Where there are too many, the earlier ones are used."""
        rows = _chosen(folders)
        classes = sorted({folder for folder in folders if folder})
        filed = (np.array([folders[row] or "" for row in rows])[:, None] == np.array(classes)).astype(np.float32)
        self.vocabulary, vectors = Vocabulary.learn([docs[row] for row in rows], options, learning.background(filed))
        amounts, outside = learning.learn(vectors.products(), filed)
        self.weights = vectors.combine(amounts)
        self.weights.offsets[-1] += outside
        self.folders = with_ancestors(classes)
        self.within = membership(classes, self.folders)

    def chances(self, docs: Sequence[Texts]) -> np.ndarray:
        """(documents, folders) the chance that a document belongs in or below each folder."""
        chances = np.zeros((len(docs), len(self.folders)), np.float32)
        for start in range(0, len(docs), DOCUMENTS_AT_ONCE):
            rows = slice(start, start + DOCUMENTS_AT_ONCE)
            vectors = self.vocabulary.vectors(docs[rows])
            direct = softmax(self.weights.score(vectors) / TEMPERATURE, axis=1)[:, :-1]
            chances[rows] = direct @ self.within * (np.diff(vectors.words.indptr)[:, None] > 0)
        return chances

    def decide(self, chances: np.ndarray) -> list[str | None]:
        """For each document, the deepest folder that is likely."""
        depths = np.array([folder.count("/") for folder in self.folders])
        merit = np.where(chances > LIKELY, depths + chances, 0)
        best = zip(merit.argmax(axis=1).tolist(), merit.max(axis=1).tolist(), strict=True)
        return [self.folders[column] if likely else None for column, likely in best]


def _chosen(folders: Sequence[str | None]) -> list[int]:
    """The rows to learn from, filed ones first. The largest folders are the first to give some up."""
    seen: Counter[str] = Counter()
    ranked = []
    for row, folder in enumerate(folders):
        if folder:
            seen[folder] += 1
            ranked.append((seen[folder], row))
    filed = [row for _, row in sorted(ranked)[:MAX_FILED]]
    return (filed + [row for row, folder in enumerate(folders) if not folder])[:MAX_LEARNED]
