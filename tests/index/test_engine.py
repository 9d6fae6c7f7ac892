import pytest
from elasticsearch import AuthenticationException, ConnectionError
from elasticsearch.helpers import bulk

from qclust_index.address import engine_url
from qclust_index.client import connect
from support.double import User, elasticsearch_double, password
from support.scripted import scripted_engine


@pytest.mark.parametrize("server", ["engine", "elastic"])
def test_one_client_serves_both_engines(request, server, make_index):
    client, name = connect(request.getfixturevalue(server).url), make_index()
    bulk(client, [{"_index": name, "_source": {"n": n}} for n in range(3)], refresh=True)
    assert client.count(index=name, query={"range": {"n": {"gt": 0}}})["count"] == 2


def test_credentials_come_from_arguments_or_the_url(engine):
    with elasticsearch_double(engine, {"ann": User()}) as secured:
        by_argument = connect(secured.url, username="ann", password=password("ann"))
        by_url = connect(secured.url.replace("//", f"//ann:{password('ann')}@"))
        assert by_argument.security.authenticate()["username"] == by_url.security.authenticate()["username"] == "ann"
        with pytest.raises(AuthenticationException):
            connect(secured.url).info()


def test_a_write_is_never_retried():
    with scripted_engine() as engine, pytest.raises(ConnectionError):
        connect(engine.url).perform_request("POST", "/hang-up")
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
