"""Real sidecar processes for the benches that stress them, started as the tests start them. Linux only."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.http import Endpoint, eventually
from support.processes import children
from support.sidecar import RunningSidecar, running_sidecar

__all__ = ["Endpoint", "RunningSidecar", "children", "family", "megabytes", "running_sidecar", "wait_until_ready"]


def wait_until_ready(sidecar: RunningSidecar) -> None:
    eventually(lambda: sidecar.request("GET", "/_qclust/health").status == 200)


def family(pid: int) -> list[int]:
    """A process and all its descendants."""
    return [pid, *(each for child in children(pid) for each in family(child))]


def megabytes(pid: int, kind: str = "VmRSS") -> int:
    """A process's resident memory now, or with VmHWM at its peak."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status[kind].split()[0]) >> 10
