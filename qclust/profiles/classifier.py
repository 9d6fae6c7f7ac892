"""Guessing a document's folder, from the document alone."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from qclust.encoders.embedding import Encoder
from qclust.fields import Texts
from qclust.options import Options
from qclust.profiles import learning
from qclust.profiles.features import Vocabulary
from qclust.profiles.folders import ancestry, with_ancestors

# Learning solves one equation for each document, in cubic time.
MAX_FILED, MAX_LEARNED = 3_000, 4_000
DOCUMENTS_AT_ONCE = 1_000
TEMPERATURE = 0.12  # of the softmax that turns scores into probabilities
LIKELY = 0.4  # the probability that a folder needs: about half the expected F-measure, which maximises F


class Trust(Enum):
    """What a profile's guesses may do to a tree."""

    HINTS = auto()  # only name clusters, since a profile that has seen so little would break up good ones
    GUIDES = auto()  # also move documents and shape the clusters, which in turn place the doubtful documents
    DECIDES = auto()  # alone say what is in each folder, as a kept profile's must


class Guesses(NamedTuple):
    """What a profile says about some documents."""

    homes: list[str | None]  # each document's folder, as filed or as guessed
    filed: np.ndarray  # (documents,) whether the user put it there
    votes: np.ndarray  # (documents,) how much its home, or its having none, counts in naming a cluster
    prior: np.ndarray  # (documents, folders) its probabilities, scaled to serve as features in the cosine
    trust: Trust

    def keys(self) -> list[tuple]:
        """Copies of one text stay one point only if these are equal too."""
        rows = zip(self.homes, self.filed.tolist(), self.prior, strict=True)
        return [(home or "", filed, prior.tobytes()) for home, filed, prior in rows]

    def take(self, rows: np.ndarray) -> Self:
        homes = [self.homes[row] for row in rows.tolist()]
        return type(self)(homes, self.filed[rows], self.votes[rows], self.prior[rows], self.trust)


class Classifier:
    def __init__(
        self, docs: Sequence[Texts], folders: Sequence[str | None], options: Options, encoder: Encoder | None
    ) -> None:
        """At least one document is filed. Where there are too many, the earlier ones are used."""
        rows = _chosen(folders)
        classes = sorted({folder for folder in folders if folder})
        filed = (np.array([folders[row] or "" for row in rows])[:, None] == np.array(classes)).astype(np.float32)
        self.vocabulary, vectors = Vocabulary.learn(
            [docs[row] for row in rows], options, encoder, learning.variety(filed)
        )
        coefficients, outside = learning.learn(vectors.products(), filed)
        self.weights = vectors.combine(coefficients)
        self.weights.offsets[-1] += outside
        self.folders = with_ancestors(classes)
        self.within = membership(classes, self.folders)

    def probabilities(self, docs: Sequence[Texts]) -> np.ndarray:
        """(documents, folders) the probability that a document belongs in or below each folder."""
        probabilities = np.zeros((len(docs), len(self.folders)), np.float32)
        for start in range(0, len(docs), DOCUMENTS_AT_ONCE):
            rows = slice(start, start + DOCUMENTS_AT_ONCE)
            vectors = self.vocabulary.vectors(docs[rows])
            direct = softmax(vectors.scores(self.weights) / TEMPERATURE, axis=1)[:, :-1]
            probabilities[rows] = direct @ self.within * (np.diff(vectors.sparse.indptr)[:, None] > 0)
        return probabilities

    def decide(self, probabilities: np.ndarray) -> list[str | None]:
        """For each document, the deepest folder that is likely."""
        depths = np.array([folder.count("/") for folder in self.folders])
        merit = np.where(probabilities > LIKELY, depths + probabilities, 0)
        best = zip(merit.argmax(axis=1).tolist(), merit.max(axis=1).tolist(), strict=True)
        return [self.folders[column] if likely else None for column, likely in best]


def membership(homes: Sequence[str | None], folders: Sequence[str]) -> np.ndarray:
    """(homes, folders) 1 where a home is the folder or lies below it."""
    rows = {home: np.isin(folders, ancestry(home)) for home in set(homes)}
    return np.array([rows[home] for home in homes], np.float32).reshape(len(homes), len(folders))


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
