"""Fit the networks that weigh `qgram`'s evidence, and write them to qclust/records/weights.npz.

python -m bench.record_weights SHARED_FOLDER            # about ten minutes
python -m bench.record_weights SHARED_FOLDER left-out   # half an hour: score each family by a fit without it
"""

import sys
import warnings
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from bench.data import read
from bench.record_lists import LINKED, PUBLIC, Example, examples
from bench.records import link_score, print_header, print_row, table_score
from qclust import Options
from qclust.records import evidence
from qclust.records.grouping import read_records

NETWORKS, HIDDEN = 4, (40, 20)
SCHEDULE = [(0.005, 8), (0.001, 6), (0.0002, 3)]  # learning rates, and the passes over the pairs at each
PAIRS = 15_000  # drawn from a list of weight 1
EASY, EASY_SHARE = 0.3, 0.25  # pairs that are no match, with a lower cosine, are drawn less often and weigh more


class Drawn(NamedTuple):
    family: str
    features: np.ndarray
    matches: np.ndarray
    weights: np.ndarray


def draw(example: Example, rng: np.random.Generator) -> Drawn | None:
    """Some of a list's candidate pairs. A list with few matches gives more, or they would be drowned."""
    metric = read_records([row["fields"] for row in example.rows], Options(metric="qgram"))
    if len(metric.records) < 2:
        return None
    rows = [example.rows[row] for row in metric.points.first_rows()]
    found = evidence.Evidence(metric, np.array([row["source"] for row in rows]) if example.linked else None)
    entities = np.array([row["entity"] for row in rows])
    matches = entities[found.pairs.left] == entities[found.pairs.right]
    if not len(matches):
        return None
    rates = np.where(matches | (found.cosines > EASY), 1, EASY_SHARE)
    telling = min(len(matches), 2 * matches.sum() + len(matches) / 20 + 2)
    times = rng.poisson(rates * PAIRS * example.weight / telling)
    chosen = np.flatnonzero(times)
    return Drawn(example.family, found.features(found.pairs.take(chosen)), matches[chosen], (times / rates)[chosen])


def fit(lists: list[Drawn]) -> evidence.Layers:
    features, matches, weights = (np.concatenate(column) for column in list(zip(*lists, strict=True))[1:])
    mean, scale = features.mean(axis=0), features.std(axis=0) + 0.02
    scaled, networks = (features - mean) / scale, []
    for seed in range(NETWORKS):
        network = MLPClassifier(HIDDEN, alpha=0.01, batch_size=512, warm_start=True, random_state=seed)
        for rate, passes in SCHEDULE:
            network.set_params(learning_rate_init=rate, max_iter=passes)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                network.fit(scaled, matches, (weights / weights.mean()).astype(np.float32))
        network.coefs_[0] /= scale[:, None]  # so that the library needs no scaling of its own
        network.intercepts_[0] -= mean @ network.coefs_[0]
        networks.append(zip(network.coefs_, network.intercepts_, strict=True))
    layers = [zip(*layer, strict=True) for layer in zip(*networks, strict=True)]
    return [(np.array(weights), np.array(biases)[:, None]) for weights, biases in layers]


def score_left_out(shared: str, lists: list[Drawn]) -> None:
    """Pairwise F of whole sets, with the weights that qclust has and with those from a fit without the set's family."""
    print_header("Set", "Fitted with it", "Its family left out")
    for family, names in PUBLIC.items():
        layers = fit([drawn for drawn in lists if drawn.family != family])
        for name in [*names, *["people_50k"] * (family == "people")]:
            rows = read(shared, f"records/{name}")
            for title, score in [(name, table_score), *[(f"`link`: {name}", link_score)] * (name in LINKED)]:
                with patch.object(evidence, "fitted_layers", return_value=layers):
                    left_out = score(rows)
                print_row(title, score(rows), left_out)


def main(shared: str, mode: str = "") -> None:
    rng = np.random.default_rng(0)
    lists = [drawn for example in examples(shared, seed=1) if (drawn := draw(example, rng))]
    if mode == "left-out":
        score_left_out(shared, lists)
    else:
        np.savez(evidence.WEIGHTS, *(array for layer in fit(lists) for array in layer))


if __name__ == "__main__":
    main(*sys.argv[1:])
