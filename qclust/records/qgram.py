"""The `qgram` distance: 1 − the cosine of folded 3-grams, rare ones weighted up, raised where records contradict."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qclust.hierarchy.points import distinct
from qclust.records.copies import evident_copies
from qclust.records.folding import is_placeholder, mask_digits, tokens
from qclust.records.grams import VALUE_END, folded_grams
from qclust.records.metric import Metric, Pairs
from qclust.records.neighbours import nearest_pairs
from qclust.records.sparse import holders, merged, pair_products, products, taken, unit_rows
from qclust.records.words import Words, read_words
from qclust.text.vectors import Rows

THRESHOLD = 0.52
MASKED_THRESHOLD = 0.17  # with their numbers gone, the lines of one event are nearly the same
RARITY_POWER = 0.75
RARITY_SMOOTHING = 4  # imagined records that share nothing, so that no gram of a short list is worthless
CATEGORY_SHARE = 0.1  # of the most varied field's values: a field with no more holds categories

AGREEMENT = (0.75, 0.92)  # the share of copies that agree on a field, from no trust in it to full trust
DOUBT = 3  # imagined pairs that disagree, so that trust needs evidence. In a field of years they agree.
MAX_PENALTY = 0.5  # of the similarity
FEW_FIELDS = 4  # in a record with more, one contradiction counts for less

_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")


class Identifier(NamedTuple):
    """A field on which copies agree, so that two records that differ in it are likely two entities."""

    values: np.ndarray  # (points,) a number for each value; NaN where it's missing or may be a typing error
    penalty: float


class Vocabulary(NamedTuple):
    words: Words
    rarity: np.ndarray  # (words,)
    vectors: Rows  # (points, words) of length 1. A word has a cell for each field that holds it.
    fields: np.ndarray  # (cells,) that field


class QGram(Metric):
    def read(self, path: str, values: list[str]) -> list[str]:
        ignored = {word for text in self.options.stop_words for word in tokens(text)}
        masked, folded = self.options.mask_digits, {}
        for value in set(values):
            words = tokens(mask_digits(value) if masked else value)
            text = " ".join([word for word in words if word not in ignored] if ignored else words)
            folded[value] = "" if not masked and is_placeholder(text) else text
        return [folded[value] for value in values]

    def prepare(self) -> None:
        self.threshold = MASKED_THRESHOLD if self.options.mask_digits else THRESHOLD
        self.values = list(zip(*self.records, strict=True))
        everything = range(len(self.values))
        self.gram_hashes, self.grams, boosted = self._grams(everything)
        # Sharing a category, such as a status or the country that a search asked for, is no evidence of copies.
        variety = [len(set(values)) for values in self.values]
        varying = [field for field in everything if variety[field] > max(1, CATEGORY_SHARE * max(variety))]
        telling = self._grams(varying)[2] if 0 < len(varying) < len(everything) else boosted
        self.shares, pairs = evident_copies(telling, self.records)
        self.entities = max(float(self.shares.sum()), 1)  # about how many the list holds
        self.rarest = float(self.rarity(np.ones(1))[0])
        self.vectors = self.weighted(boosted, self.shares)

        filled = sum(len(record) - record.count("") for record in self.records) / len(self.records)
        limit = MAX_PENALTY * min(1, FEW_FIELDS / filled)
        identifiers = (_identifier(values, pairs, limit) for values in self.values if len(self.values) > 1)
        self.identifiers = sorted(filter(None, identifiers), key=lambda identifier: identifier.penalty)

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        left = taken(self.vectors, rows)
        cosines = products(left, left if columns is rows else taken(self.vectors, columns))
        return self._distances(cosines, rows[:, None], columns)

    def neighbours(self, points: np.ndarray) -> tuple[Pairs, np.ndarray]:
        vectors = taken(self.vectors, points)
        pairs = nearest_pairs(vectors, taken(self.vocabulary.vectors, points), points)
        return pairs, self._distances(pair_products(vectors, *pairs), points[pairs.left], points[pairs.right])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        words = read_words([value for record in self.records for value in record])
        held, fields = merged(words.held, len(self.values))
        rarity = self.rarity(holders(held, self.shares))
        return Vocabulary(words, rarity, unit_rows(held, rarity), fields)

    def rarity(self, held: np.ndarray) -> np.ndarray:
        """The inverse document frequency of things that this many records hold, with evident copies counted once."""
        return np.log((self.entities + RARITY_SMOOTHING) / held.clip(1, self.entities))

    def weighted(self, grams: Rows, shares: np.ndarray) -> Rows:
        """Rows of length 1, in which rare grams weigh more. Row i stands for `shares[i]` records."""
        return unit_rows(grams, self.rarity(holders(grams, shares)) ** RARITY_POWER)

    def penalties(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The share of their similarity that these points lose by contradicting each other."""
        found = np.zeros(np.broadcast_shapes(left.shape, right.shape), np.float32)
        for values, penalty in self.identifiers:  # sorted by penalty, so only the largest applies
            np.putmask(found, (values[left] < values[right]) | (values[left] > values[right]), penalty)
        return found

    def _distances(self, cosines: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        if self.identifiers:
            cosines *= 1 - self.penalties(left, right)
        return np.subtract(1, cosines, out=cosines).clip(0, 1, out=cosines)

    def _grams(self, fields: Sequence[int]) -> tuple[np.ndarray, Rows, Rows]:
        """The hashes of these fields' grams, each point's grams, and the same with the fields' boosts.

        Fields with the same boost are read as one text, so a value in the wrong field still matches.
        """
        boosts = sorted({self.boosts[field] for field in fields})
        blocks = [[field for field in fields if self.boosts[field] == boost] for boost in boosts]
        texts = [VALUE_END.join([record[field] for field in block]) for record in self.records for block in blocks]
        hashes, grams = folded_grams(texts)
        if len(blocks) == 1:
            return hashes, grams, grams
        grams, block = merged(grams, len(blocks))
        columns, values = (grams.columns + block * grams.width).astype(np.uint32), np.sqrt(boosts, dtype=np.float32)
        return hashes, grams, Rows(grams.bounds, columns, values[block], grams.width * len(blocks))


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
