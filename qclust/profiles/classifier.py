"""Guessing a document's folder."""

from collections.abc import Sequence

import numpy as np

from qclust.options import Options
from qclust.profiles.reading import Texts
from qclust.text.analysis import analyse
from qclust.text.vectors import embed, unit


class Classifier:
    def __init__(self, docs: Sequence[Texts], folders: Sequence[str | None], options: Options) -> None:
        self.options = options
        self.folders = sorted({folder for folder in folders if folder})
        filed = np.array([[folder == each for folder in folders] for each in self.folders], np.float32)
        self.centres = unit(filed @ self._vectors(docs))

    def classify(self, docs: Sequence[Texts]) -> list[str | None]:
        cosines = self._vectors(docs) @ self.centres.T
        return [self.folders[row.argmax()] if row.max() > 0.25 else None for row in cosines]

    def _vectors(self, docs: Sequence[Texts]) -> np.ndarray:
        analysis = analyse([(" | ".join(texts.values()),) for texts in docs], [1.0], self.options)
        return unit(embed(analysis.bags(), analysis.pieces))
