"""Real sidecar processes for the benches that stress them, started as the tests start them. Linux only."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from elasticsearch import Elasticsearch

from bench.client import connect
from qclust_index.demo.local_engine import local_engine

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.http import Endpoint, eventually
from support.processes import children
from support.sidecar import RunningSidecar, running_sidecar

__all__ = [
    "Endpoint",
    "RunningSidecar",
    "children",
    "clients",
    "family",
    "megabytes",
    "peak_megabytes",
    "running_sidecar",
    "wait_until_ready",
]


def wait_until_ready(sidecar: RunningSidecar) -> None:
    eventually(lambda: sidecar.request("GET", "/_qclust/health").status == 200, 600)


@contextmanager
def clients() -> Iterator[tuple[Elasticsearch, Elasticsearch]]:
    """One for the engine at QCLUST_TEST_URL, or else for a local one, and one for a sidecar in front of it."""
    given = os.environ.get("QCLUST_TEST_URL")
    with (
        nullcontext(given) if given else local_engine() as url,
        TemporaryDirectory() as logs,
        running_sidecar(url, [], Path(logs)) as sidecar,
    ):
        wait_until_ready(sidecar)
        yield connect(url), connect(sidecar.url)


def family(pid: int) -> list[int]:
    """A process and all its descendants."""
    return [pid, *(each for child in children(pid) for each in family(child))]


def megabytes(pids: Iterable[int]) -> int:
    """The processes' memory as proportional set size, which counts a page that they share only once."""
    sizes = (re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text()) for pid in pids)
    return sum(int(size[1]) for size in sizes if size) >> 10


def peak_megabytes(pids: list[int], work: Callable[[], object]) -> int:
    """The most memory that the processes are seen to take together while `work` runs."""
    with ThreadPoolExecutor(1) as pool:
        running, peak = pool.submit(work), 0
        while not wait([running], 0.05).done:
            peak = max(peak, megabytes(pids))
        running.result()
    return max(peak, megabytes(pids))
