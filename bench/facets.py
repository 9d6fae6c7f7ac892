"""Facets on an index that changes: python -m bench.facets SHARED [clicks] [adopting] [bursts]

It runs a real sidecar on the engine at QCLUST_TEST_URL, or else on a local OpenSearch.
"""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from elasticsearch import Elasticsearch, helpers
from sklearn.metrics import adjusted_rand_score

from bench.data import read
from bench.sidecars import clients

TRIALS = 10
Post = dict[str, Any]


@contextmanager
def index_of(engine: Elasticsearch, posts: list[Post], name: str) -> Iterator[str]:
    engine.indices.create(index=(index := f"qclust-bench-{name}"), settings={"number_of_replicas": 0})
    try:
        add(engine, index, posts)
        yield index
    finally:
        engine.indices.delete(index=index)


def add(engine: Elasticsearch, index: str, posts: list[Post], **more: Any) -> None:
    sources = ({"title": post["title"], "text": post["text"][:2_000], **more} for post in posts)
    actions = ({"_index": index, "_id": post["id"], "_source": own} for post, own in zip(posts, sources, strict=True))
    helpers.bulk(engine, actions)
    engine.indices.refresh(index=index)


def ids(client: Elasticsearch, index: str, selected: dict[str, Any], **body: Any) -> set[str]:
    reply = client.search(index=index, post_filter=selected, size=10_000, filter_path="hits.hits._id", **body)
    return {hit["_id"] for hit in reply.get("hits", {}).get("hits", ())}


def clicks(engine: Elasticsearch, sidecar: Elasticsearch, posts: list[Post]) -> None:
    """An index of 5,000 posts grows by 1% between each showing and its clicks."""
    kinds = {"A sampled tree of 200": {"qclust": {"max_depth": 1}}, "`terms`": {"terms": {"field": "_qclust"}}}
    scores: dict[str, list[tuple[float, int]]] = {kind: [] for kind in kinds}
    posts = random.Random(0).sample(posts, len(posts))
    with index_of(engine, posts[:5_000], "clicks") as index:

        def clicked(kind: str, key: str) -> set[str]:
            return ids(sidecar, index, {"term": {"_qclust": key}}, aggs={"t": kinds[kind]})

        for start in range(5_000, 5_600, 50):
            facets = {kind: sidecar.search(index=index, aggs={"t": kinds[kind]})["aggregations"]["t"] for kind in kinds}
            shown = {
                (kind, each["key"]): clicked(kind, each["key"]) for kind in kinds for each in facets[kind]["buckets"]
            }
            add(engine, index, posts[start : start + 50])
            for (kind, key), before in shown.items():
                after = clicked(kind, key)
                scores[kind].append((2 * len(before & after) / (len(before) + len(after)), len(before)))
    print("\n| Facet | F of a click, by hits | By buckets |\n|---|---|---|")
    for kind, pairs in scores.items():
        fs, sizes = zip(*pairs, strict=True)
        print(f"| {kind} | {np.average(fs, weights=sizes):.2f} | {np.mean(fs):.2f} |", flush=True)


def adopting(engine: Elasticsearch, sidecar: Elasticsearch, posts: list[Post]) -> None:
    """Topics are adopted on 80% of the posts, and the rest are then written through the sidecar."""
    posts = random.Random(0).sample(posts, len(posts))
    first, rest = posts[: len(posts) * 4 // 5], posts[len(posts) * 4 // 5 :]

    def call(route: str, method: str = "POST", **body: Any) -> Any:
        headers = {"content-type": "application/json"}
        return sidecar.perform_request(method, f"/_qclust/profiles/bench{route}", body=body or None, headers=headers)

    def applied(index: str) -> dict[str, str]:
        cursor = call("/_apply", index=index)["cursor"]
        while cursor:
            cursor = call("/_apply", index=index, cursor=cursor)["cursor"]
        hits = engine.search(index=index, size=10_000, source="qclust")["hits"]["hits"]
        return {hit["_id"]: hit["_source"]["qclust"]["bench"] for hit in hits if hit["_source"]}

    with index_of(engine, first, "adopting") as index:
        call("/_adopt", index=index)
        call("/_bind", index=index)
        before = applied(index)
        add(sidecar, index, rest)
        after = applied(index)
        call("", "DELETE")
    print("\n| Posts | Changed folder | Have one | `ari` with their newsgroups |\n|---|---|---|---|")
    for name, own in {"The first 80%": first, "The rest": rest}.items():
        moved = sum(before.get(post["id"]) != after.get(post["id"]) for post in own) if own is first else ""
        tops = [after.get(post["id"], [post["id"]])[0] for post in own]
        agreement = adjusted_rand_score(["/".join(post["path"]) for post in own], tops)
        print(
            f"| {name} | {moved} | {np.mean([post['id'] in after for post in own]):.0%} | {agreement:.3f} |", flush=True
        )


def bursts(engine: Elasticsearch, sidecar: Elasticsearch, posts: list[Post]) -> None:
    """15 posts of one newsgroup among 500 of the latest week, with 5,000 before, or as many as there are."""
    print("\n| Absent before | The burst comes first | With none, no bucket is significant |\n|---|---|---|")
    for name, depth in {"Its whole branch, such as all sport": 1, "Only its own group": None}.items():
        print(f"| {name} | {' | '.join(f'{n} of {TRIALS}' for n in _trials(engine, sidecar, posts, depth))} |")


def _trials(engine: Elasticsearch, sidecar: Elasticsearch, posts: list[Post], depth: int | None) -> tuple[int, int]:
    groups, found, calm = sorted({tuple(post["path"]) for post in posts}), 0, 0
    for trial, subject in enumerate(random.Random(0).sample(groups, TRIALS)):
        rng = random.Random(trial)
        usual = [post for post in posts if tuple(post["path"])[:depth] != subject[:depth]]
        usual = rng.sample(usual, min(len(usual), 5_500))
        burst = rng.sample([post for post in posts if tuple(post["path"]) == subject], 15)
        options = {"background_filter": {"bool": {"must_not": {"exists": {"field": "week"}}}}}
        with index_of(engine, usual[500:], "bursts") as index:
            add(engine, index, usual[:485], week=1)
            add(engine, index, usual[485:500], week=2)
            add(engine, index, burst, week=3)
            searches = (
                {"query": {"terms": {"week": [1, week]}}, "aggs": {"t": {"qclust": options}}} for week in (2, 3)
            )
            without, within = (sidecar.search(index=index, **body)["aggregations"]["t"]["buckets"] for body in searches)
            first = ids(engine, index, within[0]["filter"], query={"terms": {"week": [1, 3]}})
        own = len(first & {post["id"] for post in burst})
        found, calm = found + (2 * own > len(first)), calm + (not any(each["significant"] for each in without))
        print(*subject, "gives", within[0]["label"], f"with {own} of {len(first)}", file=sys.stderr)
    return found, calm


def main(shared: str, *chosen: str) -> None:
    with clients() as (engine, sidecar):
        for part in (clicks, adopting, bursts):
            if part.__name__ in chosen or not chosen:
                part(engine, sidecar, read(shared, "folders/newsgroups"))


if __name__ == "__main__":
    main(*sys.argv[1:])
