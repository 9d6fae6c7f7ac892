"""`qclust demo`: an engine, a corpus and the sidecar, with one search shown."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import click
from rich.console import Console
from rich.tree import Tree

from qclust import InputError
from qclust_index.address import DEFAULT_URL
from qclust_index.demo import corpus
from qclust_index.demo.local_engine import local_engine
from qclust_index.engine import Engine
from qclust_index.errors import HttpError
from qclust_plugin.cli.render import heading, line, with_branches
from qclust_plugin.cli.serve import flags, read_settings
from qclust_plugin.server import check_address
from qclust_plugin.settings import Settings

QUERY = "linear"
SEARCH = {"query": {"multi_match": {"query": QUERY, "fields": ["title", "text"]}}, "aggs": {"topics": {"qclust": {}}}}
TEMPLATES = {"metric": "template", "scope": "all"}
START_SECONDS = 300  # the first start also compiles the library

console = Console(highlight=False, markup=False, soft_wrap=True)


@click.command("demo", params=flags("host", "port", "ca_cert", "username", "password", "api_key"))
@click.option("--upstream", envvar="QCLUST_UPSTREAM", help="Load the corpus into this engine and start none.")
@click.option("--load-only", is_flag=True, help="Load the corpus into --upstream and exit.")
def command(upstream: str | None, load_only: bool, **values: Any) -> None:
    """Try qclust on a local OpenSearch that holds the docstrings of NumPy, SciPy and scikit-learn.

    It also holds a generated log. The first run downloads the engine. Ctrl-C stops everything.
    """
    settings = read_settings(values | {"upstream": upstream or DEFAULT_URL})
    if load_only and not upstream:
        raise InputError("--load-only needs --upstream, the engine to load.")
    if not load_only:
        check_address(settings)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        engine = settings.upstream if upstream else stack.enter_context(local_engine(keep_as="demo"))
        with _client(engine, settings) as client, console.status("Loading the demo corpus"):
            corpus.load_demo(client, console.print)
        if load_only:
            return
        sidecar = stack.enter_context(_sidecar(engine, settings))
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
        url = f"http://[{host}]:{settings.port}" if ":" in host else f"http://{host}:{settings.port}"
        with _client(url, settings) as client:
            _wait_until_ready(client, sidecar)
            corpus.file_demo(client)
            _show(client.json("POST", f"/{corpus.DOCS}/_search", SEARCH)["aggregations"]["topics"], url)
        sys.exit(sidecar.wait())


@contextmanager
def _client(url: str, settings: Settings) -> Iterator[Engine]:
    try:
        yield Engine.at(url, **settings.credentials())
    except HttpError as error:
        raise InputError(f"The demo can't use {url}: {error} Check --upstream and its credentials.") from None


@contextmanager
def _sidecar(engine: str, settings: Settings) -> Iterator[subprocess.Popen[bytes]]:
    """`qclust serve` as a process of its own. It is set up through its environment, which keeps secrets out of ps."""
    values = {"upstream": engine, "host": settings.host, "port": settings.port, **settings.credentials()}
    environment = {f"QCLUST_{name.upper()}": str(value) for name, value in values.items() if value}
    serve = [sys.executable, "-P", "-m", "qclust_plugin", "serve"]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("QCLUST_TLS_")}
    with subprocess.Popen(serve, env={"QCLUST_WORKERS": "1", **inherited, **environment}) as process:
        try:
            yield process
        finally:
            process.terminate()


def _wait_until_ready(client: Engine, sidecar: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while sidecar.poll() is None and time.monotonic() < deadline:
        with suppress(HttpError):
            client.raw("GET", "/_qclust/health")
            return
        time.sleep(0.2)
    raise InputError("The sidecar did not start. Its log is above.")


def _show(topics: dict[str, Any], url: str) -> None:
    if "error" in topics:
        raise InputError(f"The demo's search was not clustered: {topics['error']}")
    title = f'{topics["total"]:,} pages of NumPy, SciPy and scikit-learn mention "{QUERY}"'
    tree = Tree(line(title, "bold"), guide_style="dim")
    with_branches(tree, topics["buckets"], "label", "doc_count", "buckets")
    if others := topics["other"]["doc_count"]:
        tree.add(heading("Other", others, "italic"))
    console.print()
    console.print(tree)
    console.print(f"\nThat was this search:\n\n  curl '{url}/{corpus.DOCS}/_search?pretty' \\")
    console.print(f"    -H 'Content-Type: application/json' \\\n    -d '{json.dumps(SEARCH)}'")
    console.print(f'\nPut "profile": "{corpus.PROFILE}" inside "qclust" to see it under a user\'s own folders.')
    console.print(f'For log templates, search {corpus.LOGS} with {json.dumps(TEMPLATES)} as "qclust".')
    console.print(f"Explore at {url}/_qclust/\nCtrl-C stops the demo.")
