"""What a caller is told when the engine, or the caller's own connection, fails."""

from http.client import HTTPResponse, IncompleteRead

import pytest

from qclust_index.address import free_ports
from support.http import eventually
from support.scripted import scripted_engine


@pytest.fixture(scope="module")
def pair(start_sidecar):
    with scripted_engine() as engine:
        yield engine, start_sidecar(upstream=engine)


@pytest.fixture
def scripted(pair):
    pair[0].seen.clear()
    pair[0].go.clear()
    return pair[0]


@pytest.fixture
def front(pair):
    return pair[1]


def error_type(response, status):
    body = response.json()
    assert response.status == body["status"] == status
    assert body["error"]["root_cause"] == [{key: body["error"][key] for key in ("type", "reason")}]
    return body["error"]["type"]


def reply_on(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response


@pytest.mark.parametrize("path", ["/hang-up", "/not-http", "/half-head", "/half-small"])
def test_a_write_without_a_whole_reply_gets_a_502_and_is_not_sent_again(scripted, front, path):
    front.request("GET", "/")  # leaves a kept-alive connection, on which HTTP libraries like to retry
    assert error_type(front.request("POST", path, {"a": 1}), 502) == "engine_disconnected_exception"
    assert [request.path for request in scripted.seen].count(path) == 1


@pytest.mark.parametrize("path", ["/half-large", "/half-chunked"])
def test_a_streamed_reply_that_breaks_is_not_passed_off_as_whole(front, path):
    with pytest.raises(IncompleteRead):
        front.request("GET", path)


def test_every_way_to_frame_a_reply_is_read(front):
    replies = [front.request("GET", path) for path in ("/until-close", "/after-hints", "/no-content", "/")]
    assert [(each.status, each.body) for each in replies] == [(200, b"{}"), (200, b"{}"), (204, b""), (200, b"{}")]


def test_a_reply_is_passed_on_as_it_arrives(scripted, front):
    with front.connect() as connection:
        connection.sendall(b"GET /trickle HTTP/1.1\r\nHost: x\r\n\r\n")
        response = reply_on(connection)
        connection.settimeout(20)
        assert response.read(5) == b"first"
        scripted.go.set()
        assert response.read() == b"last"


def test_connections_are_reused_until_the_engine_closes_them(scripted, front):
    for path in ("/", "/then-close"):
        assert front.request("POST", path, {}).status == 200
    eventually(lambda: scripted.seen[1].connection.fileno() < 0)
    assert front.request("POST", "/", {}).status == 200
    first, second, third = (request.connection for request in scripted.seen)
    assert first is second is not third


def test_a_refusal_sent_before_the_body_was_read_reaches_the_caller(front):
    with front.connect() as connection:
        connection.sendall(b"POST /refuse-early HTTP/1.1\r\nHost: x\r\nContent-Length: 300000\r\n\r\n" + b"x" * 300_000)
        response = reply_on(connection)
        assert (response.status, response.read()) == (413, b"no")


def test_the_engine_learns_when_the_caller_gives_up(scripted, front):
    with front.connect() as connection:
        connection.sendall(b"GET /silent HTTP/1.1\r\nHost: x\r\n\r\n")
        eventually(lambda: scripted.seen)
    eventually(lambda: scripted.seen[0].connection.fileno() < 0, 20)


@pytest.mark.parametrize(
    "framing", [b"Content-Length: 2000000\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\n927c0\r\n"]
)
def test_a_cut_off_bulk_request_writes_nothing(engine, sidecar, make_index, framing):
    name = make_index()
    lines = b'{"index":{}}\n{"text":"abcde"}\n' * 20_000  # 0x927c0 bytes, which end as a whole body would
    with sidecar.connect() as connection:
        head = f"POST /{name}/_bulk?refresh HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n"
        connection.sendall(head.encode() + framing + lines + b"\r\n" * (b"chunked" in framing))
        connection.shutdown(1)
        assert reply_on(connection).status == 400
    engine.request("POST", f"/{name}/_refresh")
    assert engine.request("GET", f"/{name}/_count").json()["count"] == 0


def test_headers_of_one_connection_stop_at_the_sidecar(scripted, front):
    headers = {"Connection": "x-hop", "X-Hop": "1", "TE": "trailers", "Authorization": "ApiKey abc", "traceparent": "0"}
    front.request("GET", "/", headers=headers)
    assert scripted.seen[0].headers == {
        "host": scripted.url.removeprefix("http://"),
        "accept-encoding": "identity",
        "authorization": "ApiKey abc",
        "traceparent": "0",
    }


def test_a_header_with_an_underscore_is_not_taken_for_the_one_with_a_hyphen(scripted, front):
    headers = {"x_user": "a", "x-user": "b", "transfer_encoding": "chunked", "script_name": "/elsewhere"}
    assert front.request("GET", "/", headers=headers).status == 200
    assert headers.items() <= scripted.seen[0].headers.items()
    assert "transfer-encoding" not in scripted.seen[0].headers
    assert front.request("GET", "/_qclust/metrics", headers=headers).status == 200


def test_a_silent_engine_gets_a_504(scripted, start_sidecar):
    sidecar = start_sidecar("--upstream-timeout", 0.2, upstream=scripted)
    assert error_type(sidecar.request("POST", "/silent", {}), 504) == "engine_timeout_exception"
    assert len(scripted.seen) == 1


def test_service_resumes_when_the_engine_comes_up(start_sidecar):
    (port,) = free_ports(1)
    sidecar = start_sidecar(upstream=f"127.0.0.1:{port}/behind/a/prefix/")
    assert error_type(sidecar.request("GET", "/"), 502) == "engine_unreachable_exception"
    health = sidecar.request("GET", "/_qclust/health")
    assert (health.status, health.json()["status"]) == (503, "unavailable")
    assert b'qclust_engine_failures_total{type="engine_unreachable_exception"} 2.0' in (
        sidecar.request("GET", "/_qclust/metrics").body
    )
    with scripted_engine(port=port) as engine:
        assert sidecar.request("GET", "/docs/_count").status == 200
        assert engine.seen[0].path == "/behind/a/prefix/docs/_count"
        eventually(lambda: sidecar.request("GET", "/_qclust/health").status == 200)
