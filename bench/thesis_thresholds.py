"""Tables 4.2 and 4.3 of Daniels (2006) on the UCI tables, with the thesis's figures in brackets.

    python -m bench.thesis_thresholds SHARED_FOLDER

This follows figure 4.2 to the letter: complete linkage, steps between the extreme distances, the low end of a plateau.
"""

import csv
import sys
from pathlib import Path

import numpy as np

from qclust import Options
from qclust.evaluation.f_measure import number_classes, partition_f
from qclust.records.grouping import link_around, read_records
from qclust.threshold import STEPS, Curve

SAMPLES, SAMPLE_SIZE = 10, 50

# The metric, then the thesis's target threshold, learned threshold (deviation), F and clusters (target / learned).
THESIS = {
    "iris": ("euclidean", "3.37–3.90", "3.49 (1.32)", "0.83 / 0.83", "3 / 3"),
    "glass": ("euclidean", "75.22–96.43", "75.53 (38.14)", "0.76 / 0.76", "4 / 4"),
    "ionosphere": ("euclidean", "9.50", "6.77 (1.51)", "0.67 / 0.63", "2 / 15"),
    "soybean": ("hamming", "11", "9 (1.7)", "0.72 / 0.67", "38 / 61"),
    "breast-w": ("euclidean", "22.10–25.35", "21.24 (2.65)", "0.92 / 0.93", "2 / 2.2"),
    "vehicle": ("euclidean", "221.27–287.13", "219.54 (99.22)", "0.48 / 0.48", "6 / 6"),
    "tic-tac-toe": ("hamming", "8", "8 (0)", "0.19 / 0.20", "19 / 19.5"),
    "car": ("hamming", "5", "5 (0.3)", "0.17 / 0.22", "32 / 28.3"),
    "segment": ("euclidean", "150.98", "45.23 (21.76)", "0.54 / 0.49", "19 / 56"),
    "kr-vs-kp": ("hamming", "23", "18 (1.02)", "0.51 / 0.33", "2 / 10"),
}
# The thesis drops Segment's location and neighbourhood size.
DROPPED = {"region-centroid-col", "region-centroid-row", "region-pixel-count"}


class Linked:
    """A labelled table and its dendrogram."""

    def __init__(self, rows: list[dict], metric: str) -> None:
        *fields, label = (name for name in rows[0] if name not in DROPPED)
        self.metric = read_records(rows, Options.parse({"metric": metric, "linkage": "complete", "fields": fields}))
        self.dendrogram = link_around(self.metric, np.arange(len(self.metric.records)))
        self.leaves = np.argsort(self.dendrogram.points)[self.metric.points.of_row]
        self.classes = number_classes([row[label] for row in rows], len(rows))

    def outcome(self, threshold: float) -> tuple[float, int]:
        """F, and the number of clusters."""
        clusters = self.dendrogram.cut(threshold)
        cluster_of = np.repeat(np.arange(len(clusters)), list(map(len, clusters)))
        return partition_f(self.classes, cluster_of[self.leaves]), len(clusters)

    def plateau(self) -> np.ndarray:
        low = 0 if self.metric.points.copies.max() > 1 else self.dendrogram.heights.min()
        high = self.dendrogram.heights.max()
        steps = round(high - low) if self.metric.options.metric == "hamming" else STEPS
        thresholds = np.linspace(low, high, steps + 1)[1:-1]
        scores = np.array([self.outcome(threshold)[0] for threshold in thresholds])
        return Curve(thresholds, scores, self.metric.fields).plateau()


def main(shared: str) -> None:
    print("| Set | Target threshold | Learned threshold | F, target / learned | Clusters, target / learned |")
    print("|---" * 5 + "|")
    for name, (metric, *theirs) in THESIS.items():
        with Path(shared, "data", "uci", f"{name}.csv").open(newline="") as file:
            rows = list(csv.DictReader(file))
        whole, rng = Linked(rows, metric), np.random.default_rng(0)
        target = whole.plateau()
        samples = ([rows[row] for row in rng.choice(len(rows), SAMPLE_SIZE, replace=False)] for _ in range(SAMPLES))
        learned = np.array([Linked(sample, metric).plateau()[0] for sample in samples])
        best_f, best_count = whole.outcome(target[0])
        f, count = np.mean([whole.outcome(threshold) for threshold in learned], axis=0)
        ours = [
            "–".join(f"{end:.{0 if metric == 'hamming' else 2}f}" for end in sorted({target[0], target[-1]})),
            f"{learned.mean():.2f} ({learned.std(ddof=1):.2f})",
            f"{best_f:.2f} / {f:.2f}",
            f"{best_count} / {count:.1f}",
        ]
        print(f"| {name} | {' | '.join(f'{a} [{b}]' for a, b in zip(ours, theirs, strict=True))} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
