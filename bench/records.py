"""How well `qgram` groups and links the record sets, and how much a review mends.

python -m bench.records SHARED_FOLDER [tables | citations | links | review ...]
"""

import random
import sys
from collections import Counter
from math import comb
from statistics import mean

import qclust
from bench.data import read
from bench.record_lists import LINKED, SEARCHES, searches
from qclust.evaluation import f_measure
from qclust.records.stages import review_records
from qclust.threshold import rows_to_label

TABLES = ["people", "people_50k", "chicago", "phones", "televisions", "washers", "patents"]
CITATIONS = ["cora", "cora_fielded", "restaurants", "dblp_acm"]
RANDOM_LABELS, CHOSEN_LABELS, SEEDS, QUESTIONS = 500, 100, 3, 50


def docs_of(rows: list[dict]) -> list[dict]:
    return [row["fields"] for row in rows]


def pairwise_f(rows: list[dict], groups: list[list[int]]) -> float:
    """The F1 of the pairs of rows that are put together."""

    def pairs(members: list[int] | range) -> int:
        return sum(comb(size, 2) for size in Counter(rows[row]["entity"] for row in members).values())

    found = sum(comb(len(members), 2) for members in groups)
    return 2 * sum(map(pairs, groups)) / (found + pairs(range(len(rows))))


def table_score(rows: list[dict], **options: object) -> float:
    tree = qclust.cluster(docs_of(rows), metric="qgram", **options)
    return pairwise_f(rows, [cluster.members for cluster in tree.clusters])


def link_score(rows: list[dict]) -> float:
    """The F1 of the links. The right table's columns get other names, and the opposite order."""
    left, right = ([row for row in rows if row["source"] == source] for source in (0, 1))
    renamed = [{name[::-1]: value for name, value in reversed(doc.items())} for doc in docs_of(right)]
    links = qclust.link(docs_of(left), renamed)
    partners = Counter(row["entity"] for row in right)
    correct = sum(left[link.left]["entity"] == right[link.right]["entity"] for link in links)
    return 2 * correct / (len(links) + sum(partners[row["entity"]] for row in left))


def thesis_score(rows: list[dict]) -> float:
    return f_measure(qclust.cluster(docs_of(rows), metric="qgram"), [row["entity"] for row in rows])


def learned_score(rows: list[dict], given: set[int]) -> float:
    """On the rows whose labels the learner was not given."""
    known = [row["entity"] if number in given else None for number, row in enumerate(rows)]
    hidden = [None if number in given else row["entity"] for number, row in enumerate(rows)]
    threshold = qclust.learn_threshold(docs_of(rows), known, metric="qgram")
    return f_measure(qclust.cluster(docs_of(rows), metric="qgram", threshold=threshold), hidden)


def tables(shared: str) -> None:
    print_header("Set", "Pairwise F")
    for name in TABLES:
        print_row(name, table_score(read(shared, f"records/{name}")))


def citations(shared: str) -> None:
    labels = f"{RANDOM_LABELS} random labels", f"{CHOSEN_LABELS} chosen labels"
    print_header("Set", "No options", "Searches", "60 rows", *labels)
    for name in CITATIONS:
        rows = read(shared, f"records/{name}")
        draws = [set(random.Random(seed).sample(range(len(rows)), RANDOM_LABELS)) for seed in range(SEEDS)]
        print_row(
            name,
            thesis_score(rows),
            mean(map(thesis_score, searches(rows))),
            mean(thesis_score(random.Random(seed).sample(rows, 60)) for seed in range(SEARCHES)),
            mean(learned_score(rows, given) for given in draws),
            learned_score(rows, set(rows_to_label(docs_of(rows), CHOSEN_LABELS, metric="qgram"))),
        )


def links(shared: str) -> None:
    print_header("Set", "F of the links")
    for name in LINKED:
        print_row(name, link_score(read(shared, f"records/{name}")))


def review(shared: str) -> None:
    print_header("Set", "Pairwise F", f"After {QUESTIONS} answers", "Share of the error removed")
    for name in ("people", "chicago", "phones"):
        rows = read(shared, f"records/{name}")
        tree, doubts, _ = review_records(docs_of(rows), qclust.Options(metric="qgram"), None, QUESTIONS)
        asked = [(rows[doubt.left], rows[doubt.right]) for doubt in doubts]
        decisions = [(left["fields"], right["fields"], left["entity"] == right["entity"]) for left, right in asked]
        before = pairwise_f(rows, [cluster.members for cluster in tree.clusters])
        after = table_score(rows, decisions=decisions)
        print_row(name, before, after, (after - before) / (1 - before))


def print_header(*headings: str) -> None:
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")


def print_row(name: str, *figures: float) -> None:
    print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (tables, citations, links, review)}
    for chosen in sys.argv[2:] or parts:
        parts[chosen](sys.argv[1])
