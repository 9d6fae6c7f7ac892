"""The `qgram` metric: the cosine of folded 3-grams, rare ones weighted up, lowered where two records contradict.

A first, unweighted look at the list finds its evident copies. They keep the weights honest, since a gram that
fifty copies of one record share is rare, not common. They also show which fields copies can be trusted to agree on.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from qclust.hierarchy.points import distinct
from qclust.records.folding import fold, mask_digits, mask_slots
from qclust.records.grams import Products, gram_matrix
from qclust.records.metric import Metric, tiles

THRESHOLD = 0.52
MASKED_THRESHOLD = 0.17  # with their numbers gone, the lines of one event are nearly the same
RARITY_POWER = 1.5
RARITY_SMOOTHING = 4  # imagined records that share nothing, so that no gram of a short list is worthless

PROBES = 1_000  # records whose evident copies are looked for
COPY_SIMILARITY = 0.65  # unweighted: closer records count as one when rarity is judged
PAIR_SIMILARITY = 0.7  # unweighted: a closer nearest neighbour shows how copies agree
CATEGORY_SHARE = 0.1  # of the most varied field's values: a field with no more holds categories

CROWD_SHARE = 0.1  # of the list: a record with more copies is in a crowd, which may only share a template
MIN_CROWD = 8
OWN_WORDS = 2  # more than a typing error would give
OWN_SHARE = 0.7  # of the crowd

AGREEMENT = (0.75, 0.92)  # the share of copies that agree on a field, from no trust in it to full trust
DOUBT = 3  # imagined pairs that disagree, so that trust needs evidence. In a field of years they agree.
MAX_PENALTY = 0.5  # of the similarity
FEW_FIELDS = 4  # in a record with more, one contradiction counts for less

_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_OWN_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Identifier(NamedTuple):
    """A field on which copies agree, so that two records that differ in it are likely two entities."""

    values: np.ndarray  # (points,) a number for each value; NaN where it's missing or may be a typing error
    penalty: float


class QGram(Metric):
    def read(self, path: str, values: list[str]) -> list[str]:
        ignored = {word for words in self.options.stop_words for word in fold(words)}
        masked = self.options.mask_digits
        words = {value: fold(mask_digits(value) if masked else value) for value in set(values)}
        if masked:
            mask_slots(list(words.values()))
        if ignored:
            words = {value: [word for word in found if word not in ignored] for value, found in words.items()}
        folded = {value: " ".join(found) for value, found in words.items()}
        return [folded[value] for value in values]

    def prepare(self) -> None:
        self.threshold = MASKED_THRESHOLD if self.options.mask_digits else THRESHOLD
        everything = range(len(self.columns))
        grams = self._grams(everything)
        # Sharing a category, such as a status or the country that a search asked for, is no evidence of copies.
        variety = [len(set(values)) for values in zip(*self.records, strict=True)]
        varying = [field for field in everything if variety[field] > max(1, CATEGORY_SHARE * max(variety))]
        copies, pairs = _evident_copies(self._grams(varying) if 0 < len(varying) < len(everything) else grams)
        crowd = np.flatnonzero(copies > CROWD_SHARE * min(len(copies), PROBES))
        copies[crowd[_only_share_a_template([self.records[point] for point in crowd])]] = 0
        share = (1 / (1 + copies)).astype(np.float32)
        rarity = np.log((share.sum() + RARITY_SMOOTHING) / np.maximum(share @ grams.sign(), 1))
        grams.data *= (rarity ** (RARITY_POWER / 2))[grams.indices]
        self.products = Products(_unit_rows(grams))

        filled = np.mean([len(record) - record.count("") for record in self.records])
        limit = MAX_PENALTY * min(1, FEW_FIELDS / filled)
        fields = zip(*self.records, strict=True) if len(self.columns) > 1 else ()
        identifiers = filter(None, (_identifier(values, pairs, limit) for values in fields))
        self.identifiers = sorted(identifiers, key=lambda identifier: identifier.penalty)

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        similarity = self.products.between(rows, columns)
        if self.identifiers:
            kept = np.ones_like(similarity)
            for values, penalty in self.identifiers:  # sorted by penalty, so only the largest applies
                left, right = values[rows, None], values[columns]
                np.putmask(kept, (left < right) | (left > right), 1 - penalty)
            similarity *= kept
        return np.subtract(1, similarity, out=similarity).clip(0, 1, out=similarity)

    def _grams(self, fields: Sequence[int]) -> csr_array:
        """Fields with the same boost are read as one text, so a value in the wrong field still matches."""
        blocks = []
        for boost in sorted({self.boosts[field] for field in fields}):
            chosen = [field for field in fields if self.boosts[field] == boost]
            texts = [_spelled_out([record[field] for field in chosen]) for record in self.records]
            blocks.append(gram_matrix(texts))
            blocks[-1].data *= boost**0.5
        return hstack(blocks, format="csr") if len(blocks) > 1 else blocks[0]


def _spelled_out(values: list[str]) -> str:
    """A record three ways: word by word, so that order matters little; run together, so that spacing doesn't; and
    its numbers again in digits of their own, so that they count twice."""
    words = " ".join(values).split()
    numbers = "  ".join(filter(str.isdigit, words)).translate(_OWN_DIGITS)
    parts = [*words, *(value.replace(" ", "") for value in values), numbers]
    return f"  {'  '.join(filter(None, parts))}  " if words else ""


def _unit_rows(matrix: csr_array) -> csr_array:
    lengths = np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return csr_array((matrix.data / lengths, matrix.indices, matrix.indptr), matrix.shape)


def _evident_copies(grams: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """How many of the probes each point is a copy of, and (2, pairs) probes with their close nearest neighbours."""
    count = grams.shape[0]
    products, points = Products(_unit_rows(grams)), np.arange(count)
    probes = points if count <= PROBES else np.linspace(0, count - 1, PROBES).astype(int)
    copies, nearest, closeness = [], np.zeros(len(probes), int), np.zeros(len(probes))
    for tile in tiles(count):
        columns = points if probes is points else points[tile]
        similarity = products.between(probes, columns)
        similarity[probes[:, None] == columns] = 0
        copies.append(np.count_nonzero(similarity > COPY_SIMILARITY, axis=0))
        best = similarity.max(axis=1)
        nearest = np.where(best > closeness, columns[similarity.argmax(axis=1)], nearest)
        closeness = np.maximum(best, closeness)
    return np.concatenate(copies), np.array([probes, nearest])[:, closeness > PAIR_SIMILARITY]


def _only_share_a_template(records: list[tuple[str, ...]]) -> np.ndarray:
    """Which of a crowd are no copies after all.

    One author's papers in one journal look as alike as one paper's spellings, but nearly each has words of its own.
    """
    words = [{word for word in " ".join(record).split() if len(word) > 3 and word.isalpha()} for record in records]
    held = Counter(chain.from_iterable(words))
    few = 1 if len(records) < 2 * MIN_CROWD else 2
    original = np.array([sum(held[word] <= few for word in own) >= OWN_WORDS for own in words], bool)
    return original & (original.sum() >= max(MIN_CROWD, OWN_SHARE * len(records)))


def _identifier(values: tuple[str, ...], pairs: np.ndarray, limit: float) -> Identifier | None:
    known, (numbers, _) = distinct([value.replace(" ", "") or None for value in values])
    if len(known) < 2:
        return None
    left, right = numbers[pairs][:, (numbers[pairs] >= 0).all(axis=0)]
    agreed = np.count_nonzero(left == right) + DOUBT * all(map(_YEAR.fullmatch, known))
    trust = float(np.interp(agreed / (len(left) + DOUBT), AGREEMENT, (0, 1)))
    if not trust:
        return None
    # A number that differs is always believed. A text that only one record has may be a typing error.
    believed = (np.bincount(numbers[numbers >= 0]) > 1) | [value.isdigit() for value in known]
    return Identifier(np.where((numbers >= 0) & believed[numbers], numbers, np.nan).astype(np.float32), limit * trust)
