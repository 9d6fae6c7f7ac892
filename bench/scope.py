"""How well `"scope": "all"` carries a sample's clusters to every match: python -m bench.scope SHARED [--samples N]

It runs a real sidecar on the engine at QCLUST_TEST_URL, or else on a local OpenSearch.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from elasticsearch import Elasticsearch, helpers

from bench.data import read
from bench.sidecars import clients

TOPICS = {"sample_size": 1_000}
TEXT, STEMMED, KEYWORD = {"type": "text"}, {"type": "text", "analyzer": "english"}, {"type": "keyword"}
RUNS: list[tuple[str, dict[str, Any], dict[str, Any]]] = [
    ("folders/newsgroups", TEXT, TOPICS),
    ("folders/wikipedia", TEXT, TOPICS),
    ("folders/newsgroups", STEMMED, TOPICS),
    ("folders/wikipedia", STEMMED, TOPICS),
]


def f_measure(classes: dict[int, str], clusters: list[set[int]]) -> float:
    """Each class's best F, weighted by its size. Clusters may overlap, and a row in none is a cluster of one."""
    sizes, best = Counter(classes.values()), defaultdict[str, float](float)
    for cluster in [*clusters, *({row} for row in classes.keys() - set().union(*clusters))]:
        for name, shared in Counter(classes[row] for row in cluster).items():
            best[name] = max(best[name], 2 * shared / (sizes[name] + len(cluster)))
    return sum(sizes[name] * f for name, f in best.items()) / len(classes)


def measure(
    engine: Elasticsearch, sidecar: Elasticsearch, index: str, classes: dict[int, str], options: dict[str, Any]
) -> list[float]:
    def selected(bucket: dict[str, Any]) -> set[int]:
        hits = engine.search(index=index, query={"bool": {"filter": bucket["filter"]}}, size=10_000, source=False)
        rows = {int(hit["_id"]) for hit in hits["hits"]["hits"]}
        assert len(rows) == bucket["doc_count"], "a filter and its doc_count disagree"
        return rows

    def clustered(scope: str) -> tuple[list[set[int]], set[int]]:
        aggs = {"topics": {"qclust": options | {"scope": scope, "max_depth": 1}}}
        tree = sidecar.search(index=index, size=0, aggs=aggs)["aggregations"]["topics"]
        assert "error" not in tree, tree["error"]
        return [selected(bucket) for bucket in tree["buckets"]], selected(tree["other"])

    (sampled, left), (carried, _) = clustered("sample"), clustered("all")  # with no ranking, both draw one sample
    on_sample = f_measure({row: classes[row] for row in left.union(*sampled)}, sampled)
    on_all = f_measure(classes, carried)
    buckets = np.bincount([row for rows in carried for row in rows], minlength=len(classes))
    return [on_sample, on_all, on_all / on_sample, (buckets == 1).mean(), (buckets > 1).mean()]


@contextmanager
def loaded(engine: Elasticsearch, docs: list[dict[str, Any]], mapping: dict[str, Any], seed: int) -> Iterator[str]:
    """A three-shard index of the documents. Its name and their order decide the sample."""
    index = f"qclust-bench-scope-{seed}"
    engine.indices.create(
        index=index,
        settings={"number_of_shards": 3, "number_of_replicas": 0},
        mappings={"properties": dict.fromkeys(docs[0], mapping)},
    )
    try:
        rows = np.random.default_rng(seed).permutation(len(docs)).tolist()
        helpers.bulk(engine, ({"_index": index, "_id": row, "_source": docs[row]} for row in rows))
        engine.indices.refresh(index=index)
        yield index
    finally:
        engine.indices.delete(index=index)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared")
    parser.add_argument("--samples", type=int, default=3)
    arguments = parser.parse_args()
    with clients() as (engine, sidecar):
        columns = ("F on sample", "F on all", "all / sample", "in exactly one", "in several")
        print(f"{'mean (lowest-highest)':28}", *(f"{name:>20}" for name in columns))
        for name, mapping, options in RUNS:
            rows = read(arguments.shared, name)
            docs = [{"title": row["title"], "text": row["text"]} for row in rows]
            classes = {number: row["path"][0] for number, row in enumerate(rows)}
            figures = []
            for seed in range(arguments.samples):
                with loaded(engine, docs, mapping, seed) as index:
                    figures.append(measure(engine, sidecar, index, classes, options))
            cells = (f"{each.mean():.3f} ({each.min():.3f}-{each.max():.3f})" for each in np.transpose(figures))
            title = f"{name.partition('/')[2]}, {mapping.get('analyzer', mapping['type'])}"
            print(f"{title:28}", *(f"{cell:>20}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
