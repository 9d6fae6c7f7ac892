"""The sidecar, with its default settings, in front of a local OpenSearch, through the official Python client."""

import multiprocessing
import random
import re
import string
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from elasticsearch import Elasticsearch, helpers

from bench.client import connect
from bench.data import read, tool
from bench.sidecars import RunningSidecar, family, megabytes, peak_megabytes, running_sidecar, wait_until_ready
from bench.speed.timing import Row, milliseconds, race
from qclust.encoders.embedding import as_one_text
from qclust.encoders.loading import encoder_of
from qclust_index.demo.local_engine import local_engine
from qclust_plugin.settings import Settings

DEFAULTS = {
    f"QCLUST_{name.upper()}": str(getattr(Settings(), name)) for name in ("workers", "clusterings", "time_budget")
}
FOLDERS = ["city", "film", "government", "island", "music", "planet", "river", "species", "storm", "war"]


def searches(shared: str) -> Iterator[Row]:
    with local_engine() as url, _sidecar(url) as sidecar, _sidecar(url) as second:
        engine, client = connect(url), connect(sidecar.url)
        noise = np.random.default_rng(0)
        _load(engine, "snippets", _snippets(shared))
        _load(
            engine, "vectors", (hit | {"vector": noise.normal(size=384).round(4).tolist()} for hit in _snippets(shared))
        )
        _load(engine, "citations", (record["fields"] for record in read(shared, "records/cora")))
        # Each search is a new one, since the sidecar remembers its latest trees.
        counts = Counter(
            word for hit in _snippets(shared) for word in set(re.findall(r"\b[a-z]{4,}\b", hit["snippet"]))
        )
        matches = [{"match": {"snippet": word}} for word in sorted(counts) if counts[word] >= 200]

        relayed = (partial(_search, each, "snippets", size=10) for each in (client, engine))
        yield Row("A relayed search / direct", *race(*relayed, matches * 10))

        def clustered(index: str, queries: list[dict[str, Any]], **options: Any) -> tuple[float, float]:
            direct = partial(_search, engine, index, size=options.get("sample_size", 200))
            return race(partial(_cluster, client, index, **options), direct, queries)

        yield Row("A search with `qclust` / its 200 hits direct", *clustered("snippets", matches))
        yield Row("The same again, as for its next page", *clustered("snippets", matches[:1] * 300))
        for size in (1_000, 10_000):
            yield Row(
                f"The same with {size:,} hits", *clustered("snippets", list(map(_draw, range(9))), sample_size=size)
            )
        yield Row("The same with stored vectors", *clustered("vectors", matches[:30], vector_field="vector"))
        yield Row("The same with `qgram`", *clustered("citations", list(map(_draw, range(90))), metric="qgram"))
        for word in FOLDERS:
            hits = _search(engine, "snippets", {"match": {"snippet": word}}, size=10)["hits"]["hits"]
            _post(client, "/_qclust/profiles/bench/_file", {"folder": word, "docs": hits})
        yield Row("The same with a profile", *clustered("snippets", matches[:90], profile="bench"))

        p95 = (_p95_under_load(client, busy.url, matches) for busy in (sidecar, second))
        yield Row("Relayed p95 while it clusters 10,000 hits / while another does", *p95)


def model(shared: str) -> Iterator[Row]:
    snippets, encoder = _snippets(shared)[:6_000], encoder_of("english")
    with local_engine() as url, _sidecar(url, QCLUST_MODEL="english") as sidecar:
        _load(connect(url), "snippets", (hit | {"page": row // 200} for row, hit in enumerate(snippets)))
        client, pages = connect(sidecar.url), range(len(snippets) // 200)

        def clustered(page: int, **options: Any) -> None:
            _cluster(client, "snippets", {"term": {"page": page}}, **options)

        def encoded(page: int) -> None:
            encoder.encode([as_one_text(hit.values()) for hit in snippets[200 * page : 200 * page + 200]])

        yield Row("A search with a model / the bare encoder", *race(clustered, encoded, pages))
        # Another option makes it another tree, which the sidecar doesn't remember.
        cached = race(partial(clustered, max_clusters=21), partial(clustered, model=False), pages)
        yield Row("The same once its embeddings are cached / with no model", *cached)


def writes(shared: str) -> Iterator[Row]:
    posts = read(shared, "folders/newsgroups")
    docs = [{"title": post["title"], "text": post["text"][:2_000]} for post in posts]
    wide = [doc | {f"field_{n}": f"value {row % (n + 2)}" for n in range(298)} for row, doc in enumerate(docs)]
    with local_engine() as url, _sidecar(url) as sidecar:
        engine, client = connect(url), connect(sidecar.url)

        def bulk(through: Elasticsearch, index: str, batch: list[dict[str, str]]) -> None:
            operations = [line for doc in batch for line in ({"index": {}}, doc)]
            assert not through.bulk(index=index, operations=operations)["errors"]

        def timed(index: str, written: list[dict[str, str]], passes: int) -> tuple[float, float]:
            batches = [written[start : start + 500] for start in range(0, len(written), 500)] * passes
            return race(partial(bulk, client, index), partial(bulk, engine, f"direct-{index}"), batches)

        yield Row("Relayed `_bulk` / direct", *timed("plain", docs, 8))

        _load(engine, "posts", docs)
        for folder in {"/".join(post["path"]) for post in posts}:
            rows = [row for row, post in enumerate(posts) if "/".join(post["path"]) == folder][:10]
            filed = [{"_index": "posts", "_id": str(row)} for row in rows]
            _post(client, "/_qclust/profiles/bench/_file", {"folder": folder, "docs": filed})
        for index in "bound", "wide":
            engine.indices.create(index=index)
            _post(client, "/_qclust/profiles/bench/_bind", {"index": index})
        yield Row("The same while another index is bound", *timed("plain", docs, 8))
        for what, index, written, passes in [
            ("`_bulk` into a bound index / direct", "bound", docs, 8),
            ("The same with 300 fields a document", "wide", wide, 1),
        ]:
            times = timed(index, written, passes)
            engine.indices.refresh(index=index)
            assert engine.count(index=index, query={"exists": {"field": "qclust.bench"}})["count"] > len(docs) / 2
            yield Row(what, *times)


def scope(shared: str) -> Iterator[Row]:
    snippets, rng = _snippets(shared), random.Random(0)
    with local_engine() as url, _sidecar(url) as sidecar:
        engine, client = connect(url), connect(sidecar.url)
        _load(engine, "many", (rng.choice(snippets) for _ in range(500_000)), number_of_shards=3)
        engine.options(request_timeout=600).indices.forcemerge(index="many", max_num_segments=5)

        def clustered(scope: str, size: int) -> None:
            _cluster(client, "many", {"match_all": {}}, sample_size=size, scope=scope)

        # A sample of another size is a new tree to the sidecar, and new queries to the engine's caches.
        times = race(partial(clustered, "all"), partial(clustered, "sample"), range(993, 1_008))
        yield Row("`scope: all` over 500,000 matches / `scope: sample`", *times)


def memory(shared: str) -> Iterator[Row]:
    rng = random.Random(0)
    with local_engine() as url, _sidecar(url, QCLUST_WORKERS="1") as sidecar:
        client = connect(sidecar.url)
        _load(connect(url), "snippets", _snippets(shared))

        worker = family(sidecar.process.pid)[1:]  # with its children
        idle = megabytes(worker)

        def searches(size: int, count: int, at_once: int) -> int:
            def search(_: int) -> None:  # it may give way as busy
                aggs = {"topics": {"qclust": {"sample_size": size}}}
                _search(connect(sidecar.url), "snippets", _draw(rng.getrandbits(30)), aggs=aggs)

            with ThreadPoolExecutor(at_once) as pool:
                return peak_megabytes(worker, lambda: list(pool.map(search, range(count))))

        for size in 1_000, 10_000:
            peak = searches(size, count=10, at_once=2)
            yield Row(f"A worker and its children at their peak, {size:,} hits / idle", peak, idle, unit="MB")
        yield Row("The same with 30 such searches at once / with 2", searches(10_000, 60, at_once=30), peak, unit="MB")

        sizes = []
        for turn in range(10_000):
            docs = [" ".join("".join(rng.choices(string.ascii_lowercase, k=8)) for _ in range(20)) for _ in range(10)]
            _post(client, "/_qclust/cluster", {"docs": docs})
            if turn % 100 == 0:
                sizes.append(megabytes(worker))
        yield Row("10,000 requests of new words, second half / first", max(sizes[50:]), max(sizes[:50]), unit="MB")


def _p95_under_load(client: Elasticsearch, busy_url: str, queries: list[dict[str, Any]]) -> float:
    loaders = [multiprocessing.Process(target=_keep_busy, args=(busy_url,)) for _ in range(2)]
    for loader in loaders:
        loader.start()
    time.sleep(2)
    times = [milliseconds(partial(_search, client, "snippets", size=10), query) for query in queries * 8]
    for loader in loaders:
        assert loader.is_alive()
        loader.terminate()
        loader.join()
    return float(np.percentile(times, 95))


def _keep_busy(url: str) -> None:
    client = connect(url)
    for _ in range(500):
        _cluster(client, "snippets", _draw(random.getrandbits(30)), sample_size=10_000)


def _draw(seed: int) -> dict[str, Any]:
    """Every document, in an order of its own."""
    return {"function_score": {"random_score": {"seed": seed, "field": "_seq_no"}}}


def _search(client: Elasticsearch, index: str, query: dict[str, Any], **body: Any) -> Any:
    return client.search(index=index, query=query, **body)


def _cluster(client: Elasticsearch, index: str, query: dict[str, Any], **options: Any) -> None:
    found = _search(client, index, query, aggs={"topics": {"qclust": options}})["aggregations"]["topics"]
    assert found["buckets"], found.get("error")


def _post(client: Elasticsearch, path: str, body: dict[str, Any]) -> None:
    client.perform_request("POST", path, body=body, headers={"content-type": "application/json"})


def _snippets(shared: str) -> list[dict[str, str]]:
    yardstick = tool(shared, "yardstick")
    return yardstick.snippets(0) + yardstick.snippets(1)


def _load(engine: Elasticsearch, index: str, docs: Iterable[dict[str, Any]], **settings: Any) -> None:
    engine.indices.create(index=index, settings={"number_of_replicas": 0, **settings})
    actions = ({"_index": index, "_id": row, "_source": doc} for row, doc in enumerate(docs))
    helpers.bulk(engine, actions, chunk_size=2_000)
    engine.indices.refresh(index=index)


@contextmanager
def _sidecar(url: str, **variables: str) -> Iterator[RunningSidecar]:
    with TemporaryDirectory() as folder, running_sidecar(url, [], Path(folder), DEFAULTS | variables) as sidecar:
        wait_until_ready(sidecar)
        yield sidecar
