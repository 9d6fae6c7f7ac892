"""HTTP tests run on a real engine: the one at QCLUST_TEST_URL, or else a local OpenSearch started for the session."""

import json
import os
import uuid
from contextlib import ExitStack
from itertools import count

import pytest

from qclust_index.address import engine_url
from qclust_index.demo.local_engine import VERSION, local_engine
from support.double import elasticsearch_double
from support.http import Endpoint
from support.sidecar import running_sidecar


@pytest.fixture(scope="session")
def engine():
    if url := os.environ.get("QCLUST_TEST_URL"):
        yield Endpoint(engine_url(url))
    else:
        with local_engine(os.environ.get("QCLUST_TEST_VERSION", VERSION)) as url:
            yield Endpoint(url)


@pytest.fixture(scope="session")
def sidecar(engine, tmp_path_factory):
    with running_sidecar(engine.url, [], tmp_path_factory.mktemp("sidecar")) as running:
        yield running


@pytest.fixture(scope="session")
def elastic(engine):
    """The Elasticsearch double, with security off. `elasticsearch_double(engine, users)` makes a secured one."""
    with elasticsearch_double(engine) as double:
        yield double


@pytest.fixture(scope="module")
def start_sidecar(request, tmp_path_factory):
    """Starts more sidecars, which last as long as the test module. `upstream` is an endpoint or a URL."""
    with ExitStack() as stack:

        def start(*flags, upstream=None, env=None):
            upstream = upstream or request.getfixturevalue("engine")
            url = getattr(upstream, "url", upstream)
            return stack.enter_context(running_sidecar(url, flags, tmp_path_factory.mktemp("sidecar"), env))

        yield start


@pytest.fixture(scope="session")
def index_name(engine):
    """Gives names that no index has. Whatever a test creates under one, or under it as a prefix, is deleted."""
    # The engine seeds a random sample with the index's name, so on our own engine names repeat from run to run.
    prefix, numbers = f"qclust-test-{uuid.uuid4().hex[:8] if 'QCLUST_TEST_URL' in os.environ else 'local'}", count()
    yield lambda: f"{prefix}-{next(numbers):05}-docs"
    for index in engine.request("GET", f"/{prefix}-*/_alias?expand_wildcards=all").json():
        engine.request("DELETE", f"/{index}")  # by name, since Elasticsearch refuses to delete by wildcard


@pytest.fixture(scope="session")
def make_index(engine, index_name):
    """Makes a searchable index and gives its name. `docs` is a dict by id, or a list whose ids are "0", "1", ..."""

    def make(docs=(), mappings=None, settings=None):
        name = index_name()
        body = {"mappings": mappings or {}, "settings": {"number_of_replicas": 0, **(settings or {})}}
        created = engine.request("PUT", f"/{name}", body)
        assert created.status == 200, created.body
        by_id = docs if isinstance(docs, dict) else dict(enumerate(docs))
        if by_id:
            lines = [f"{json.dumps({'index': {'_id': str(key)}})}\n{json.dumps(doc)}\n" for key, doc in by_id.items()]
            loaded = engine.request("POST", f"/{name}/_bulk?refresh", "".join(lines).encode()).json()
            assert not loaded["errors"], loaded
        return name

    return make
