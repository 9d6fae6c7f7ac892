"""What a profile tells the pipeline about some documents: weights for the cosine, and examples of its folders."""

from typing import NamedTuple, Self

import numpy as np


class Hints(NamedTuple):
    homes: list[str | None]  # each document's folder, as filed or as guessed
    filed: np.ndarray  # (documents,) whether the user put it there
    votes: np.ndarray  # (documents,) how much its home, or its having none, counts in naming a cluster
    # (documents, folders) learned features. A row's squared length is the share of the cosine that they decide.
    leaning: np.ndarray

    def keys(self) -> list[tuple]:
        """Copies of one text stay one point only if these are equal too."""
        rows = zip(self.homes, self.filed.tolist(), self.leaning, strict=True)
        return [(home or "", filed, leaning.tobytes()) for home, filed, leaning in rows]

    def take(self, rows: np.ndarray) -> Self:
        homes = [self.homes[row] for row in rows.tolist()]
        return type(self)(homes, self.filed[rows], self.votes[rows], self.leaning[rows])
