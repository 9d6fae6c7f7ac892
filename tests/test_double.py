"""Other tests prove nothing unless the Elasticsearch double really enforces what it claims to."""

import pytest
from elasticsearch import AuthorizationException, BadRequestError, Elasticsearch, NotFoundError

from support.double import User, elasticsearch_double, password


@pytest.fixture(scope="module")
def index(make_index):
    return make_index([{"team": "red"}, {"team": "blue"}])


@pytest.fixture(scope="module")
def client_of(engine, index, start_sidecar):
    users = {"ann": User((index,), query={"term": {"team": "red"}}), "bob": User(write=False, run_as=("ann",))}
    with elasticsearch_double(engine, users) as secured:
        url = start_sidecar(upstream=secured).url
        yield lambda name: Elasticsearch(url, basic_auth=(name, password(name)), http_compress=True)


def test_a_user_sees_only_their_documents(client_of, index):
    ann = client_of("ann")
    assert [hit["_id"] for hit in ann.search(index=index)["hits"]["hits"]] == ["0"]
    assert ann.msearch(index=index, searches=[{}, {}])["responses"][0]["hits"]["total"]["value"] == 1
    assert [doc["found"] for doc in ann.mget(index=index, ids=["0", "1"])["docs"]] == [True, False]
    assert [bool(ann.exists(index=index, id=key)) for key in "01"] == [True, False]
    bob = client_of("bob")
    assert bob.count(index=index)["count"] == 2
    assert bob.options(headers={"es-security-runas-user": "ann"}).count(index=index)["count"] == 1


def test_rights_are_enforced(client_of, index):
    for forbidden in (
        lambda: client_of("ann").search(index="another"),
        lambda: client_of("ann").options(headers={"es-security-runas-user": "bob"}).info(),
        lambda: client_of("bob").search(index=".hidden"),
        lambda: client_of("bob").bulk(operations=[{"delete": {"_index": index, "_id": "0"}}]),
    ):
        with pytest.raises(AuthorizationException):
            forbidden()


def test_only_its_submitter_can_poll_an_async_search(client_of, index):
    submitted = client_of("bob").async_search.submit(index=index, wait_for_completion_timeout="0s")
    assert submitted["is_running"]
    assert submitted.meta.headers["X-Elasticsearch-Async-Id"] == submitted["id"]
    assert client_of("bob").async_search.get(id=submitted["id"])["response"]["hits"]["total"]["value"] == 2
    with pytest.raises(NotFoundError):
        client_of("ann").async_search.get(id=submitted["id"])


def test_vendor_media_types_must_come_in_pairs(client_of, index):
    with pytest.raises(BadRequestError, match="media_type_header_exception"):
        client_of("bob").perform_request(
            "POST", f"/{index}/_search", headers={"Content-Type": "application/json"}, body={}
        )
