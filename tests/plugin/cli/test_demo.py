"""`qclust demo` from start to stop, and the local engine under it."""

import json
import os
import re
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from qclust import InputError
from qclust_index.address import free_ports
from qclust_index.demo.local_engine import VERSION, install, local_engine
from support.http import Endpoint, eventually
from support.processes import commands_naming
from support.sidecar import QCLUST

pytestmark = pytest.mark.skipif("QCLUST_TEST_URL" in os.environ, reason="QCLUST_TEST_URL replaces the local engine")


@pytest.fixture
def cache(monkeypatch):
    """A cache folder that has the engine installed and nothing else."""
    installed = install(VERSION)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / installed.name).symlink_to(installed)
        monkeypatch.setenv("QCLUST_CACHE", name)
        yield folder


@contextmanager
def demo(until):
    """The running demo, and what it has printed up to a line."""
    command = [*QCLUST, "demo", "--port", str(*free_ports(1))]
    env = os.environ | {"QCLUST_TIME_BUDGET": "100"}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            output = ""
            while until not in output:
                output += (line := process.stdout.readline())
                assert line, output
            yield process, output
        finally:
            process.kill()


def test_the_demo_shows_a_search_that_works_and_stops_cleanly(cache):
    for stop, first_run in ((signal.SIGTERM, True), (signal.SIGINT, False)):
        with demo(until="Ctrl-C") as (process, output):
            assert ("Loaded" in output) == first_run
            url, target, body = re.search(r"curl '(http://[^/]+)(\S+)'.* -d '(.*?)'", output, re.S).groups()
            buckets = (
                Endpoint(url).request("POST", target, json.loads(body)).json()["aggregations"]["topics"]["buckets"]
            )
            assert len(buckets) >= 3
            assert all(f"{bucket['doc_count']} {bucket['label']}" in output for bucket in buckets)
            personal = json.loads(body) | {"aggs": {"topics": {"qclust": {"profile": "demo"}}}}
            assert b'"Learning/Gaussian processes"' in Endpoint(url).request("POST", target, personal).body

            process.send_signal(stop)
            assert process.wait() == 0
            assert not commands_naming(cache)
            with pytest.raises(ConnectionError):
                Endpoint(url).connect()


def test_a_starting_engine_stops_even_when_its_owner_is_killed(cache):
    with demo(until="Starting OpenSearch"):
        eventually(lambda: any("org.opensearch.bootstrap" in line for line in commands_naming(cache)))
    eventually(lambda: not commands_naming(cache))


def test_a_failed_start_shows_the_log_and_leaves_nothing(cache):
    with pytest.raises(InputError, match=r"(?s)did not start.*heap"), local_engine(heap="1k"):
        pass
    assert not commands_naming(cache)
    assert not list(cache.glob("run-*"))
