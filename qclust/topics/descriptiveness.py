"""How well each phrase describes each cluster."""

from typing import NamedTuple

import numpy as np

from qclust.hierarchy.outline import Outline
from qclust.topics.phrases import Phrases

DISCOUNT = 0.7  # documents taken off every count, since two that share a phrase may do so by chance
WIDESPREAD, EVENLY = 5, 0.7  # documents outside, and their rate against that inside
OWN_SHARE = 0.25  # of a phrase's score; the rest is its words'


class Scores(NamedTuple):
    """One entry for each cluster and each phrase that two of its documents share, in that order."""

    cluster: np.ndarray
    phrase: np.ndarray
    score: np.ndarray


def score_phrases(phrases: Phrases, document: np.ndarray, outline: Outline) -> Scores:
    """Score phrases by coverage, precision, descriptiveness and how well they read. `document` is each token's."""
    paths, parents, count = outline.paths, outline.parents, max(len(phrases.size), 1)
    holder = document[phrases.start]
    again = np.concatenate([[False], (holder[1:] == holder[:-1]) & (phrases.phrase[1:] == phrases.phrase[:-1])])
    once = (~again[: len(holder)]).nonzero()[0]
    keys = (paths.take(holder[once], axis=1) * count + phrases.phrase[once]).ravel()
    keys = np.sort(keys[keys >= 0])
    keys, frequency = np.unique(keys[1:][keys[1:] == keys[:-1]], return_counts=True)
    frequency += 1
    cluster, phrase = np.divmod(keys, count)
    above = keys.searchsorted(parents[cluster] * count + phrase)

    sizes = np.bincount(paths[paths >= 0], minlength=len(parents))
    coverage = (frequency - DISCOUNT) / sizes[cluster]
    precision = frequency / (frequency[above] + 0.5)
    score = coverage * precision * np.sqrt(1 + np.maximum(des(cluster, frequency, above, parents), 0))

    # What is as common outside a top-level cluster as inside, like "Sent from my phone", names nothing in it.
    top = np.arange(len(keys))
    for _ in range(len(paths) - 2):
        top = np.where(parents[cluster[top]] > 0, above[top], top)
    outside, inside = frequency[above[top]] - frequency[top], sizes[cluster[top]]
    score[(outside >= WIDESPREAD) & (outside * inside > EVENLY * frequency[top] * (sizes[0] - inside))] = 0

    # Few documents spell out "instant camera", but it stands for all those that say "instant" or "camera".
    longer = (phrases.size[phrase] > 1).nonzero()[0]
    words = phrases.words[:, phrase[longer]]
    of_words = (score[keys.searchsorted(cluster[longer] * count + words)] * (words >= 0)).sum(axis=0)
    score[longer] = np.maximum(score[longer], score[longer] ** OWN_SHARE * of_words ** (1 - OWN_SHARE))
    return Scores(cluster, phrase, score * phrases.form[phrase])


def des(cluster: np.ndarray, frequency: np.ndarray, above: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Descriptiveness, equations 1 and 2 of Bade et al.

    Entry i is a term with document frequency `frequency[i]` in `cluster[i]`, which is ascending.
    `above[i]` is the same term's entry in the parent cluster. The root, cluster 0, is its own parent.
    """
    order = cluster * (frequency.max(initial=0) + 1) - frequency
    rank = 1 + np.sort(order).searchsorted(order) - cluster.searchsorted(cluster)
    share = frequency / frequency[above]
    entropy = np.bincount(above, -share * np.log2(share), len(cluster))
    children = np.bincount(parents[1:], minlength=len(parents))[cluster]
    spread = np.where(children > 1, entropy / np.log2(np.maximum(children, 2)), 1)
    return np.log(rank[above] / rank) * (1 - spread[above] + spread) / 2
