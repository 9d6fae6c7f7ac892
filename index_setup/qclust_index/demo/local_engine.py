"""A real OpenSearch for the demo and the tests, installed from conda-forge and run on loopback. No Docker needed."""

import asyncio
import fcntl
import os
import pwd
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from rich.console import Console

from qclust import InputError
from qclust_index.address import free_ports

VERSION = "3.5.0"
START_SECONDS = 240  # a slow or busy machine may need minutes

# Runs the engine until our end of the pipe on its standard input closes, which happens however this process ends.
TETHER = """
exec 3<&0
"$@" & engine=$!
(read -r _ <&3; kill $engine) &
wait $engine
kill $! 2>/dev/null
"""

console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)


def cache_folder() -> Path:
    if chosen := os.environ.get("QCLUST_CACHE"):
        return Path(chosen).absolute()
    if os.geteuid() == 0:
        return Path("/var/cache/qclust")  # the engine then runs as nobody, who can't enter root's home
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "qclust"


@contextmanager
def local_engine(
    version: str = VERSION, *, keep_as: str | None = None, port: int | None = None, heap: str = "1g"
) -> Iterator[str]:
    """Run an engine and give its URL. Its data is thrown away, unless `keep_as` names a folder for it in the cache."""
    prefix = install(version)
    with _state_folder(keep_as and f"{keep_as}-{version}") as state:
        free_port, transport_port = free_ports(2)
        port = port or free_port
        engine = _launch(prefix, state, port, transport_port, heap)
        try:
            with _progress(f"Starting OpenSearch {version}"):
                _wait_until_ready(engine, port, state / "engine.log")
            yield f"http://127.0.0.1:{port}"
        finally:
            engine.communicate()


def install(version: str) -> Path:
    """The folder that holds OpenSearch and Java, which are downloaded the first time."""
    prefix = cache_folder() / f"opensearch-{version}"
    # The package lacks this folder. It is made last, so it also shows that the install was completed.
    plugins = prefix / "libexec/opensearch/plugins"
    with _lock(cache_folder() / "install.lock"):
        if not plugins.exists():
            console.print(f"Installing OpenSearch {version} and Java (420 MB, once) in {prefix}")
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_download(version, prefix))
            plugins.mkdir(exist_ok=True)
    return prefix


async def _download(version: str, prefix: Path) -> None:
    try:
        import rattler
    except ImportError:
        raise InputError("The local engine needs an extra: pip install 'qclust[demo]'") from None

    downloads = cache_folder() / "downloads"
    try:
        packages = await rattler.solve(
            ["conda-forge"],
            [f"opensearch={version}", "openjdk=21"],
            gateway=rattler.Gateway(cache_dir=downloads),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(packages, prefix, cache_dir=downloads, show_progress=True)
    except Exception as error:  # rattler's errors share no base class
        fix = "Check the network, or use an engine of your own."
        raise InputError(f"OpenSearch {version} could not be installed from conda-forge: {error}. {fix}") from None
    shutil.rmtree(downloads)


@contextmanager
def _state_folder(name: str | None) -> Iterator[Path]:
    if name:
        with _lock(
            cache_folder() / f"{name}.lock", busy=f"The local engine [{name}] is running already. Stop it first."
        ):
            yield cache_folder() / name
    else:
        with tempfile.TemporaryDirectory(prefix="run-", dir=cache_folder()) as folder:
            yield Path(folder)


def _launch(prefix: Path, state: Path, port: int, transport_port: int, heap: str) -> subprocess.Popen[bytes]:
    home = prefix / "libexec/opensearch"
    shutil.copytree(home / "config", state / "config", dirs_exist_ok=True)
    for name in ("data", "logs", "tmp"):
        (state / name).mkdir(exist_ok=True)
    jvm_options = state / "config/jvm.options"
    jvm_options.write_text(jvm_options.read_text().replace("logs/", f"{state}/logs/"))
    settings = {
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": transport_port,
        "path.data": state / "data",
        "path.logs": state / "logs",
        # A nearly full disk would make the indices read-only.
        "cluster.routing.allocation.disk.threshold_enabled": "false",
        "indices.breaker.total.use_real_memory": "false",  # in a small heap, mere garbage would trip it
    }
    environment = {
        "PATH": os.environ.get("PATH", os.defpath),
        "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
        "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}",
        "OPENSEARCH_PATH_CONF": str(state / "config"),
        "OPENSEARCH_TMPDIR": str(state / "tmp"),
    }
    with (state / "engine.log").open("wb") as log:
        return subprocess.Popen(
            ["sh", "-c", TETHER, "sh", home / "bin/opensearch", *(f"-E{k}={v}" for k, v in settings.items())],
            env=environment,
            cwd=state,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
            **_unprivileged(state),
        )


def _unprivileged(state: Path) -> dict[str, Any]:
    """OpenSearch refuses to run as root, so root hands it and its folder to nobody."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    for path in (state, *state.rglob("*")):
        os.chown(path, nobody.pw_uid, nobody.pw_gid, follow_symlinks=False)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _wait_until_ready(engine: subprocess.Popen[bytes], port: int, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while engine.poll() is None and time.monotonic() < deadline:
        connection = HTTPConnection("127.0.0.1", port, timeout=10)
        try:
            connection.request("GET", "/_cluster/health?wait_for_status=yellow&timeout=5s")
            if connection.getresponse().status == 200:
                return
        except (OSError, HTTPException):
            pass
        finally:
            connection.close()
        time.sleep(0.2)
    last_lines = "\n".join(log.read_text(errors="replace").splitlines()[-15:])
    raise InputError(f"The local engine did not start. Its log ends:\n{last_lines}")


@contextmanager
def _progress(message: str) -> Iterator[None]:
    console.print(message)
    with console.status("This takes about 15 seconds"):
        yield


@contextmanager
def _lock(path: Path, busy: str | None = None) -> Iterator[None]:
    """Wait for a lock that processes share or, if there is a `busy` message, refuse to wait."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (fcntl.LOCK_NB if busy else 0))
        except BlockingIOError:
            raise InputError(busy) from None
        yield
