"""Profiles behind an engine that authenticates."""

import json

import pytest

from qclust_index.engine import Engine
from qclust_index.errors import HttpError
from qclust_index.filing.owners import ANONYMOUS, owner
from support.double import User, elasticsearch_double, login, password
from support.filing import CAR, CAT, DOCS, Profile, addresses, counter, ok
from support.searching import MAPPINGS, refusal, tree

ACTIONS = (
    "file",
    "resample",
    "unfile",
    "move_folder",
    "delete_folder",
    "threshold",
    "import",
    "bind",
    "unbind",
    "apply",
)


@pytest.fixture(scope="module")
def news(make_index):
    return make_index(DOCS, MAPPINGS)


@pytest.fixture(scope="module")
def store(index_name):
    return index_name()


@pytest.fixture(scope="module")
def secured(engine, news, store):
    users = {
        "qclust": User((store,)),
        "operator": User((store,)),
        "ann": User((news,)),
        "bob": User((news,)),
        "reader": User((news,), write=False),
        "shipper": User((news,), metadata=False),
        "keeper": User((news,), query={"term": {"topic": "cat"}}),
        "outsider": User(("elsewhere",)),
        "portal": User((), run_as=("ann",)),
    }
    with elasticsearch_double(engine, users) as double:
        yield double


@pytest.fixture(scope="module")
def guarded(start_sidecar, secured, store):
    own = ["--username", "qclust", "--password", password("qclust")]
    return start_sidecar("--profile-index", store, *own, upstream=secured)


@pytest.fixture(scope="module")
def anns(guarded, news):
    profile = Profile(guarded, "mine", login("ann")).taught(news)
    profile.post("bind", index=news)
    return profile


@pytest.mark.parametrize("headers", [None, login("ann", "wrong")])
def test_no_credentials_get_a_401_on_every_route(guarded, anns, headers):
    nobody = Profile(guarded, "mine", headers)
    responses = [
        *(nobody.request("GET", route) for route in ("", "/_filings", "/_export")),
        *(nobody.request("POST", f"/_{action}", {}) for action in ACTIONS),
        nobody.request("DELETE"),
        guarded.request("GET", "/_qclust/profiles", headers=headers),
        guarded.request("POST", "/_qclust/profiles/_erase", {"docs": addresses("news", 1)}, headers),
    ]
    assert {(each.status, each.headers["WWW-Authenticate"]) for each in responses} == {(401, 'Basic realm="security"')}
    assert guarded.request("POST", "/_qclust/cluster", {"docs": DOCS, "profile": "mine"}, headers).status == 401


def test_one_user_cant_read_list_use_or_change_anothers_profile(guarded, anns, news, store):
    before, bobs = anns.get("/_export"), Profile(guarded, "mine", login("bob"))
    assert ok(guarded.request("GET", "/_qclust/profiles", headers=bobs.headers)) == {"profiles": []}
    assert {bobs.request("GET", route).status for route in ("", "/_filings", "/_export")} == {404}
    assert guarded.request("POST", "/_qclust/cluster", {"docs": DOCS, "profile": "mine"}, bobs.headers).status == 404
    search = {"aggs": {"topics": {"qclust": {"profile": "mine"}}}}
    assert "no profile [mine]" in refusal(guarded, f"/{news}/_search", search, headers=bobs.headers)
    assert bobs.refusal("unfile", docs=addresses(news, 0))[0] == bobs.refusal("unbind", index=news)[0] == 404
    assert guarded.request("GET", f"/{store}/_search", headers=bobs.headers).status == 403

    bobs.file("secret", news, 0, 3)
    assert bobs.places() == {"0": "secret", "3": "secret"}
    assert bobs.refusal("delete_folder", folder="garage")[0] == 404
    assert bobs.refusal("bind", index=news)[0] == 409
    assert "not bound" in bobs.refusal("apply", index=news)[1]
    assert "garage" not in json.dumps(tree(guarded, news, {"profile": "mine"}, headers=bobs.headers))
    ok(bobs.request("DELETE"))
    assert (anns.get("/_export"), anns.get()["bindings"]) == (before, [news])


def test_run_as_reaches_that_users_profile(guarded, anns):
    assert Profile(guarded, "mine", login("portal")).request("GET").status == 404
    assert Profile(guarded, "mine", login("portal") | {"es-security-runas-user": "ann"}).get() == anns.get()


def test_nobody_files_or_samples_what_they_cant_read(guarded, news):
    keepers = Profile(guarded, headers=login("keeper"))
    assert keepers.refusal("file", folder="a", docs=addresses(news, 0))[0] == 404
    assert keepers.post("file", folder="a", index=news, filter={"ids": {"values": ["0", "1", "2"]}}) == {"filed": 1}
    export = keepers.get("/_export")
    assert len(export["docs"]) == 30 and "sedan" not in json.dumps(export)
    assert Profile(guarded, headers=login("outsider")).refusal("file", folder="a", docs=addresses(news, 0))[0] == 403


def test_binding_and_applying_need_the_callers_own_rights(guarded, news):
    readers, keepers = (Profile(guarded, headers=login(name)) for name in ("reader", "keeper"))
    for profile in readers, keepers:
        profile.file("a", news, 1)
    assert readers.refusal("bind", index=news)[0] == 403
    keepers.post("bind", index=news)
    assert "may not see all of it" in keepers.refusal("apply", index=news)[1]
    ok(keepers.request("DELETE"))


def test_anyones_writes_are_filed_and_qclust_itself_touches_only_its_index(guarded, anns, news, store, secured, engine):
    ok(guarded.request("PUT", f"/{news}/_doc/by-bob", {"text": CAR}, login("bob")))
    assert anns.folders_of(engine, news, "by-bob") == ["garage"]
    assert guarded.request("PUT", f"/{news}/_doc/by-reader", {"text": CAR}, login("reader")).status == 403
    assert all(target.startswith(f"/{store}") for name, _, target in secured.seen if name == "qclust")


def test_a_writer_who_cant_see_the_mapping_is_filed_if_qclust_can(guarded, anns, news, store, secured, engine):
    ok(guarded.request("PUT", f"/{news}/_doc/shipped", {"text": CAR}, login("shipper")))
    assert anns.folders_of(engine, news, "shipped") is None
    assert counter(guarded, 'qclust_bound_writes_total{outcome="unmapped"}') == 1
    secured.users["qclust"] = User((store, news))
    ok(guarded.request("PUT", f"/{news}/_doc/shipped", {"text": CAR}, login("shipper")))
    assert anns.folders_of(engine, news, "shipped") == ["garage"]


def test_only_an_operator_erases(guarded, anns, news):
    anns.file("garage", news, 30)
    body = {"docs": addresses(news, 30)}
    assert guarded.request("POST", "/_qclust/profiles/_erase", body, login("ann")).status == 403
    assert ok(guarded.request("POST", "/_qclust/profiles/_erase", body, login("operator")))["erased"]
    assert "30" not in anns.places()
    unknown = ok(
        guarded.request("POST", "/_qclust/profiles/_erase", {"docs": addresses("other", 1)}, login("operator"))
    )
    assert "may not look up [other]" in unknown["notice"]


def test_a_hit_is_not_sampled_from_if_its_aliases_cant_be_seen(guarded, engine, news):
    shippers = Profile(guarded, headers=login("shipper"))
    assert shippers.post("file", folder="a", docs=addresses(news, 0)) == {"filed": 1}
    ok(shippers.request("DELETE"))
    ok(engine.request("PUT", f"/{news}/_alias/{news}-alias"))
    assert "No unfiled sample" in shippers.post("file", folder="a", docs=addresses(news, 0))["notice"]
    ok(engine.request("DELETE", f"/{news}/_alias/{news}-alias"))


def test_without_credentials_of_its_own_qclust_says_so_and_still_writes(start_sidecar, secured, news):
    bare = start_sidecar(upstream=secured)
    status, reason = Profile(bare, "mine", login("ann")).refusal("threshold", threshold=1)
    assert status == 503 and "--username" in reason
    ok(bare.request("PUT", f"/{news}/_doc/bare", {"text": CAT}, login("ann")))


def answering(**replies):
    """An engine that knows the identity routes whose last words are given."""

    def send(method, target, body):
        status, reply = replies.get(target.rpartition("/")[2], (400, {"error": "no handler found for uri"}))
        return status, json.dumps(reply).encode()

    return Engine(send)


def test_namesakes_and_api_keys_are_different_owners():
    def user(realm, **more):
        realms = {key: {"type": realm, "name": realm} for key in ("lookup_realm", "authentication_realm")}
        return answering(_authenticate=(200, {"username": "ann", **realms, **more}))

    keys = [user("_es_api_key", api_key={"id": key}) for key in "ab"]
    engines = [user("native"), user("ldap"), *keys, answering(authinfo=(200, {"user_name": "ann"}))]
    assert len({ANONYMOUS, *map(owner, engines)}) == 6
    assert owner(answering()) == ANONYMOUS


@pytest.mark.parametrize("reply", [(404, "a gateway's page"), (403, {}), (200, {}), (400, {}), (503, {})])
def test_a_caller_who_cant_be_identified_is_refused(reply):
    with pytest.raises(HttpError, match="didn't say who you are"):
        owner(answering(_authenticate=reply))
