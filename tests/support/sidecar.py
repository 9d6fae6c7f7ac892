"""A real `qclust serve` process."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from qclust_index.address import free_ports
from support.http import Endpoint, eventually

QCLUST = [sys.executable, "-m", "qclust_plugin"]


@dataclass
class RunningSidecar(Endpoint):
    process: subprocess.Popen
    log: Path


@cache
def compile_library():
    """The first warm-up on a machine is slow, and no test's time budget should have to cover it."""
    subprocess.run([sys.executable, "-m", "qclust_plugin.child"], check=False)


@contextmanager
def running_sidecar(upstream, flags, folder, env=None):
    """One worker and a roomy time budget, unless the flags or `env` say otherwise."""
    compile_library()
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
        if "--tls-cert" in flags:  # connections then wait in the queue until a worker has started
            return not sidecar.connect().close()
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


def at_start_up(code, folder):
    """The environment in which every Python process of a sidecar first runs some code."""
    (folder / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}
