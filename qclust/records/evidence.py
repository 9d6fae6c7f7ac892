"""The evidence that two records are one entity, and the probability that it gives.

Whether a differing number is a typing error or the house next door depends on what else the records share, so the
evidence is weighed by small neural networks and not by a sum. `python -m bench.record_weights` fits them, and must
be run again after any change to a feature.
"""

from functools import cache
from pathlib import Path

import numpy as np

from qclust.progress import track
from qclust.records.agreement import agreement, read_fields, reliability
from qclust.records.conflicts import conflicts, prepare_search
from qclust.records.metric import Pairs, tiles
from qclust.records.neighbours import nearest_pairs
from qclust.records.qgram import QGram
from qclust.records.sparse import pair_products

WEIGHTS = Path(__file__).with_name("weights.npz")
BATCH = 20_000  # pairs that are weighed at a time
IMPORTANT = (0.25, 0.75)  # the reliability from which a field's words count at all, and from which they count in full
UNLIKE = 0.15  # two values with a lower similarity have nothing to do with each other
LONG_RECORD, MANY_FIELDS, LONG_LIST = 40, 8, 10  # in words, fields and log(records): more than this tells nothing new

Layers = list[tuple[np.ndarray, np.ndarray]]  # (networks, inputs, outputs) weights, and (networks, 1, outputs) biases


class Evidence:
    """What one list says about pairs of its records. With `sides`, the list is two files, and pairs join them."""

    def __init__(self, metric: QGram, sides: np.ndarray | None = None) -> None:
        self.metric, self.is_linking, count = metric, sides is not None, len(metric.records)
        sides = np.arange(count) if sides is None else sides
        self.pairs = nearest_pairs(metric.vectors, metric.vocabulary.vectors, sides)
        self.fields = read_fields(metric)
        self.reliability = reliability(self.fields, self.pairs)
        self.boosts = np.array(metric.boosts, np.float32) / max(metric.boosts)
        self.is_name = _names(list(metric.columns))
        importance = np.maximum(np.interp(self.reliability, IMPORTANT, (0, 1)), self.is_name) * self.boosts
        self.search = prepare_search(metric, importance, self.is_name)
        self.lengths = np.diff(self.search.held.bounds)  # in words

        # A pair is also judged beside the other neighbours of its two records.
        self.cosines = pair_products(metric.vectors, *self.pairs)
        ends, cosines = np.concatenate(self.pairs), np.tile(self.cosines, 2)
        self.best = np.zeros(count, np.float32)
        np.maximum.at(self.best, ends, cosines)
        self.usual = np.bincount(ends, cosines, count) / (np.bincount(ends, minlength=count) + 1)

    def probabilities(self, pairs: Pairs) -> np.ndarray:
        """(pairs,) that each pair is one entity, from the mean of the networks' log-odds."""
        found = np.empty(len(pairs.left))
        for batch in track(list(tiles(len(found), BATCH)), "Weighing the evidence"):
            signals = self.features(pairs.take(batch))
            for depth, (weights, biases) in enumerate(fitted_layers()):
                signals = (np.maximum(signals, 0, out=signals) if depth else signals) @ weights
                signals += biases
            found[batch] = signals.mean(axis=0)[:, 0]
        return (1 + np.tanh(found / 2)) / 2  # the logistic function, in a form that can't overflow

    def features(self, pairs: Pairs) -> np.ndarray:
        """(pairs, features) each between about 0 and 1."""
        metric, (left, right) = self.metric, pairs
        cosines = pair_products(metric.vectors, *pairs)
        features = [
            cosines,
            metric.penalties(left, right),
            *self._by_field(pairs, cosines),
            # How far the pair is behind its records' best neighbours, and how far ahead of their usual ones.
            np.minimum(self.best[left], self.best[right]) - cosines,
            np.maximum(self.best[left], self.best[right]) - cosines,
            cosines - (self.usual[left] + self.usual[right]) / 2,
            # A long record can afford a conflict, and a long list has more lookalikes.
            np.log(np.minimum(self.lengths[left], self.lengths[right]).clip(1, LONG_RECORD)) / np.log(LONG_RECORD),
            np.full(len(left), min(metric.rarest / LONG_LIST, 1)),
            np.full(len(left), self.is_linking),
        ]
        return np.hstack([np.array(features, np.float32).T, conflicts(self.search, pairs)])

    def _by_field(self, pairs: Pairs, cosines: np.ndarray) -> list[np.ndarray]:
        """Only the fields that both records have take part, so a missing value is no evidence either way."""
        similarity, information, codes = agreement(self.fields, pairs)
        present, reliable = information > 0, (self.reliability**2 * self.boosts)[:, None]
        weights, names = information * reliable, information * self.is_name[:, None]
        support, gaps = weights * similarity**2, present * (1 - similarity)
        surprise = -np.log(1.02 - self.reliability) * self.boosts  # of copies that disagree in each field
        overall = _mean(similarity, weights, cosines)
        scale = self.metric.rarest  # turns a share of `information` back into a logarithm of records
        return [
            # How well the fields agree: all of them, the names, and the name that agrees least.
            overall,
            _mean(similarity, names, overall),
            np.where(names.any(axis=0), np.where(names > 0, similarity, 1).min(axis=0), overall),
            # What speaks for the pair, in all the fields and in the best one.
            np.log1p(support.sum(axis=0)),
            support.max(axis=0),
            # About the log of the number of records that would agree as well by chance, in the best field and in all.
            (1 - (information * similarity**2).max(axis=0)) * scale / LONG_LIST,
            ((1 - support.sum(axis=0)) * scale / LONG_LIST).clip(min=-1),
            # What speaks against it: in all the fields, in the worst, in a wholly different value, and in a short code.
            np.log1p(surprise @ gaps**2) / 2,
            (gaps * reliable).max(axis=0),
            (weights * (similarity < UNLIKE)).max(axis=0),
            (codes & (gaps > 0.001)).any(axis=0),
            # How many fields there were to judge by.
            np.log(present.sum(axis=0).clip(1, MANY_FIELDS)) / np.log(MANY_FIELDS),
        ]


@cache
def fitted_layers() -> Layers:
    with np.load(WEIGHTS) as saved:
        arrays = [saved[name].astype(np.float32) for name in saved.files]
    return list(zip(arrays[::2], arrays[1::2], strict=True))


def _names(headings: list[str]) -> np.ndarray:
    """Which of several fields name the record, by their headings. Beside a name, a title is only Mr or Dr."""
    names, titles = (np.array([word in heading.lower() for heading in headings]) for word in ("name", "title"))
    return (names if names.any() else titles) & (len(headings) > 1)


def _mean(values: np.ndarray, weights: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    """The weighted mean over the fields, which is `fallback` where none has any weight."""
    return ((values * weights).sum(axis=0) + 0.01 * fallback) / (weights.sum(axis=0) + 0.01)
