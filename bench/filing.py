"""The personalization figures of bench.folders, with every step taken over HTTP.

python -m bench.filing SHARED_FOLDER ENGINE_URL
"""

import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from typing import Any

from bench.data import read, tool
from bench.folders import SEEDS, best_cluster_f
from bench.sidecars import running_sidecar, wait_until_ready
from qclust.profiles.folders import ancestry
from qclust_index.engine import Engine


@contextmanager
def scratch_index(engine: Engine) -> Iterator[str]:
    name = f"qclust-bench-{uuid.uuid4().hex[:8]}"
    try:
        yield name
    finally:
        engine.raw("DELETE", f"/{name}", if_missing=b"")


def write(sidecar: Engine, index: str, docs: list[Any]) -> None:
    actions = (({"index": {"_id": str(row)}}, doc) for row, doc in enumerate(docs))
    assert not any("error" in result for result in sidecar.bulk(f"/{index}/_bulk?refresh=true", actions))


def members(bucket: Any) -> Iterator[list[int]]:
    for child in bucket["buckets"]:
        yield [int(row) for row in child["filter"]["ids"]["values"]]
        yield from members(child)


def figures(sidecar: Engine, test: Any, task: Any) -> list[float | None]:
    """File in one index, and have the later documents filed as they are written to another."""
    profile, folders = "/_qclust/profiles/bench", set(task.filed) - {None}
    with scratch_index(sidecar) as seen, scratch_index(sidecar) as later:
        write(sidecar, seen, task.docs)
        for folder in sorted(folders):
            docs = [{"_index": seen, "_id": str(row)} for row, filed in enumerate(task.filed) if filed == folder]
            sidecar.raw("POST", f"{profile}/_file", {"folder": folder, "index": seen, "docs": docs})
        sidecar.raw("PUT", f"/{later}")
        sidecar.raw("POST", f"{profile}/_bind", {"index": later})
        write(sidecar, later, task.later)
        size = len(task.later)
        aggs = {str(name): {"qclust": {"sample_size": size, "profile": name}} for name in (None, "bench")}
        reply = sidecar.json("POST", f"/{later}/_search", {"size": size, "aggs": aggs})
        sidecar.raw("DELETE", profile)
    hits = sorted(reply["hits"]["hits"], key=lambda hit: int(hit["_id"]))
    placed = [hit["_source"].get("qclust", {}).get("bench", [None])[-1] for hit in hits]
    known = {above for folder in folders for above in ancestry(folder)}
    return [
        test.folder_f(task, placed),
        test.kept_out(task, placed) if set(task.truth) - folders else None,
        *(best_cluster_f(members(reply["aggregations"][name]), task.truth, known) for name in aggs),
    ]


def main(shared: str, engine_url: str) -> None:
    test = tool(shared, "folders")
    cases = {
        "Newsgroups": ("newsgroups", None),
        "The same, nothing filed under science": ("newsgroups", "science"),
        "Wikipedia": ("wikipedia", None),
    }
    print("| Case | F of the written field | Kept out | Tree's F, no profile | Tree's F |")
    print("|---" * 5 + "|")
    with (
        tempfile.TemporaryDirectory() as folder,
        scratch_index(Engine.at(engine_url)) as store,
        running_sidecar(engine_url, ["--profile-index", store], Path(folder)) as sidecar,
    ):
        wait_until_ready(sidecar)
        for name, (collection, unfiled) in cases.items():
            tasks = (test.split(read(shared, f"folders/{collection}"), seed, unfiled) for seed in range(SEEDS))
            runs = [figures(Engine.at(sidecar.url), test, task) for task in tasks]
            means = ["" if None in column else f"{mean(column):.3f}" for column in zip(*runs, strict=True)]
            print(f"| {name} | {' | '.join(means)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
