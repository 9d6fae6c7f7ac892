"""64 clients mix searches, clusterings and bulk writes through two sidecars: python -m bench.load [--seconds N]

After a calm spell, a worker is killed and the engine is restarted. It runs its own OpenSearch, all on loopback, and
fails on a 5xx while all is well, on growing memory, or on an acknowledged write that is missing.
"""

import argparse
import json
import os
import random
import shutil
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from bench.sidecars import Endpoint, RunningSidecar, children, family, megabytes, running_sidecar, wait_until_ready
from qclust_index.address import free_ports
from qclust_index.demo import corpus
from qclust_index.demo.local_engine import VERSION, cache_folder, local_engine
from qclust_index.engine import Engine

CLIENTS, DOCS_PER_BULK = 64, 5
MIX = ["search"] * 3 + ["cluster", "bulk"]
WORDS = ["function", "array", "distribution", "filter"]
FLAGS = ["--clusterings", "2", "--time-budget", "10"]
# Under overload, a clustering may give way. Its search still has its hits.
FINE = {"ok", "clustering_busy_exception", "clustering_timeout_exception"}
MAX_GROWTH = 1.1


class Load:
    def __init__(self) -> None:
        self.phase: str | None = "calm"  # None stops the clients
        self.outcomes: list[tuple[str, str, str]] = []  # phase, kind of request, outcome
        self.acknowledged: list[str] = []

    def client(self, number: int, sidecar: Endpoint) -> None:
        connection, draw = HTTPConnection(urlsplit(sidecar.url).netloc, timeout=60), random.Random(number)
        for turn in count():
            if not (phase := self.phase):
                return
            kind = draw.choice(MIX)
            try:
                outcome = (
                    self.write(connection, f"{number}-{turn}") if kind == "bulk" else search(connection, kind, draw)
                )
            except (OSError, HTTPException) as error:
                outcome = str(error) if isinstance(error, Refused) else type(error).__name__
                connection.close()
                time.sleep(0.3)
            self.outcomes.append((phase if self.phase in (phase, None) else "outage", kind, outcome))

    def write(self, connection: HTTPConnection, prefix: str) -> str:
        """With `create`, a write that was sent twice would show as a 409."""
        lines = (f'{{"create": {{"_id": "{prefix}-{n}"}}}}\n{{"n": {n}}}\n' for n in range(DOCS_PER_BULK))
        items = [item["create"] for item in post(connection, "/writes/_bulk", "".join(lines))["items"]]
        self.acknowledged += [item["_id"] for item in items if item["status"] == 201]
        return next((f"item {item['status']}" for item in items if item["status"] != 201), "ok")


class Refused(HTTPException):
    pass


def post(connection: HTTPConnection, target: str, body: str) -> dict:
    connection.request("POST", target, body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    reply = response.read()
    if response.status != 200:
        raise Refused(response.status)
    return json.loads(reply)


def search(connection: HTTPConnection, kind: str, draw: random.Random) -> str:
    aggs = {"aggs": {"topics": {"qclust": {"sample_size": draw.randint(150, 250)}}}} if kind == "cluster" else {}
    body = {"query": {"match": {"text": draw.choice(WORDS)}}, **aggs}
    reply = post(connection, f"/{corpus.DOCS}/_search", json.dumps(body))
    error = reply["aggregations"]["topics"].get("error") if aggs else None
    return "no hits" if not reply["hits"]["hits"] else error["type"] if error else "ok"


def memory(sidecars: list[RunningSidecar]) -> int:
    return megabytes(pid for sidecar in sidecars for pid in family(sidecar.process.pid))


def count_found(engine: Endpoint, ids: list[str]) -> int:
    batches = ({"ids": ids[start : start + 5_000]} for start in range(0, len(ids), 5_000))
    replies = (engine.request("POST", "/writes/_mget?_source=false", batch).json() for batch in batches)
    return sum(doc["found"] for reply in replies for doc in reply["docs"])


def run(seconds: float) -> tuple[Load, list[int], int]:
    """What the clients saw, the sidecars' memory through the calm spell, and the acknowledged writes that are there."""
    load, sizes, (port,), name = Load(), [], free_ports(1), f"load-{os.getpid()}"
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, cache_folder() / f"{name}-{VERSION}", ignore_errors=True)
        stack.callback((cache_folder() / f"{name}-{VERSION}.lock").unlink, missing_ok=True)
        running = stack.enter_context(ExitStack())
        engine = Endpoint(running.enter_context(local_engine(keep_as=name, port=port)))
        corpus.load_demo(Engine.at(engine.url))
        engine.request("PUT", "/writes")
        logs = Path(stack.enter_context(TemporaryDirectory()))
        sidecars = [stack.enter_context(running_sidecar(engine.url, FLAGS, logs)) for _ in range(2)]
        for sidecar in sidecars:
            wait_until_ready(sidecar)

        with ThreadPoolExecutor(CLIENTS) as pool:
            clients = [pool.submit(load.client, number, sidecars[number % 2]) for number in range(CLIENTS)]
            try:
                for _ in range(4):
                    time.sleep(seconds / 4)
                    sizes.append(memory(sidecars))
                load.phase = "outage"
                os.kill(children(sidecars[0].process.pid)[0], signal.SIGKILL)
                time.sleep(2)
                running.close()
                running.enter_context(local_engine(keep_as=name, port=port))
                engine.request("GET", "/_cluster/health?wait_for_status=yellow&wait_for_no_initializing_shards=true")
                load.phase = "after"
                time.sleep(seconds / 4)
            finally:
                load.phase = None
        for client in clients:
            client.result()
        return load, sizes, count_found(engine, load.acknowledged)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="Length of the calm spell.")
    load, sizes, found = run(parser.parse_args().seconds)
    counts = Counter(load.outcomes)
    for phase in ("calm", "outage", "after"):
        for kind in dict.fromkeys(MIX):
            seen = (f"{n:,} {outcome}" for (*key, outcome), n in counts.most_common() if key == [phase, kind])
            print(f"{phase:7} {kind:8} {', '.join(seen)}")
    print(f"Memory of all the sidecars' processes (PSS) after each quarter of the calm spell: {sizes} MB")
    print(f"Acknowledged writes: {len(load.acknowledged):,}, of which found: {found:,}")

    verdicts = {
        "No errors outside the outage": all(outcome in FINE or phase == "outage" for phase, _, outcome in counts),
        "Flat memory": sizes[-1] <= MAX_GROWTH * sizes[1],
        "Every acknowledged write is there": found == len(load.acknowledged) > 0,
        "No write was sent twice": all(outcome != "item 409" for *_, outcome in counts),
        "Service resumed": all(counts["after", kind, "ok"] for kind in MIX),
    }
    for claim, holds in verdicts.items():
        print(f"{'ok  ' if holds else 'FAIL'} {claim}")
    sys.exit(not all(verdicts.values()))


if __name__ == "__main__":
    main()
