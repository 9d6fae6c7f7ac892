"""Filing through aliases and routings: what a profile may hold, and how it is taken out again."""

import json

import pytest

from support.filing import CAR, CAT, Profile, addresses, ok
from support.searching import search

TENANT = {"properties": {"tenant": {"type": "keyword"}}}


@pytest.fixture
def index(engine, make_index):
    """Two tenants in one index, each behind a filtered alias: INDEX-a has the even ids, and INDEX-b the odd ones."""
    docs = [{"tenant": "ab"[n % 2], "text": f"{CAR} {('aardvark', 'baboon')[n % 2]} {n}"} for n in range(10)]
    index = make_index(docs, TENANT)
    for tenant in "ab":
        ok(engine.request("PUT", f"/{index}/_alias/{index}-{tenant}", {"filter": {"term": {"tenant": tenant}}}))
    return index


def held(profile):
    """How many texts of each tenant the profile holds, filed or sampled."""
    export = profile.request("GET", "/_export").body
    return export.count(b"aardvark"), export.count(b"baboon")


def erase(profile, docs):
    return ok(profile.sidecar.request("POST", "/_qclust/profiles/_erase", {"docs": docs}))["erased"]


def test_no_way_of_filing_through_a_filtered_alias_takes_another_tenants_text(filing_sidecar, index):
    alias = f"{index}-a"
    hits = search(filing_sidecar, alias, size=1)["hits"]["hits"]
    assert hits[0]["_index"] == index
    for body, expected in [
        ({"docs": addresses(alias, 0)}, (5, 0)),
        ({"docs": hits}, (1, 0)),
        ({"docs": hits, "index": alias}, (5, 0)),
        ({"filter": {"ids": {"values": ["0", "1"]}}, "index": alias}, (5, 0)),
        ({"docs": hits, "index": index}, (5, 5)),
    ]:
        profile = Profile(filing_sidecar)
        reply = profile.post("file", folder="kept", **body)
        assert held(profile) == expected, body
        assert ("_resample" in reply.get("notice", "")) == (expected == (1, 0))


def test_an_alias_without_a_filter_doesnt_stop_the_sample(profile, engine, make_index):
    index = make_index([{"text": f"aardvark {n}"} for n in range(5)])
    ok(engine.request("PUT", f"/{index}/_alias/{index}-all"))
    assert profile.post("file", folder="kept", docs=addresses(index, 0)) == {"filed": 1}
    assert held(profile) == (5, 0)


def test_an_id_that_the_aliass_filter_hides_cant_be_filed(profile, engine, index):
    ok(engine.request("PUT", f"/{index}/_settings", {"refresh_interval": -1}))
    for tenant in "ab":
        ok(engine.request("PUT", f"/{index}/_doc/new-{tenant}", {"tenant": tenant, "text": CAT}))
    for hidden in 1, "new-b":
        assert profile.refusal("file", folder="kept", docs=addresses(f"{index}-a", hidden))[0] == 404
        assert profile.refusal("file", folder="kept", docs=addresses(index, hidden), index=f"{index}-a")[0] == 404
    assert profile.file("kept", f"{index}-a", "new-a") == 1


@pytest.mark.parametrize("way", ["unfile", "delete_folder", "erase"])
def test_a_sample_goes_with_the_last_filing_from_its_source(profile, index, make_index, way):
    def remove(name, doc_id):
        docs = addresses(name, doc_id)
        body = {"docs": docs} if way == "unfile" else {"folder": f"{name}-{doc_id}"}
        erase(profile, docs) if way == "erase" else profile.post(way, **body)

    other = make_index([{"text": CAT}, {"text": f"{CAT} coyote"}])
    for name, doc_id in (f"{index}-a", 0), (f"{index}-a", 2), (f"{index}-b", 1), (other, 0):
        profile.file(f"{name}-{doc_id}", name, doc_id)
    assert "coyote" in json.dumps(profile.get("/_export"))
    remove(other, 0)
    assert "coyote" not in json.dumps(profile.get("/_export"))
    remove(f"{index}-a", 0)
    assert held(profile) == (4, 5)
    remove(f"{index}-b", 1)
    assert held(profile) == (4, 0)
    remove(f"{index}-a", 2)
    assert profile.get("/_export")["docs"] == []


def test_the_sample_can_be_drawn_again(profile, engine, index):
    profile.post("file", folder="kept", docs=addresses(index, 0), index=index)
    assert profile.refusal("resample", index=f"{index}-missing")[0] == 404
    assert held(profile) == (5, 5)
    assert profile.post("resample", index=f"{index}-a") == {"sampled": 4}
    assert held(profile) == (5, 0)
    assert index in profile.post("resample")["notice"]
    assert held(profile) == (1, 0)

    profile.file("kept", f"{index}-a", 0)
    ok(engine.request("DELETE", f"/{index}/_doc/2?refresh"))
    assert profile.post("resample") == {"sampled": 3}
    assert (held(profile), profile.places()) == ((4, 0), {"0": "kept"})


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("filed_by", ["", "-a"])
def test_unfiling_and_erasing_work_by_any_name(profile, engine, index, filed_by, deleted):
    ok(engine.request("PUT", f"/{index}/_alias/{index}-all"))
    for name, doc_id in (index, 0), (f"{index}-a", 2), (f"{index}-all", 4):
        profile.file("kept", index + filed_by, doc_id, 6, 8)
        other = Profile(profile.sidecar)
        other.file("kept", index + filed_by, doc_id, 6)
        if deleted:
            ok(engine.request("DELETE", f"/{index}/_doc/{doc_id}?refresh"))
        assert profile.post("unfile", docs=addresses(name, doc_id)) == {"unfiled": 1}
        assert erase(profile, addresses(name, doc_id)) >= 1
        assert (profile.places().keys(), other.places().keys()) == ({"6", "8"}, {"6"})


def test_the_name_that_filed_a_document_works_after_its_index_has_gone(profile, engine, index):
    profile.file("kept", f"{index}-a", 0, 2, 4)
    profile.file("moved", index, 0)
    copy = Profile(profile.sidecar)
    copy.post("import", **profile.get("/_export"))
    ok(engine.request("DELETE", f"/{index}"))
    for each in profile, copy:
        assert each.post("unfile", docs=addresses(f"{index}-a", 0)) == {"unfiled": 1}
    assert erase(profile, addresses(f"{index}-a", 2, 6)) == 4
    assert held(profile) == held(copy) == (2, 0)


@pytest.fixture
def namesakes(engine, make_index):
    """Three documents with the id 1, under two routings and none. The alias INDEX-zoo routes to one of them."""
    index = make_index(settings={"number_of_shards": 8})
    for routing in "", "&routing=town", "&routing=zoo":
        assert engine.request("PUT", f"/{index}/_doc/1?refresh{routing}", {"text": CAR + routing}).status == 201
    ok(engine.request("PUT", f"/{index}/_alias/{index}-zoo", {"routing": "zoo"}))
    return index


def by_routing(profile):
    return {each.get("_routing"): each["folder"] for each in profile.get("/_filings")["filings"]}


def test_documents_that_share_an_id_are_filed_apart(profile, engine, namesakes):
    folders = {None: "plain", "town": "cars", "zoo": "cats"}
    docs = {routing: [{"_index": namesakes, "_id": "1", "_routing": routing}] for routing in folders}
    assert profile.post("file", folder="all", docs=[each[0] for each in docs.values()])["filed"] == 3
    for routing, folder in folders.items():
        assert profile.post("file", folder=folder, docs=docs[routing])["filed"] == 1
    assert by_routing(profile) == folders

    profile.post("bind", index=namesakes)
    for name, params, folder in (namesakes, "routing=town", "cars"), (f"{namesakes}-zoo", "", "cats"):
        ok(profile.sidecar.request("PUT", f"/{name}/_doc/1?{params}", {"text": CAT}))
        assert profile.folders_of(engine, name, f"1?{params}") == [folder]

    assert profile.post("unfile", docs=docs[None]) == {"unfiled": 1}
    assert erase(profile, addresses(f"{namesakes}-zoo", 1)) == 1
    assert by_routing(profile) == {"town": "cars"}
