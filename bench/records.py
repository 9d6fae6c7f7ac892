"""The F-measure of `qgram` on the record sets, and on short lists drawn from them.

python -m bench.records SHARED_FOLDER
"""

import random
import re
import sys
from collections import Counter
from statistics import mean

import qclust
from bench import dirty
from bench.data import read
from qclust.evaluation import f_measure
from qclust.threshold import rows_to_label

SETS = ["cora", "cora_fielded", "restaurants", "dblp_acm", "logs"]
RANDOM_LABELS, CHOSEN_LABELS, SEEDS, SEARCHES = 500, 100, 3, 25


def score(rows: list[dict], options: dict) -> float:
    return f_measure(qclust.cluster([row["fields"] for row in rows], **options), [row["entity"] for row in rows])


def score_learned(rows: list[dict], given: set[int], options: dict) -> float:
    """On the rows whose labels the learner was not given."""
    docs = [row["fields"] for row in rows]
    known = [row["entity"] if number in given else None for number, row in enumerate(rows)]
    hidden = [None if number in given else row["entity"] for number, row in enumerate(rows)]
    threshold = qclust.learn_threshold(docs, known, **options)
    return f_measure(qclust.cluster(docs, threshold=threshold, **options), hidden)


def searches(rows: list[dict]) -> list[list[dict]]:
    """The hits of one-word searches that find from 8 to 200 rows."""
    words = [set(re.findall(r"[a-z]{4,}", " ".join(map(str, row["fields"].values())).lower())) for row in rows]
    counts = Counter(word for found in words for word in found)
    usable = sorted(word for word, count in counts.items() if 8 <= count <= 200)
    chosen = random.Random(0).sample(usable, min(SEARCHES, len(usable)))
    return [[row for row, found in zip(rows, words, strict=True) if word in found] for word in chosen]


def main(shared: str) -> None:
    sets = {name: read(shared, f"records/{name}") for name in SETS}
    sets |= {
        "generated people": dirty.people(500, seed=1),
        "generated products": dirty.products(500, seed=1),
        "generated logs": dirty.log_lines(1_500, seed=1),
    }
    print(f"| Set | No options | {RANDOM_LABELS} random labels | {CHOSEN_LABELS} chosen labels | Searches | 60 rows |")
    print("|---" * 6 + "|")
    for name, rows in sets.items():
        options = {"metric": "qgram", "mask_digits": name.endswith("logs")}
        draws = [set(random.Random(seed).sample(range(len(rows)), RANDOM_LABELS)) for seed in range(SEEDS)]
        chosen = set(rows_to_label([row["fields"] for row in rows], CHOSEN_LABELS, **options))
        figures = [
            score(rows, options),
            mean(score_learned(rows, given, options) for given in draws),
            score_learned(rows, chosen, options),
            mean(score(hits, options) for hits in searches(rows)),
            mean(score(random.Random(seed).sample(rows, 60), options) for seed in range(SEARCHES)),
        ]
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
