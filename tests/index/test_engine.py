from decimal import Decimal

import pytest

from qclust_index import engine as module
from qclust_index.address import engine_url
from qclust_index.engine import Engine
from qclust_index.errors import HttpError
from support.double import User, elasticsearch_double, password
from support.scripted import scripted_engine


@pytest.mark.parametrize("server", ["engine", "elastic"])
def test_one_client_serves_both_engines(request, server, make_index):
    client, name = Engine.at(request.getfixturevalue(server).url), make_index()
    docs = [{"n": Decimal("1.10")}, {"n": 2, "text": "half an emoji \ud83d"}, {"n": "no number"}]
    results = client.bulk(f"/{name}/_bulk?refresh", (({"index": {}}, doc) for doc in docs))
    assert [result["status"] for result in results] == [201, 201, 400]
    page = client.search(f"/{name}/_search", {"sort": "n"})
    assert [bytes(hit.source) for hit in page.hits] == [b'{"n":1.10}', b'{"n": 2, "text": "half an emoji \\ufffd"}']


def test_a_long_bulk_is_cut_by_count_and_by_size(monkeypatch):
    def send(method, target, body):
        counts.append(body.count(b"index"))
        return 200, module.encoded({"items": [{"index": {}}] * counts[-1]})

    monkeypatch.setattr(module, "BULK_ACTIONS", 3)
    monkeypatch.setattr(module, "BULK_BYTES", 100)
    counts, sources = [], ["a"] * 4 + ["a" * 200, "a"]
    assert len(list(Engine(send).bulk("/_bulk", (({"index": {}}, each) for each in sources)))) == 6
    assert counts == [3, 1, 1, 1]


def test_credentials_come_from_arguments_or_the_url(engine):
    with elasticsearch_double(engine, {"ann": User()}) as secured:
        by_argument = Engine.at(secured.url, username="ann", password=password("ann"))
        by_url = Engine.at(secured.url.replace("//", f"//ann:{password('ann')}@"))
        assert {each.json("GET", "/_security/_authenticate")["username"] for each in (by_argument, by_url)} == {"ann"}
        assert Engine.at(secured.url).send("GET", "/", b"")[0] == 401


def test_a_write_is_never_retried():
    with scripted_engine() as engine, pytest.raises(HttpError, match="didn't answer"):
        Engine.at(engine.url).raw("POST", "/hang-up")
    assert len(engine.seen) == 1


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("localhost:9200", "http://localhost:9200"),
        (" HTTP://localhost:9200/ ", "http://localhost:9200"),
        ("https://search.example.com/es/", "https://search.example.com:443/es"),
        ("http://[::1]:9200", "http://[::1]:9200"),
    ],
)
def test_a_url_may_be_typed_loosely(typed, url):
    assert engine_url(typed) == url
