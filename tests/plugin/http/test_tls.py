"""TLS on both sides of the sidecar."""

import ssl
from contextlib import contextmanager
from http.client import HTTPResponse, HTTPSConnection

import pytest
from click.testing import CliRunner

from qclust_plugin.cli import main
from support.http import eventually
from support.scripted import scripted_engine
from support.sidecar import at_start_up
from support.tls import certificates

# What Python 3.13 and later do by themselves.
STRICT = """
import ssl
def strict(*args, create=ssl.create_default_context, **more):
    context = create(*args, **more)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    return context
ssl.create_default_context = strict
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return certificates(tmp_path_factory.mktemp("tls"))


def test_the_engines_certificate_is_verified_but_its_authority_may_be_old(start_sidecar, files, tmp_path):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(files.certificate, files.key)
    with scripted_engine(tls=tls) as engine:
        refused = start_sidecar(upstream=engine).request("GET", "/")
        assert refused.status == 502
        assert "--ca-cert" in refused.json()["error"]["reason"]
        assert not engine.seen

        trusting = start_sidecar("--ca-cert", files.authority, upstream=engine, env=at_start_up(STRICT, tmp_path))
        assert [trusting.request("POST", "/", b"x" * 1_000_000).status for _ in range(2)] == [200, 200]
        assert engine.seen[0].connection is engine.seen[1].connection
        misnamed = start_sidecar("--ca-cert", files.authority, upstream=engine.url.replace("127.0.0.1", "localhost"))
        assert misnamed.request("GET", "/").status == 502


@contextmanager
def secured(start_sidecar, files, **more):
    """A sidecar that serves TLS, and a context for its callers."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(files.authority)
    yield start_sidecar("--tls-cert", files.certificate, "--tls-key", files.key, **more), context


def test_callers_can_use_tls(start_sidecar, files, index_name):
    with secured(start_sidecar, files, env={"QCLUST_PROFILE_INDEX": index_name()}) as (sidecar, context):
        connection, index = HTTPSConnection(sidecar.url.removeprefix("http://"), context=context), index_name()
        for method, route, body in [
            ("POST", "_bulk?refresh", b'{"index": {}}\n{"text": "%b"}\n' % (b"a b " * 500_000)),
            ("POST", "_search", b'{"aggs": {"topics": {"qclust": {}}}}'),
        ]:
            connection.request(method, f"/{index}/{route}", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            assert response.status == 200 and b'"error"' not in response.read()
        command = ["profile", "--url", sidecar.url.replace("http", "https"), "--ca-cert", str(files.authority), "list"]
        assert "You have no profiles" in CliRunner().invoke(main, command).output
        with pytest.raises(ConnectionError):
            sidecar.request("GET", "/")
    assert "https://" in sidecar.log.read_text() and "ERROR" not in sidecar.log.read_text()


def test_a_tls_caller_who_gives_up_or_stalls_is_let_go(start_sidecar, files, tmp_path):
    env = at_start_up("import qclust_plugin.server as server; server.STALL_SECONDS = 1", tmp_path)
    with scripted_engine() as engine, secured(start_sidecar, files, upstream=engine, env=env) as (sidecar, context):
        with context.wrap_socket(sidecar.connect(), server_hostname="127.0.0.1") as connection:
            connection.sendall(b"GET /silent HTTP/1.1\r\nHost: x\r\n\r\n")
            eventually(lambda: engine.seen)
            connection.setblocking(False)
            with pytest.raises(ssl.SSLWantReadError):
                connection.unwrap()  # sends TLS's own goodbye, as Go and Node.js do
        eventually(lambda: engine.seen[0].connection.fileno() < 0, 20)

        with sidecar.connect() as in_handshake:
            in_handshake.sendall(b"\x16\x03\x01")
            assert in_handshake.recv(1) == b""
        with context.wrap_socket(sidecar.connect(), server_hostname="127.0.0.1") as in_body:
            in_body.sendall(b"POST /a/_search HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{")
            response = HTTPResponse(in_body)
            response.begin()
            assert response.status == 400


def test_a_certificate_that_cant_be_used_is_explained(files):
    for flags, message in [
        (["--tls-cert", files.certificate], "together"),
        (["--tls-cert", files.authority, "--tls-key", files.key], "are not a certificate and its key"),
    ]:
        result = CliRunner().invoke(main, ["serve", *map(str, flags)])
        assert result.exit_code == 1 and message in result.stderr
