"""What release 0.1.0 stored. `format_1.json` is its profile index, and its export, after it had filed two documents
through a filtered alias, kept a threshold and bound the alias.
"""

import json
from pathlib import Path

import pytest

import qclust
from support.filing import CAR, CAT, Profile, addresses, ok
from support.searching import ndjson

STORED = json.loads(Path(__file__).with_name("format_1.json").read_text())
INDEX, ALIAS = "qclust-test-format-1", "qclust-test-format-1-a"


@pytest.fixture(scope="module")
def store(index_name):
    return index_name()


@pytest.fixture(scope="module")
def sidecar(start_sidecar, store):
    return start_sidecar("--profile-index", store)


@pytest.fixture
def old(engine, sidecar, store):
    """The stored profile, and the index that it was made from."""
    ok(engine.request("PUT", f"/{store}", STORED["index"]))
    lines = [line for key, source in STORED["documents"].items() for line in ({"index": {"_id": key}}, source)]
    ok(engine.request("POST", f"/{store}/_bulk?refresh", ndjson(*lines)))
    alias = {ALIAS: {"filter": {"term": {"tenant": "a"}}}}
    ok(engine.request("PUT", f"/{INDEX}", {"settings": {"number_of_shards": 8}, "aliases": alias}))
    for address, doc in zip(STORED["export"]["addresses"], STORED["export"]["docs"], strict=True):
        action = {"index": {"_id": address["_id"], "routing": address.get("_routing")}}
        tenant = "b" if "secret" in doc["text"] else "a"
        ok(engine.request("POST", f"/{INDEX}/_bulk?refresh", ndjson(action, doc | {"tenant": tenant})))
    yield Profile(sidecar, "format-1")
    for index in store, INDEX:
        engine.request("DELETE", f"/{index}")


def test_the_profile_and_its_binding_open_whole(old, engine):
    assert old.get("/_export") == STORED["export"] | {"kept": False}
    assert qclust.Profile.from_bytes(old.request("GET", "/_export").body).classify([CAT]) == ["nature/big cats"]
    assert (old.get()["threshold"], old.get()["bindings"]) == ({"metric": "qgram", "threshold": 0.4}, [ALIAS])
    ok(old.sidecar.request("PUT", f"/{ALIAS}/_doc/1?routing=zoo", {"text": CAR, "tenant": "a"}))
    assert old.folders_of(engine, INDEX, "1?routing=zoo") == ["nature", "nature/big cats"]


def test_its_export_can_be_imported(old):
    copy = Profile(old.sidecar)
    assert copy.post("import", **STORED["export"]) == old.post("import", **STORED["export"]) == {"filed": 2}
    assert copy.get("/_export") == old.get("/_export") == STORED["export"] | {"kept": False}


def test_filing_its_documents_again_leaves_no_duplicates(old, engine):
    old.file("moved", ALIAS, 0, 1, 2)
    assert old.get("/_export")["folders"] == ["moved", "moved", "moved", None]
    ok(engine.request("PUT", f"/{INDEX}/_doc/1?refresh", {"text": "Another document with that id, and no routing"}))
    old.file("namesake", INDEX, 1)
    assert sorted(filter(None, old.get("/_export")["folders"])) == ["moved", "moved", "moved", "namesake"]


def test_its_documents_are_unfiled_and_erased_by_the_alias(old):
    assert ok(old.sidecar.request("POST", "/_qclust/profiles/_erase", {"docs": addresses(ALIAS, 2)})) == {"erased": 1}
    assert old.post("unfile", docs=addresses(ALIAS, 1)) == {"unfiled": 1}
    assert old.get("/_export")["folders"] == ["garage", None]
    assert old.post("unfile", docs=addresses(ALIAS, 0)) == {"unfiled": 1}
    assert old.get("/_export")["docs"] == []


def test_drawing_its_sample_again_removes_the_other_tenants_text(old):
    assert old.post("resample", index=ALIAS) == {"sampled": 1}
    assert old.get("/_export")["docs"] == STORED["export"]["docs"][:3]


def test_a_later_format_is_refused(old, engine, store):
    later = next(iter(STORED["documents"].values())) | {"format": 2}
    ok(engine.request("PUT", f"/{store}/_doc/later?refresh", later))
    reason = "The profile has format 2, and this qclust reads format 1. Upgrade qclust."
    assert old.refusal("delete_folder", folder="nature") == (409, reason)
