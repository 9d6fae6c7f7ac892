"""How far two records agree field by field, and how much each field's agreement is worth in this list."""

from typing import NamedTuple

import numpy as np

from qclust.hierarchy.points import distinct
from qclust.records.grams import folded_grams
from qclust.records.metric import Pairs
from qclust.records.qgram import QGram
from qclust.records.sparse import pair_products
from qclust.text.vectors import Rows

SHORT_CODE = 4  # characters: a value with a digit and no more than these, such as a house number or a year
PAIRS_JUDGED = 20_000  # to estimate the fields' reliability
USUAL_RELIABILITY, PRIOR_PAIRS = 0.8, 1.5  # what is assumed of a field, and how many pairs that is worth
SURENESS = 6  # a pair counts as copies by this power of its agreement in the other fields
CHANCE = 0.25  # the weight of an imagined field that disagrees, so that sharing only a common value is not enough
ROUNDS = 3


class Field(NamedTuple):
    values: np.ndarray  # (points,) each one's value, numbered from 1, or 0 where it is missing
    vectors: Rows  # (values, grams)
    information: np.ndarray  # (values,) 1 for a value that one entity has, less for a common one, and 0 for none
    is_code: np.ndarray  # (values,)


class Agreement(NamedTuple):
    """Each array is (fields, pairs), and is 0 where either record lacks the field."""

    similarity: np.ndarray
    information: np.ndarray  # of the commoner of the two values
    codes: np.ndarray  # whether both values are short codes


def read_fields(metric: QGram) -> list[Field]:
    fields = []
    for column in metric.values:
        known, (values, _) = distinct(["", *column])
        values = values[1:]
        held = np.bincount(values, metric.shares, len(known))
        if len(metric.values) == 1:  # each point has a value of its own, in the same order
            vectors = metric.vectors._replace(bounds=np.append(0, metric.vectors.bounds))
        else:
            vectors = metric.weighted(folded_grams(known)[1], held.clip(max=1))
        information = np.append(0, metric.rarity(held[1:]) / metric.rarest).astype(np.float32)
        is_code = np.array([0 < len(value) <= SHORT_CODE and not value.isalpha() for value in known])
        fields.append(Field(values, vectors, information, is_code))
    return fields


def agreement(fields: list[Field], pairs: Pairs) -> Agreement:
    found = []
    for values, vectors, information, is_code in fields:
        left, right = values[pairs.left], values[pairs.right]
        least = np.minimum(information[left], information[right])
        found.append((pair_products(vectors, left, right), least, is_code[left] & is_code[right]))
    return Agreement(*map(np.array, zip(*found, strict=True)))


def reliability(fields: list[Field], pairs: Pairs) -> np.ndarray:
    """(fields,) how well copies agree in each field, from 0 to 1.

    Which pairs are copies is judged by the other fields, or a long field would vouch for itself. That needs their
    reliability in turn, so the estimate is repeated.
    """
    found = np.full(len(fields), USUAL_RELIABILITY, np.float32)
    if len(fields) == 1:
        return found
    similarity, information, _ = agreement(fields, pairs.take(slice(None, None, len(pairs.left) // PAIRS_JUDGED + 1)))
    for _ in range(ROUNDS):
        weights = information * found[:, None] ** 2
        agreed = weights * similarity
        elsewhere = (agreed.sum(axis=0) - agreed) / (weights.sum(axis=0) - weights + CHANCE)
        copies = elsewhere**SURENESS * (information > 0)
        found = ((copies * similarity).sum(axis=1) + PRIOR_PAIRS * USUAL_RELIABILITY) / (
            copies.sum(axis=1) + PRIOR_PAIRS
        )
    return found
