"""The metrics that compare a record as one string, exactly as it is written (Daniels, section 3.4)."""

import numpy as np

from qclust.errors import InputError
from qclust.fields import Columns
from qclust.records.folding import mask_digits
from qclust.records.grams import counted_grams
from qclust.records.metric import Metric
from qclust.records.sparse import products, taken


class StringMetric(Metric):
    def read(self, path: str, values: list[str]) -> list[str]:
        if self.options.boosts().get(path, 1) != 1:
            raise InputError(
                f"Metric [{self.options.metric}] reads a record as one string, so [{path}] can't have a boost. "
                "Remove the boost, or use qgram."
            )
        return list(map(mask_digits, values)) if self.options.mask_digits else values

    def prepare(self) -> None:
        self.texts = [" ".join(filter(None, record)) for record in self.records]


class PlainQGram(StringMetric):
    """1 − 2·Σ min(count_a, count_b) / (grams_a + grams_b), over 3-grams padded with two marks at each end."""

    threshold = 0.38

    def choose(self, columns: Columns) -> Columns:
        return columns

    def prepare(self) -> None:
        super().prepare()
        # The marks are noncharacters, so that a # or $ in the text isn't taken for one.
        _, self.grams = counted_grams([f"\ufdd0\ufdd0{text}\ufdd1\ufdd1" for text in self.texts])
        self.sizes = np.diff(self.grams.bounds).astype(float)

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        total = self.sizes[rows, None] + self.sizes[columns]
        return (total - 2 * products(taken(self.grams, rows), taken(self.grams, columns))) / total


class EditDistance(StringMetric):
    scorer: str  # a module of rapidfuzz.distance

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        from rapidfuzz import distance, process  # only these metrics wait for the import

        left = [self.texts[row] for row in rows.tolist()]
        right = left if columns is rows else [self.texts[column] for column in columns.tolist()]
        return process.cdist(left, right, scorer=getattr(distance, self.scorer).normalized_distance, dtype=np.float64)


class JaroWinkler(EditDistance):
    scorer = "JaroWinkler"
    threshold = 0.15


class Levenshtein(EditDistance):
    """Edits, as a share of the longer string."""

    scorer = "Levenshtein"
    threshold = 0.35
