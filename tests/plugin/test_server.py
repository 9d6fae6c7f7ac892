"""`qclust serve` as a process: its flags, its connections, its workers and its log."""

import os
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from click.testing import CliRunner

from qclust_plugin.cli import main
from support.double import User, elasticsearch_double, login, password
from support.filing import DOCS, Profile, ok
from support.http import eventually
from support.processes import children, processes
from support.scripted import scripted_engine
from support.searching import MAPPINGS, tree
from support.sidecar import at_start_up
from support.variants import opensearch_security


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--upstream", "ftp://ann:secret@host"], "URL can't be read"),
        (["--upstream", "http://host:port"], "URL can't be read"),
        (["--port", "9200"], "qclust itself"),
        (["--workers", "0"], "--workers"),
        (["--username", "ann"], "--password"),
        (["--cors-origin", "shop.example.com"], "https://shop.example.com"),
        (["--ca-cert", __file__], "holds no certificate"),
        (["--index-config", "missing.json"], "does not exist"),
    ],
)
def test_a_bad_flag_is_explained(flags, message):
    result = CliRunner().invoke(main, ["serve", *flags])
    assert result.exit_code != 0
    assert message in result.stderr
    assert "secret" not in result.output


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["serve"], env={"QCLUST_PORT": str(taken.getsockname()[1])})
    assert result.exit_code == 1
    assert re.fullmatch(r"Error: .* in use\. Choose another --port\.\n", result.stderr)


def test_idle_and_slow_connections_starve_nothing(start_sidecar):
    openings = [
        b"",
        b"GET / HTTP/1.1\r\nHost: x\r\n\r\n",
        b"GET / HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n",
        b"GET / HTTP/1.1\r\nHo",
        b"POST /_bulk HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{",
        b"GET /wait HTTP/1.1\r\nHost: x\r\n\r\n",
    ]
    with scripted_engine() as engine, ExitStack() as stack:
        sidecar = start_sidecar(upstream=engine)
        for opening in openings * 100:
            stack.enter_context(sidecar.connect()).sendall(opening)
        eventually(lambda: len(engine.seen) == 300, 40)
        assert sidecar.request("GET", "/").status == 200
        engine.go.set()


def test_sigterm_lets_running_requests_finish_and_leaves_no_process(start_sidecar):
    with scripted_engine() as engine, ThreadPoolExecutor() as pool:
        sidecar = start_sidecar(upstream=engine)
        (worker,) = children(sidecar.process.pid)
        family = [worker, *eventually(lambda: children(worker))]
        write = pool.submit(sidecar.request, "POST", "/wait", {})
        eventually(lambda: engine.seen)
        sidecar.process.terminate()

        def refuses():
            try:
                sidecar.connect().close()
            except ConnectionRefusedError:
                return True
            return False

        eventually(refuses, 20)
        engine.go.set()
        assert write.result().status == 200
    assert sidecar.process.wait() == 0
    eventually(lambda: processes().keys().isdisjoint(family))


def test_metrics_add_up_across_workers_and_outlive_them(start_sidecar):
    sidecar = start_sidecar("--workers", 2)
    for _ in range(2):
        assert {sidecar.request("GET", "/").status for _ in range(10)} == {200}
        for worker in children(sidecar.process.pid):
            os.kill(worker, signal.SIGKILL)
            eventually(lambda worker=worker: worker not in processes())
    metrics = sidecar.request("GET", "/_qclust/metrics").body
    assert b'qclust_request_seconds_count{handler="relay",status="200"} 20.0' in metrics


def test_callers_never_get_qclusts_own_credentials_and_the_log_holds_no_secret(engine, start_sidecar):
    with elasticsearch_double(engine, {"qclust": User(), "ann": User()}) as secured:
        sidecar = start_sidecar(upstream=secured.url.replace("//", f"//qclust:{password('qclust')}@"))
        anonymous = sidecar.request("GET", "/?q=secret-text")
        assert anonymous.status == 401
        assert len(anonymous.headers.get_all("WWW-Authenticate")) == 2
        assert sidecar.request("GET", "/_security/_authenticate", headers=login("ann")).json()["username"] == "ann"
        eventually(lambda: sidecar.request("GET", "/_qclust/health").status == 200)
        assert {name for name, *_ in secured.seen} == {"ann"}

    with sidecar.connect() as connection:
        connection.sendall(b"GET /?q=secret-text HTTP/1.1\r\nAuthorization secret-key\r\n\r\n")
        assert re.match(rb"HTTP/1.1 400 .*illegal_argument_exception", connection.makefile("rb").read(), re.S)
    log = sidecar.log.read_text()
    assert secured.url in log
    assert not re.search("secret|password", log)


def test_only_listed_origins_get_cors_headers(sidecar, start_sidecar):
    shop = {"Origin": "https://shop.example.com"}
    assert "Access-Control-Allow-Origin" not in sidecar.request("GET", "/_qclust/health", headers=shop).headers

    open_to_shop = start_sidecar(env={"QCLUST_CORS_ORIGIN": "https://shop.example.com/, http://localhost:3000"})
    asks = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-elastic-client-meta"}
    preflight = open_to_shop.request("OPTIONS", "/docs/_search", headers=shop | asks)
    assert (preflight.status, preflight.headers["Access-Control-Allow-Headers"]) == (204, "x-elastic-client-meta")
    for target in ("/", "/_qclust/nothing"):
        listed = open_to_shop.request("GET", target, headers=shop)
        assert listed.headers["Access-Control-Allow-Origin"] == shop["Origin"]
        other = open_to_shop.request("GET", target, headers={"Origin": "https://other.example.com"})
        assert "Access-Control-Allow-Origin" not in other.headers


def test_opensearchs_impersonation_and_tenant_headers_reach_it(engine, start_sidecar):
    users = {"service": User(run_as=("ann",)), "ann": User(("anns",))}
    headers = login("service") | {"opendistro_security_impersonate_as": "ann", "security_tenant": "sales"}
    with elasticsearch_double(engine, users, [opensearch_security]) as secured:
        sidecar = start_sidecar(upstream=secured)
        identity = sidecar.request("GET", "/_plugins/_security/authinfo", headers=headers).json()
        assert identity == {"user_name": "ann", "user_requested_tenant": "sales"}
        assert sidecar.request("POST", "/others/_search", {"aggs": {"t": {"qclust": {}}}}, headers).status == 403
        assert {name for name, *_ in secured.seen} == {"ann"}


def test_only_clustering_processes_load_the_heavy_libraries(start_sidecar, index_name, make_index):
    sidecar, index = start_sidecar("--profile-index", index_name()), make_index(DOCS, MAPPINGS)
    profile = Profile(sidecar).taught(index)
    profile.post("bind", index=index)
    ok(sidecar.request("PUT", f"/{index}/_doc/new", DOCS[0]))
    profile.apply(index)
    profile.post("import", **profile.get("/_export"))
    tree(sidecar, index, {"profile": profile.name, "scope": "all"})
    ok(sidecar.request("POST", "/_qclust/cluster", {"docs": DOCS}))
    ok(sidecar.request("GET", "/_qclust/openapi.json"))
    for pid in sidecar.process.pid, *children(sidecar.process.pid):
        loaded = set(re.findall(r"site-packages/(\w+)", Path(f"/proc/{pid}/maps").read_text()))
        assert "msgspec" in loaded
        assert loaded.isdisjoint({"llvmlite", "numba", "safetensors", "sklearn", "tokenizers", "wordllama"})


def test_health_is_not_ready_until_a_warm_up_has_succeeded(start_sidecar, tmp_path):
    broken = tmp_path / "broken"
    broken.touch()
    code = f"""
import os, qclust
if os.path.exists({str(broken)!r}):
    qclust.cluster = qclust.warm_up = lambda *_: 1 / 0
"""
    sidecar = start_sidecar(env=at_start_up(code, tmp_path))

    def health():
        return sidecar.request("GET", "/_qclust/health").json()

    eventually(lambda: "warming up" not in health().get("reason", ""))
    assert health()["status"] == "unavailable" and "failed to start" in health()["reason"]
    assert "ZeroDivisionError" in sidecar.log.read_text()
    broken.unlink()
    eventually(lambda: health()["status"] == "ok", 300)
