"""Section 5.1 of Daniels (2006) on Cora: the cost of browsing clusters, categories and the flat list.

    python -m bench.thesis_browsing SHARED_FOLDER

The thesis's BibFinder log was not found, so the log is simulated: each query takes one word from one field of a
random citation. As in the thesis, labels are the authors, and eight disjoint sets of 100 queries are run.
"""

import random
import sys
from statistics import mean

import qclust
from bench.data import read
from qclust.evaluation import browsing_cost, categorize, flat_list
from qclust.records.folding import fold

SETS, QUERIES = 8, 100
ASKED = {"author": 0.55, "title": 0.3, "year": 0.05, "journal": 0.1}  # an assumption, like the rest of the log
FILLER = {"and", "the", "for", "with", "from"}
METHODS = {
    "Flat list": flat_list,
    "Categories": lambda hits: categorize(hits, "author"),
    "Thesis's clusters": lambda hits: qclust.cluster(
        hits, metric="qgram_plain", linkage="complete", threshold=0.686, label_field="author", max_depth=1
    ),
    "`qgram`": lambda hits: qclust.cluster(hits, metric="qgram", label_field="author"),
}


def simulate_log(docs: list[dict], count: int) -> list[dict[str, str]]:
    rng, log = random.Random(0), []
    while len(log) < count:
        [field] = rng.choices(list(ASKED), list(ASKED.values()))
        if words := [word for word in fold(rng.choice(docs).get(field, "")) if len(word) > 2 and word not in FILLER]:
            log.append({field: rng.choice(words)})
    return log


def main(shared: str) -> None:
    docs = [row["fields"] for row in read(shared, "records/cora_fielded")]
    words = [{field: set(fold(doc.get(field, ""))) for field in ASKED} for doc in docs]
    log = simulate_log(docs, SETS * QUERIES)
    trees = {}
    for field, word in {condition for query in log for condition in query.items()}:
        # A field is null where a citation lacks it, since the hits of some search may all lack the authors.
        hits = [{"author": None} | doc for doc, held in zip(docs, words, strict=True) if word in held[field]]
        trees[field, word] = [arrange(hits) for arrange in METHODS.values()]

    print(f"| Queries | {' | '.join(METHODS)} |")
    print("|---" * (len(METHODS) + 1) + "|")
    rows = []
    for start in range(0, len(log), QUERIES):
        # The probabilities come from the other seven sets.
        past, asked = log[:start] + log[start + QUERIES :], log[start : start + QUERIES]
        conditions = [condition for query in asked for condition in query.items()]
        costs = {each: [browsing_cost(tree, past, "author") for tree in trees[each]] for each in set(conditions)}
        rows.append([mean(column) for column in zip(*map(costs.get, conditions), strict=True)])
        print(f"| Set {len(rows)} | {' | '.join(f'{cost:.0f}' for cost in rows[-1])} |", flush=True)
    print(f"| Mean | {' | '.join(f'{mean(column):.0f}' for column in zip(*rows, strict=True))} |")


if __name__ == "__main__":
    main(sys.argv[1])
