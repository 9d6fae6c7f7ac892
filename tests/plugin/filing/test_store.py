"""Managing profiles, through one sidecar and through several."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException

import pytest

import qclust
from support.filing import CAR, CAT, DOCS, Profile, addresses, ok
from support.http import eventually
from support.processes import children


def exported(count, folder=lambda n: "a"):
    docs = [{"text": f"text number {n}"} for n in range(count)]
    return {"qclust_profile": 1, "docs": docs, "folders": [folder(n) for n in range(count)]}


def test_filings_make_a_tree_of_folders(profile, corpus):
    assert profile.file("sport/hockey", corpus, 0, 1) == 2
    profile.file(" sport / tennis/", corpus, 1, 2, 2)
    profile.file("sport", corpus, 3)
    below = [
        {"name": "hockey", "path": "sport/hockey", "filings": 1, "folders": []},
        {"name": "tennis", "path": "sport/tennis", "filings": 2, "folders": []},
    ]
    tree = [{"name": "sport", "path": "sport", "filings": 4, "folders": below}]
    described = {"name": profile.name, "filings": 4, "threshold": None, "bindings": [], "folders": tree}
    assert profile.get().items() >= described.items()
    assert {"name": profile.name, "filings": 4} in ok(profile.sidecar.request("GET", "/_qclust/profiles"))["profiles"]
    page = profile.get("/_filings?folder=sport/tennis&from=1")
    assert (page["total"], [each["_id"] for each in page["filings"]]) == (2, ["2"])
    assert DOCS[2]["title"] in page["filings"][0]["excerpt"]


def test_folders_move_and_go_with_their_subfolders_and_no_others(profile, corpus):
    for n, folder in enumerate(["a", "a/b", "a b", "a0", "ab"]):
        profile.file(folder, corpus, n)
    assert profile.post("move_folder", folder="a", to="a/x") == {"moved": 2}
    assert profile.places() == {"0": "a/x", "1": "a/x/b", "2": "a b", "3": "a0", "4": "ab"}
    assert profile.post("delete_folder", folder="a") == {"unfiled": 2}
    assert profile.post("unfile", docs=addresses(corpus, 2, 50)) == {"unfiled": 1}
    assert profile.places() == {"3": "a0", "4": "ab"}
    assert profile.refusal("delete_folder", folder="abc") == (
        404,
        f"Profile [{profile.name}] has no folder [abc]. Did you mean [ab]?",
    )


def test_a_filter_is_filed_whole(profile, corpus):
    assert profile.post("file", folder="cats", index=corpus, filter={"term": {"topic": "cat"}}) == {"filed": 30}


def test_routed_and_unrefreshed_documents_can_be_filed(profile, engine, make_index):
    index = make_index(
        mappings={"_routing": {"required": True}}, settings={"number_of_shards": 3, "refresh_interval": -1}
    )
    ok(engine.request("PUT", f"/{index}/_doc/old?routing=x&refresh", {"text": CAR}))
    ok(engine.request("PUT", f"/{index}/_doc/new?routing=y", {"text": CAT}))
    profile.post("file", folder="a", docs=[*addresses(index, "old"), {"_index": index, "_id": "new", "_routing": "y"}])
    assert [each["_routing"] for each in profile.get("/_filings")["filings"]] == ["y", "x"]


def test_half_a_surrogate_pair_stops_neither_a_filing_nor_its_sample(profile, engine, make_index):
    index = make_index([{"text": CAR}])
    for doc_id in "filed", "sampled":
        ok(engine.request("PUT", f"/{index}/_doc/{doc_id}?refresh", b'{"text": "A cat and half an emoji \\ud83d"}'))
    assert profile.file("a", index, 0, "filed") == 2
    assert profile.get("/_export")["docs"][1:] == [{"text": "A cat and half an emoji \ufffd"}] * 2


def test_unfiling_erasing_and_deleting_leave_no_text(filing_sidecar, engine, make_index, profile_index):
    index = make_index([{"text": f"{CAR} {word}"} for word in ("aardvark", "baboon", "coyote", "dingo")])
    one, two = Profile(filing_sidecar), Profile(filing_sidecar)

    def copies(word):
        return engine.request("GET", f"/{profile_index}/_search?q=index:{index}").body.count(word)

    one.file("a", index, 0, 1, 3)
    two.file("a", index, 0)
    one.post("unfile", docs=addresses(index, 0))
    one.file("b", index, 1)
    assert copies(b"aardvark") == 1
    erased = filing_sidecar.request("POST", "/_qclust/profiles/_erase", {"docs": addresses(index, 1)})
    assert (ok(erased), copies(b"baboon"), copies(b"coyote")) == ({"erased": 2}, 0, 2)
    assert [each.request("DELETE").status for each in (one, two, two)] == [200, 200, 404]
    assert copies(b"coyote") == 0


def test_an_export_opens_in_the_library_and_in_another_profile(taught, profile):
    export = taught.get("/_export")
    assert qclust.Profile.from_bytes(json.dumps(export).encode()).classify([CAR]) == ["garage"]
    export["threshold"] = {"metric": "qgram", "threshold": 0.4}
    assert profile.post("import", **export) == {"filed": 18}
    assert profile.get("/_export") == export
    profile.post("threshold", threshold=None)
    assert profile.get()["threshold"] is None


def test_a_profile_saved_by_the_library_can_be_imported(profile):
    ok(profile.request("POST", "/_import", qclust.Profile.learn([CAR, CAT], ["cars", "cats"]).to_bytes()))
    assert sorted(profile.places().values()) == ["cars", "cats"]


@pytest.mark.parametrize(
    ("action", "body", "status", "words"),
    [
        ("file", {"folder": "a"}, 400, "Give either [docs]"),
        ("file", {"folder": "a", "docs": [{"_id": "1"}]}, 400, "_index"),
        ("file", {"folder": "/", "docs": []}, 400, "empty level"),
        ("file", {"folder": "a", "docs": addresses("..", 1)}, 400, "not the name of an index"),
        ("file", {"folder": "a", "docs": addresses("qclust-test-absent", 1)}, 404, "no such index"),
        ("unfile", {"docs": []}, 404, "You have no profile"),
        ("threshold", {"threshold": -1}, 400, "threshold"),
        ("import", {"docs": 1}, 400, "not a profile"),
        ("import", exported(1) | {"qclust_profile": 2}, 400, "format 2"),
        ("import", exported(1) | {"folders": []}, 400, "differ in length"),
        ("import", exported(10_001), 400, "at most 10,000 filings"),
        ("import", exported(1_001, str), 400, "at most 1,000 folders"),
    ],
)
def test_bad_requests_name_their_cause_and_store_nothing(profile, action, body, status, words):
    refusal = profile.refusal(action, **body)
    assert refusal[0] == status and words in refusal[1]
    assert profile.request("GET").status == 404


def test_one_missing_document_files_none(profile, corpus):
    assert profile.refusal("file", folder="a", docs=addresses(corpus, 0, "nope"))[0] == 404
    assert profile.request("GET").status == 404


@pytest.mark.parametrize("name", ["Mine", "a.b", "_all", "x" * 65])
def test_names_that_would_collide_in_a_mapping_are_refused(filing_sidecar, name):
    assert Profile(filing_sidecar, name).refusal("threshold", threshold=1)[0] == 400


def test_a_form_from_another_site_changes_nothing(profile):
    target = f"/_qclust/profiles/{profile.name}/_threshold"
    assert profile.sidecar.request("POST", target, {"threshold": 1}, {"Content-Type": "text/plain"}).status == 406


def test_a_full_profile_takes_no_new_filing_but_moves_its_own(profile, corpus):
    profile.post("import", **exported(9_999))
    profile.file("b", corpus, 0)
    assert profile.refusal("file", folder="b", docs=addresses(corpus, 1))[0] == 400
    assert profile.file("c", corpus, 0) == 1
    assert profile.get()["filings"] == 10_000
    ok(profile.request("DELETE"))


def test_two_sidecars_lose_no_filing_even_if_one_is_killed(start_sidecar, index_name, corpus):
    store = ["--profile-index", index_name()]  # a new one, so that they also race to create it
    first, second = (Profile(start_sidecar(*store), "shared") for _ in range(2))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: (first, second)[n % 2].file(f"f{n % 5}", corpus, n), range(40)))
    assert first.places() == second.places() == {str(n): f"f{n % 5}" for n in range(40)}

    def import_many():
        with suppress(OSError, HTTPException):
            second.request("POST", "/_import", exported(9_000))

    with ThreadPoolExecutor(1) as pool:
        pool.submit(import_many)
        eventually(lambda: first.get()["filings"] > 40)
        master = second.sidecar.process.pid
        for pid in [master, *children(master)]:
            os.kill(pid, signal.SIGKILL)
    assert 40 < first.get()["filings"] < 9_040
    first.post("delete_folder", folder="a")
    tree = ok(first.sidecar.request("POST", "/_qclust/cluster", {"docs": DOCS, "profile": "shared"}))
    assert tree["clusters"] and first.get("/_filings?folder=f0")["total"] == 8


def test_an_export_of_wide_characters_can_be_imported_though_its_text_fills_a_body(start_sidecar, index_name):
    """At a hundredth of the size: of the 10,000 filings that a profile holds, and of the default limit on a body."""
    sidecar = start_sidecar("--profile-index", index_name(), "--max-body-mb", 1)
    first, second = Profile(sidecar), Profile(sidecar)
    for part in range(10):
        docs = [{f"field{field}": f"{part} {n} " + "ягуар" * 395 for field in range(4)} for n in range(10)]
        first.post("import", qclust_profile=1, docs=docs, folders=["a"] * 10)
    export = first.request("GET", "/_export").body
    assert len(export) > 1 << 20
    assert ok(second.request("POST", "/_import", export)) == {"filed": 100}
    assert second.request("POST", "/_import", export.ljust(5 << 20)).status == 413


def test_embeddings_are_left_out_of_what_a_filing_reads(profile, make_index):
    """With them, these documents would be over the 64 MB that one request may read."""
    vectors = {"properties": {"vector": {"type": "float", "index": False, "doc_values": False}}}
    index = make_index([{"text": CAR, "vector": [-1.2345678901234567e-05] * 3_072}] * 950, vectors)
    assert profile.post("file", folder="a", index=index, filter={"match_all": {}}) == {"filed": 950}
