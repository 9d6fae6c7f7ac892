"""Generated bad requests, under a cap on memory: python -m bench.bad_requests [--count N] [--first SEED]

It runs its own OpenSearch and sidecar on loopback, and fails on a 500 of qclust's, a hang or a process that dies.
A request is made from its seed alone, so `--first SEED --count 1` sends one again.
"""

import argparse
import json
import re
import resource
import socket
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.mutations import INDEX, Request, spoiled
from bench.sidecars import Endpoint, RunningSidecar, family, megabytes, running_sidecar, wait_until_ready
from qclust_index.demo.local_engine import local_engine

CLIENTS = 6
HANG_SECONDS, SILENCE_SECONDS = 30, 8
CAP_MB = 1_024  # of each process's data
FLAGS = ["--clusterings", "2", "--time-budget", "20", "--upstream-timeout", str(SILENCE_SECONDS)]
FAILURE = re.compile(rb"(qclust|clustering_failed|clustering_timeout|engine_unreachable)_exception")
TOPICS = ["car dealer price gearbox", "cat rainforest predator cubs", "football season coach tickets"]


@contextmanager
def capped_sidecar(engine: str, logs: Path) -> Iterator[RunningSidecar]:
    """Every one of its processes inherits the cap."""
    before = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_MB << 20, before[1]))
    with running_sidecar(engine, FLAGS, logs) as sidecar:
        resource.setrlimit(resource.RLIMIT_DATA, before)
        wait_until_ready(sidecar)
        yield sidecar


def prepare(sidecar: Endpoint) -> None:
    """Documents to search, a profile to spoil, and another that files whatever goes into the index `written`."""
    docs = ({"title": "Jaguar", "text": f"jaguar {TOPICS[n % 3]}", "n": n} for n in range(30))
    lines = "".join(f'{{"index": {{"_id": "{n}"}}}}\n{json.dumps(doc)}\n' for n, doc in enumerate(docs))
    filing = {"folder": "cars", "docs": [{"_index": INDEX, "_id": "0"}, {"_index": INDEX, "_id": "3"}]}
    for method, target, body in [
        ("POST", f"/{INDEX}/_bulk?refresh", lines.encode()),
        ("PUT", "/written", None),
        ("POST", "/_qclust/profiles/mine/_file", filing),
        ("POST", "/_qclust/profiles/bound/_file", filing),
        ("POST", "/_qclust/profiles/bound/_bind", {"index": "written"}),
        ("POST", "/_qclust/profiles/bound/_bind", {"index": INDEX}),
    ]:
        response = sidecar.request(method, target, body)
        assert response.status == 200, response.body


def send(server: Endpoint, request: Request, seconds: float) -> tuple[int | str, bytes]:
    """The status, or "hang" or "closed", and the body. It uses a bare socket, since clients won't send some faults."""
    headers = {"Host": server.url.partition("//")[2], **request.headers}
    if not request.misframed:
        headers["Content-Length"] = str(len(request.body))
    head = [f"{request.method} {request.target} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
    try:
        with server.connect() as connection:
            connection.settimeout(seconds)
            with suppress(OSError):  # the refusal may come before the whole body has gone
                connection.sendall("\r\n".join([*head, "", ""]).encode("latin-1") + request.body)
                if request.misframed:
                    connection.shutdown(socket.SHUT_WR)
            response = HTTPResponse(connection, method=request.method)
            response.begin()
            return response.status, response.read()
    except TimeoutError:
        return "hang", b""
    except (OSError, HTTPException):
        return "closed", b""


def judge(sidecar: Endpoint, engine: Endpoint, request: Request) -> tuple[str, bytes]:
    """A request's outcome. The engine fails on some bad requests by itself, and qclust has to report that."""
    status, body = send(sidecar, request, HANG_SECONDS)
    if isinstance(status, str):
        return "closed" if status == "closed" and request.misframed else f"FAULT {status}", body
    if FAILURE.search(body):
        return f"FAULT {status}", body
    if status < 500 or (status == 501 and request.misframed):  # HTTP's refusal of an unknown transfer coding
        return "accepted" if status < 400 else "refused", body
    # qclust's own routes mean nothing to the engine, so it gets the same headers and body as a search.
    probe = request._replace(method="POST", target=f"/{INDEX}/_search") if request.family == "own routes" else request
    if status == 500:  # each of qclust's own is a FAILURE, but for its server's page
        is_engines = not body.lstrip().startswith(b"<")
    else:
        is_engines = send(engine, probe, SILENCE_SECONDS / 2)[0] == {502: "closed", 504: "hang"}.get(status, status)
    return f"the engine's {status}" if is_engines else f"FAULT {status}", body


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--first", type=int, default=0, help="The first request's seed.")
    parser.add_argument("--verbose", action="store_true", help="Also list the engine's own failures.")
    given = parser.parse_args()
    seeds, counts = range(given.first, given.first + given.count), Counter[tuple[str, str]]()

    with local_engine() as engine, TemporaryDirectory() as logs, capped_sidecar(engine, Path(logs)) as sidecar:
        prepare(sidecar)
        processes = set(family(sidecar.process.pid))

        def attempt(seed: int) -> tuple[str, str]:
            outcome, body = judge(sidecar, Endpoint(engine), request := spoiled(seed))
            if outcome.startswith("FAULT") or (given.verbose and "engine" in outcome):
                print(f"{outcome}: seed {seed}, {request.method} {request.target[:80]}: {body[:200]!r}", flush=True)
            return request.family, outcome

        with ThreadPoolExecutor(CLIENTS) as pool:
            counts.update(pool.map(attempt, seeds))
        alive = set(family(sidecar.process.pid))
        largest = max(megabytes([pid]) for pid in alive)
        healthy = sidecar.request("GET", "/_qclust/health").status == 200
        log = sidecar.log.read_text()

    for name in sorted({name for name, _ in counts}):
        print(f"{name:11}", ", ".join(f"{n:,} {outcome}" for (of, outcome), n in sorted(counts.items()) if of == name))
    faults, died = sum(n for (_, outcome), n in counts.items() if outcome.startswith("FAULT")), len(processes - alive)
    print(
        f"{given.count:,} requests, {faults} faults, {died} processes died, {'healthy' if healthy else 'DOWN'} after."
    )
    print(f"The largest process ended with {largest} MB, under a cap of {CAP_MB:,} MB.")
    if faults or died or not healthy:
        sys.exit(f"The sidecar's log:\n{log}")


if __name__ == "__main__":
    main()
