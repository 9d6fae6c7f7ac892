"""A real `qclust serve` process."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from qclust_index.address import free_ports
from support.http import Endpoint, eventually

QCLUST = [sys.executable, "-m", "qclust_plugin"]


@dataclass
class RunningSidecar(Endpoint):
    process: subprocess.Popen
    log: Path


@contextmanager
def running_sidecar(upstream, flags, folder, env=None):
    """One worker and a roomy time budget, unless the flags or `env` say otherwise."""
    (port,) = free_ports(1)
    log = folder / f"sidecar-{port}.log"
    defaults = {"QCLUST_WORKERS": "1", "QCLUST_CLUSTERINGS": "1", "QCLUST_TIME_BUDGET": "100"}
    with log.open("wb") as file:
        process = subprocess.Popen(
            [*QCLUST, "serve", "--upstream", upstream, "--port", str(port), *map(str, flags)],
            env=os.environ | defaults | (env or {}),
            stdout=file,
            stderr=file,
        )
    sidecar = RunningSidecar(f"http://127.0.0.1:{port}", process, log)

    def listening():
        assert process.poll() is None, log.read_text()
        return sidecar.request("GET", "/_qclust/metrics").status == 200

    try:
        eventually(listening)
        yield sidecar
    finally:
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()
