"""Topics with a sentence encoder, beside the default and BERTopic.

    python -m bench.models SHARED [FOLDER]

It needs sentence-transformers for the multilingual model, and BERTopic. With a folder, it also writes the trees there.
"""

import random
import sys
from collections import Counter
from statistics import geometric_mean, mean
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import qclust
from bench import folders, hit_lists, topics
from bench.data import read, tool
from qclust.encoders.embedding import embed
from qclust.encoders.loading import encoder_of

UNTUNED = ["post searches", "post titles", "article mixes", "narrow collection"]
BERTOPIC_SETS, BERTOPIC_LISTS = ["ambient", "tickets", "papers", "reviews", "shop"], 12


def model_for(name: str) -> str:
    return "english" if name in [*hit_lists.ENGLISH, "headlines", *UNTUNED] else "multilingual"


def lists(shared: str, folder: str | None) -> None:
    score, drawn = tool(shared, "score").score, hit_lists.drawn(shared, hit_lists.UNTUNED_SEED)
    print("| Set | `ari`, default | `ari` with the model | `covered` with the model |\n|---|---|---|---|")
    for name, queries in (hit_lists.public(shared) | {name: drawn[name] for name in UNTUNED}).items():
        plain, own = score(queries, topics.run(queries)), score(queries, trees := topics.run(queries, model_for(name)))
        print(f"| {name} | {plain['ari']:.3f} | {own['ari']:.3f} | {own['covered']:.3f} |", flush=True)
        if folder:
            topics.write(trees, folder, name)


def beside_bertopic(shared: str) -> None:
    score, ratios = tool(shared, "score").score, []
    print("\n| Set | BERTopic's `ari` | qclust's |\n|---|---|---|")
    for name in BERTOPIC_SETS:
        queries = read(shared, f"topics/{name}")[:BERTOPIC_LISTS]
        theirs = max(score(queries, [bertopic(query, size) for query in queries])["ari"] for size in (5, 10))
        ours = score(queries, topics.run(queries, "english"))["ari"]
        print(f"| {name} | {theirs:.3f} | {ours:.3f} |", flush=True)
        ratios.append(ours / theirs)
    print(f"\nThe geometric mean of the ratios is {geometric_mean(ratios):.2f}.")


def bertopic(query: hit_lists.Query, min_topic_size: int) -> dict[str, Any]:
    from bertopic import BERTopic

    texts, model = [hit.values() for hit in hit_lists.hits(query)], BERTopic(min_topic_size=min_topic_size)
    model.umap_model.set_params(random_state=0, n_jobs=1)
    homes, _ = model.fit_transform(list(map(" ".join, texts)), embed(texts, encoder_of("english")))
    members = {home: [query["docs"][row]["id"] for row in np.flatnonzero(np.equal(homes, home))] for home in set(homes)}
    return {"id": query["id"], "clusters": [{"label": "", "docs": ids} for home, ids in members.items() if home >= 0]}


def intents(shared: str) -> None:
    tickets = read(shared, "folders/tickets")
    texts, truth = [each["title"] + each["text"] for each in tickets], [each["path"][0] for each in tickets]

    def agreement(labels: list[str | None]) -> str:
        return f"{adjusted_rand_score(truth, [label or f'alone {row}' for row, label in enumerate(labels)]):.3f}"

    count = len(set(truth))
    print(f"\n| {len(texts):,} tickets | Leaves | `clusters={count}` |\n|---|---|---|")
    for model in (None, "english"):
        trees = qclust.cluster(texts, model=model), qclust.cluster(texts, model=model, clusters=count, max_depth=1)
        print(f"| `model={model!r}` | {' | '.join(agreement(tree.labels) for tree in trees)} |")
    means = KMeans(count, random_state=0).fit_predict(embed(zip(texts), encoder_of("english")))
    print(f"| k-means on the same embeddings | | {agreement(list(map(str, means)))} |")


def filing(shared: str) -> None:
    test, tickets = tool(shared, "folders"), read(shared, "folders/tickets")

    def ticket_task(seed: int) -> Any:
        drawn, seen = random.Random(seed).sample(tickets, 4_000), Counter()
        texts, truth = [each["title"] + each["text"] for each in drawn], [each["path"][0] for each in drawn]
        filed = [seen.update([folder]) or (folder if seen[folder] <= 5 else None) for folder in truth[:2_500]]
        return test.Task(texts[:2_500], filed, texts[2_500:], truth[2_500:])

    cases = dict(list(folders.cases(shared).items())[:4]) | {"Tickets, 5 filings for each of 77 intents": ticket_task}
    print("\n| Case | `classify`'s F | With the English model |\n|---|---|---|")
    for name, make in cases.items():
        tasks, cells = list(map(make, range(folders.SEEDS))), []
        for model in (None, "english"):
            placed = (qclust.Profile.learn(task.docs, task.filed, model=model).classify(task.later) for task in tasks)
            cells.append(f"{mean(map(test.folder_f, tasks, placed)):.3f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main(shared: str, folder: str | None = None) -> None:
    lists(shared, folder)
    intents(shared)
    filing(shared)
    beside_bertopic(shared)


if __name__ == "__main__":
    main(*sys.argv[1:])
