"""The library and the command line."""

import csv
import random
import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rapidfuzz import fuzz, process
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

import qclust
from bench import hit_lists
from bench.data import read, tool
from bench.speed.timing import Row, race


def library(shared: str) -> Iterator[Row]:
    yardstick, folders, rng = tool(shared, "yardstick"), tool(shared, "folders"), random.Random(0)
    for size in (100, 1_000, 10_000):
        times = (yardstick.median_ms(work, size) for work in (qclust.cluster, yardstick.yardstick))
        yield Row(f"Topics, {size:,} snippets / the yardstick", *times)

    posts, articles = read(shared, "folders/newsgroups"), read(shared, "folders/wikipedia")
    kinds = {
        "posts": [{"title": post["title"], "snippet": post["text"][:2_000]} for post in posts],
        "long articles": [{"title": article["title"], "snippet": article["text"][:2_000]} for article in articles],
        "titles": _hits(shared, "papers"),
        "French listings": _hits(shared, "french"),
        "Turkish snippets": _hits(shared, "turkish"),
        "Chinese headlines": _hits(shared, "chinese"),
    }
    for (kind, hits), size in product(kinds.items(), (100, 1_000)):
        lists = [rng.sample(hits, size) for _ in range(30 if size == 100 else 9)]
        yield Row(f"Topics, {size:,} {kind} / the yardstick", *race(qclust.cluster, yardstick.yardstick, lists))

    noise = np.random.default_rng(0)
    lists = [[hit | {"vector": noise.normal(size=384).tolist()} for hit in hits] for hits in yardstick.hit_lists(1_000)]
    by_vector = race(lambda hits: qclust.cluster(hits, vector_field="vector"), yardstick.yardstick, lists)
    yield Row("Stored vectors, 1,000 snippets / the yardstick", *by_vector)

    citations = [record["fields"]["citation"] for record in read(shared, "records/cora")]
    for size in (100, 1_000):
        lists = [rng.sample(citations, size) for _ in range(9)]
        times = race(lambda texts: qclust.cluster(texts, metric="qgram"), _rapidfuzz_linkage, lists)
        yield Row(f"`qgram`, {size:,} citations / rapidfuzz and SciPy", *times)

    tasks = []
    for _ in range(3):
        docs = rng.sample(posts, 2_000)
        texts = [{"title": doc["title"], "text": doc["text"][:2_000]} for doc in docs]
        tasks.append(folders.Task(texts, ["/".join(doc["path"]) for doc in docs], texts[:1], []))
    learning = race(lambda task: qclust.Profile.learn(task.docs, task.filed).classify(task.later), folders.svm, tasks)
    yield Row("Learning 2,000 filings / the SVM", *learning)

    task = folders.split(posts, 0)
    profile, lists = qclust.Profile.learn(task.docs, task.filed), [rng.sample(task.later, 200) for _ in range(15)]
    personal = race(lambda docs: qclust.cluster(docs, profile=profile), qclust.cluster, lists)
    yield Row("Topics with a profile, 200 posts / without", *personal)


def commands(shared: str) -> Iterator[Row]:
    def run(*arguments: str) -> None:
        subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)

    snippets = tool(shared, "yardstick").snippets(0)
    with TemporaryDirectory() as folder:
        for size, metric in product((100, 10_000), ("cosine", "qgram")):
            path = Path(folder, "rows.csv")
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([("title", "snippet"), *(row.values() for row in snippets[:size])])
            times = race(
                lambda arguments: run("-m", "qclust_plugin", "cluster", *arguments),
                lambda _: run("-c", "import sklearn.cluster"),
                [(str(path), "--metric", metric)] * (6 if size == 100 else 3),
            )
            yield Row(f"`qclust cluster`, {size:,} rows, `{metric}` / importing scikit-learn", *times)


def _hits(shared: str, name: str) -> list[dict[str, str]]:
    return [hit for query in read(shared, f"topics/{name}") for hit in hit_lists.hits(query)]


def _rapidfuzz_linkage(texts: list[str]) -> np.ndarray:
    return linkage(100 - squareform(process.cdist(texts, texts, scorer=fuzz.token_sort_ratio), checks=False), "average")
