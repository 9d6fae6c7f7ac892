"""Log templates beside Drain3's, on Loghub's ten systems. It needs `pip install drain3`.

python -m bench.logs SHARED [accuracy] [speed] [growth] [scope]

`scope` runs a real sidecar on the engine at QCLUST_TEST_URL, or else on a local OpenSearch.
"""

import argparse
import random
import re
import string
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from statistics import mean, median
from typing import Any

from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig

import qclust
from bench.data import read, tool
from bench.scope import KEYWORD, TEXT, loaded
from bench.sidecars import clients

Rows = list[dict[str, str]]

SHORT_LIST, SEEDS = 200, 5


def by_qclust(lines: list[str]) -> list[Hashable]:
    tree = qclust.cluster(lines, metric="template")
    labels = {row: cluster.label for cluster in tree.clusters for row in cluster.members}
    return [labels.get(row) for row in range(len(lines))]


def by_drain(lines: list[str]) -> list[Hashable]:
    miner = TemplateMiner(config=TemplateMinerConfig())
    return [miner.add_log_message(line)["cluster_id"] for line in lines]


def events(rows: Rows) -> list[Hashable]:
    return [(row["system"], row["event"]) for row in rows]


def accuracy(rows: Rows, score: Callable[..., Any]) -> Iterator[str]:
    def cells(lists: list[Rows], kind: str) -> Iterator[str]:
        for group in (by_drain, by_qclust):
            scores = [score(events(each), group([row[kind] for row in each])) for each in lists]
            yield f"{mean(each.ga for each in scores):.3f} / {mean(each.fga for each in scores):.3f}"

    systems = {name: [row for row in rows if row["system"] == name] for name in sorted({row["system"] for row in rows})}
    whole = list(systems.values())
    short = [random.Random(seed).sample(each, SHORT_LIST) for each in whole for seed in range(SEEDS)]
    yield "| Lines, as ga / fga | Drain3 | qclust |\n|---|---|---|"
    yield _row("Messages", *cells(whole, "message"))
    yield _row("Raw lines", *cells(whole, "raw"))
    yield _row("Raw, all systems in one list", *cells([rows], "raw"))
    yield _row(f"Raw, {SHORT_LIST} at random", *cells(short, "raw"))
    yield "\n| System | Drain3, messages | qclust | Drain3, raw | qclust |\n|---|---|---|---|---|"
    for name, own in systems.items():
        yield _row(name, *cells([own], "message"), *cells([own], "raw"))


def speed(rows: Rows, _: object) -> Iterator[str]:
    repeated = [row["raw"] for row in rows] * 5
    draw = random.Random(0)
    redrawn = [re.sub(r"\d(?=\d{3})", lambda _: str(draw.randrange(10)), line) for line in repeated]
    by_qclust(repeated)  # loads the lexicon
    yield "| 100,000 raw lines | qclust | Drain3 | Ratio |\n|---|---|---|---|"
    for name, lines in (("Loghub five times", repeated), ("The same with other long numbers", redrawn)):
        times = [(_seconds(qclust.cluster, lines, metric="template"), _seconds(by_drain, lines)) for _ in range(5)]
        ours, theirs = map(median, zip(*times, strict=True))
        yield _row(name, f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}")


def growth(rows: Rows, _: object) -> Iterator[str]:
    draw = random.Random(0)
    endings = {
        "As they are": lambda: "",
        "With a unique hexadecimal id": lambda: f" id={draw.getrandbits(96):024x}",
        "With a unique word": lambda: " id=" + "".join(draw.choices(string.ascii_lowercase, k=12)),
    }
    yield "| Raw lines | 100,000 | 1,000,000 | Ratio |\n|---|---|---|---|"
    for name, ending in endings.items():
        lists = ([row["raw"] + ending() for _ in range(copies) for row in rows] for copies in (5, 50))
        small, large = (_seconds(qclust.cluster, lines, metric="template") for lines in lists)
        yield _row(name, f"{small:.1f} s", f"{large:.1f} s", f"{large / small:.1f}")


def scope(rows: Rows, score: Callable[..., Any]) -> Iterator[str]:
    with clients() as (engine, sidecar):
        yield "| Lines | Field | Sampled | Templates | In other | In several | ga / fga | Time |" + "\n|" + "---|" * 8
        for kind, mapping in ((kind, mapping) for kind in ("raw", "message") for mapping in (TEXT, KEYWORD)):
            with loaded(engine, [{"message": row[kind]} for row in rows], mapping, seed=0) as index:
                start = time.perf_counter()
                aggs = {"events": {"qclust": {"metric": "template", "scope": "all"}}}
                result = sidecar.search(index=index, size=0, aggs=aggs)["aggregations"]["events"]
                seconds, keys, matches = time.perf_counter() - start, {}, Counter[int]()
                for bucket in result["buckets"]:
                    hits = engine.search(index=index, query=bucket["filter"], size=10_000, source=False)["hits"]["hits"]
                    assert len(hits) == bucket["doc_count"], "a filter and its doc_count disagree"
                    keys |= {int(hit["_id"]): bucket["key"] for hit in hits}
                    matches.update(int(hit["_id"]) for hit in hits)
            assert result["other"]["doc_count"] == len(rows) - len(keys), "other is not the lines in no bucket"
            scores = score(events(rows), [keys.get(row) for row in range(len(rows))])
            lines = (result["other"]["doc_count"], sum(count > 1 for count in matches.values()))
            sizes = (f"{size:,}" for size in (result["sampled"], len(result["buckets"]), *lines))
            yield _row(kind, mapping["type"], *sizes, f"{scores.ga:.3f} / {scores.fga:.3f}", f"{seconds:.1f} s")


def _seconds(work: Callable[..., object], *args: Any, **options: Any) -> float:
    """Of the processor's time, which other programs disturb less than the clock's."""
    start = time.process_time()
    work(*args, **options)
    return time.process_time() - start


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def main() -> None:
    tables = {table.__name__: table for table in (accuracy, speed, growth, scope)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared")
    parser.add_argument("tables", nargs="*", help=f"Any of {', '.join(tables)}; all unless given.")
    arguments = parser.parse_args()
    rows, score = read(arguments.shared, "logs/loghub"), tool(arguments.shared, "logs").score
    for name in arguments.tables or tables:
        for line in tables[name](rows, score):
            print(line, flush=True)
        print()


if __name__ == "__main__":
    main()
