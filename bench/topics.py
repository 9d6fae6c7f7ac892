"""Topic quality beside Carrot2's, what each stage contributes, and quality on untuned and on long lists."""

import sys
from contextlib import ExitStack
from statistics import geometric_mean
from typing import Any
from unittest.mock import patch

import numpy as np

import qclust
from bench import hit_lists
from bench.data import read, tool

UNTUNED_SEED = 2  # the constants were chosen on the public sets and on seed 1
GRANULARITIES = (0.03, 0.1, 0.2, 0.4, 0.7)


def _stay(similarity: Any, cores: list[np.ndarray], level: float) -> np.ndarray:
    home = np.full(len(similarity.anchor), -1)
    for number, points in enumerate(cores):
        home[points] = number
    return home


# Each stage, with the settings that turn it off.
STAGES: dict[str, dict[str, Any]] = {
    "word weights": {
        "topics.features.IDF_POWER": 1,
        "topics.features.LONE_TERM": 1,
        "topics.features.SAYING_POWER": 0,
        "text.prose.TITLE_BOOST": 1,
        "text.analysis.NOISE_WEIGHT": 1,
        "text.analysis.BOILERPLATE_WEIGHT": 1,
        "text.analysis.HALF_WEIGHT_AT": np.inf,
    },
    "word vectors": {"topics.features.MEANING_SHARE": 0},
    "neighbours": {"topics.similarity.NEIGHBOURS": 0},
    "adaptive cut": {},
    "near misses": {"topics.space.settle": _stay},
}


def run(queries: list[hit_lists.Query], **options: Any) -> list[dict[str, Any]]:
    """qclust's trees in the scorer's form."""

    def nodes(clusters: list[qclust.Cluster], ids: list[str]) -> list[dict[str, Any]]:
        return [
            {"label": c.label, "docs": [ids[row] for row in c.members], "children": nodes(c.children, ids)}
            for c in clusters
        ]

    trees = []
    for query in queries:
        hits = [{"title": doc["title"], "snippet": doc["snippet"]} for doc in query["docs"]]
        tree = qclust.cluster(hits, query=query["query"], **options)
        trees.append({"id": query["id"], "clusters": nodes(tree.clusters, [doc["id"] for doc in query["docs"]])})
    return trees


def main(shared: str) -> None:
    score = tool(shared, "score").score

    def scores(sets: dict[str, list[hit_lists.Query]], stages: int, **options: Any) -> list[dict[str, float]]:
        """With only the first so many stages. The σ rule gets the one p that suits these sets best."""
        if "adaptive cut" in list(STAGES)[stages:] and not options:
            tries = (scores(sets, stages, granularity=p, max_depth=1) for p in GRANULARITIES)
            return max(tries, key=lambda rows: geometric_mean(max(row["ari"], 0.001) for row in rows))
        with ExitStack() as stack:
            for settings in list(STAGES.values())[stages:]:
                for name, value in settings.items():
                    stack.enter_context(patch(f"qclust.{name}", value))
            return [score(queries, run(queries, **options)) for queries in sets.values()]

    def show(name: str, rows: list[dict[str, float]]) -> None:
        cells = (" / ".join(f"{row[key]:.3f}" for key in ("ari", "f", "named_f") if row[key]) for row in rows)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    public = hit_lists.public(shared)
    print(f"| ari / f / named_f | {' | '.join(public)} |")
    for stages, name in enumerate(["tf-idf and the σ rule", *(f"+ {stage}" for stage in STAGES)]):
        show(name, scores(public, stages))
    for peer in ("lingo", "stc"):
        show(
            f"Carrot2 {peer}",
            [score(public[name], read(shared, f"carrot2/{name}.{peer}")) for name in list(public)[:5]],
        )

    untuned = hit_lists.drawn(shared, UNTUNED_SEED)
    print(f"\n| ari / f / named_f | {' | '.join(untuned)} |")
    show("tf-idf and the σ rule", scores(untuned, 0))
    show("qclust", scores(untuned, len(STAGES)))

    long = hit_lists.long(shared)
    print(f"\n| ari / f / named_f | {' | '.join(long)} |")
    with patch.multiple("qclust.topics.similarity", ALL_LINKED=10_000, MOST_LINKED=10_000):
        show("every hit linked", scores(long, len(STAGES)))
    show("qclust", scores(long, len(STAGES)))


if __name__ == "__main__":
    main(sys.argv[1])
