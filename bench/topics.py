"""Topic quality beside Carrot2's, and on untuned and on long lists.

    python -m bench.topics SHARED [FOLDER]

With a folder, it also writes the trees there, for the simulated reader and for sheets of labels to mark.
"""

import json
import sys
from pathlib import Path
from typing import Any

import qclust
from bench import hit_lists
from bench.data import read, tool

MEASURES = ("ari", "f", "tree_f", "covered")


def run(queries: list[hit_lists.Query], model: str | None = None) -> list[dict[str, Any]]:
    """qclust's trees in the scorer's form."""

    def nodes(clusters: list[qclust.Cluster], ids: list[str]) -> list[dict[str, Any]]:
        return [
            {"label": c.label, "docs": [ids[row] for row in c.members], "children": nodes(c.children, ids)}
            for c in clusters
        ]

    trees = []
    for query in queries:
        tree = qclust.cluster(hit_lists.hits(query), query=query["query"], model=model)
        trees.append({"id": query["id"], "clusters": nodes(tree.clusters, [doc["id"] for doc in query["docs"]])})
    return trees


def write(trees: list[dict[str, Any]], folder: str, name: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, f"{name}.jsonl").write_text("".join(json.dumps(tree) + "\n" for tree in trees))


def main(shared: str, folder: str | None = None) -> None:
    score = tool(shared, "score").score
    sets = hit_lists.public(shared) | hit_lists.drawn(shared, hit_lists.UNTUNED_SEED) | hit_lists.long(shared)
    print(f"| Set | {' | '.join(MEASURES)} | Carrot2's best ari |\n{'|---' * (len(MEASURES) + 2)}|")
    for name, queries in sets.items():
        trees = run(queries)
        own = score(queries, trees)
        runs = Path(shared, "data/carrot2").glob(f"{name}.*.jsonl.gz")
        peers = [score(queries, read(shared, f"carrot2/{path.name.removesuffix('.jsonl.gz')}"))["ari"] for path in runs]
        cells = [f"{own[measure]:.3f}" for measure in MEASURES] + [f"{max(peers):.3f}" if peers else ""]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        if folder:
            write(trees, folder, name)


if __name__ == "__main__":
    main(*sys.argv[1:])
