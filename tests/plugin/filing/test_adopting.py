"""Keeping an index's topics as folders."""

import json

import pytest
from click.testing import CliRunner

import qclust
from qclust_plugin.cli import main
from support.filing import Profile
from support.models import chat_server
from support.searching import MAPPINGS, jaguars, search, tree

DOCS = jaguars(90, ("car", "cat"))
OPTIONS = {"max_depth": 1, "stop_words": ["jaguar"]}


@pytest.fixture
def profile(sidecar):
    yield (made := Profile(sidecar))
    made.request("DELETE")


def add(endpoint, index, docs, prefix):
    lines = [json.dumps(line) for n, doc in enumerate(docs) for line in ({"index": {"_id": f"{prefix}{n}"}}, doc)]
    assert not endpoint.request("POST", f"/{index}/_bulk?refresh", "\n".join([*lines, ""]).encode()).json()["errors"]


def test_topics_become_folders_and_a_second_adoption_adds_only_the_new(profile, sidecar, engine, make_index):
    index = make_index(DOCS, MAPPINGS)
    first = profile.post("adopt", index=index, **OPTIONS)
    assert (first["filed"], first["sampled"], [each["filings"] for each in first["topics"]]) == (90, 90, [45, 45])
    assert profile.get()["kept"]
    profile.post("move_folder", folder=profile.places()["0"], to="garage")
    before = profile.places()

    add(engine, index, jaguars(12, ("team",)), "team")
    add(engine, index, jaguars(10, ("car",), seed=1), "car")
    buckets = tree(sidecar, index, {"profile": profile.name, **OPTIONS})["buckets"]
    assert [(each.get("folder"), each["doc_count"]) for each in buckets] == [
        ("garage", 55),
        (before["1"], 45),
        (None, 12),
    ]
    (new,) = profile.post("adopt", index=index, **OPTIONS)["topics"]
    assert profile.places() == before | {f"team{n}": new["folder"] for n in range(12)}
    assert profile.post("adopt", index=index, **OPTIONS)["topics"] == []


def test_it_draws_through_the_name_and_the_query_that_it_is_given(profile, engine, make_index):
    index = make_index(jaguars(90), MAPPINGS)
    engine.request("PUT", f"/{index}/_alias/{index}-own", {"filter": {"terms": {"topic": ["car", "cat"]}}})
    profile.post("adopt", index=f"{index}-own", query={"range": {"n": {"lt": 60}}}, **OPTIONS)
    export = profile.get("/_export")
    assert sorted(int(each["_id"]) for each in export["addresses"]) == [n for n in range(60) if n % 3 < 2]
    assert qclust.Profile.from_bytes(json.dumps(export).encode()).kept
    copy = Profile(profile.sidecar)
    copy.post("import", **export)
    assert copy.get()["kept"]
    copy.request("DELETE")


def test_a_search_and_the_index_agree_on_every_folder(profile, sidecar, make_index):
    index = make_index(DOCS, MAPPINGS)
    profile.post("adopt", index=index, **OPTIONS)
    profile.post("bind", index=index)
    mixed = [{"text": f"{car['text']} {cat['text']}"} for car, cat in zip(DOCS[::2], DOCS[1::2], strict=True)]
    add(sidecar, index, mixed, "mixed")
    query = {"ids": {"values": [f"mixed{n}" for n in range(45)]}}
    written = search(sidecar, index, query=query, aggs={"f": {"terms": {"field": f"qclust.{profile.name}"}}})
    found = tree(sidecar, index, {"profile": profile.name}, query=query)["buckets"]
    counts = {each["key"]: each["doc_count"] for each in written["aggregations"]["f"]["buckets"]}
    assert {each["folder"]: each["doc_count"] for each in found if "folder" in each} == counts != {}


def test_refusals_name_the_cause_and_keep_nothing(profile, make_index):
    index = make_index(DOCS, MAPPINGS)
    for body, status, reason in [
        ({}, 400, "index"),
        ({"index": index + "-none"}, 404, "no such index"),
        ({"index": index, "query": {"match_none": {}}}, 400, "no topics in these 0 documents"),
        ({"index": index, "query": {"nonsense": {}}}, 400, "nonsense"),
        ({"index": index, "query": {"bool": {"must_not": {"term": {"_qclust": "Cars"}}}}}, 400, "can't be used here"),
        ({"index": index, "metric": "qgram"}, 400, "Only topics"),
        ({"index": index, "clustrs": 3}, 400, "Did you mean [clusters]"),
    ]:
        found = profile.refusal("adopt", **body)
        assert (found[0], reason in found[1]) == (status, True), found
    assert profile.request("GET").status == 404


def test_the_command_asks_a_language_model_for_the_names(profile, sidecar, make_index):
    arguments = ["profile", "--url", sidecar.url, "adopt", profile.name, make_index(DOCS, MAPPINGS), "--clusters", "2"]
    with chat_server() as chat:
        flags = ["--fields", "title,text", "--max-depth", "1", "--llm-url", chat.url]
        output = CliRunner().invoke(main, arguments + flags, catch_exceptions=False).stdout
    assert "Filed 90 of 90 documents in 2 new folders." in output
    assert ("45 Name 1" in output, "45 Name 2" in output) == (True, True)
    assert "The jaguar and its" in chat.seen[0].body["messages"][-1]["content"]


def counted(sidecar, index, profile, **body):
    found = tree(sidecar, index, {"profile": profile.name, "scope": "all", "sample_size": 50, **OPTIONS}, **body)
    return found, {each.get("folder"): each for each in found["buckets"]}


def test_every_match_is_counted_by_the_profiles_words_and_once_it_is_applied_exactly(profile, sidecar, make_index):
    index = make_index(DOCS, MAPPINGS)
    profile.post("adopt", index=index, **OPTIONS)
    add(sidecar, index, jaguars(30, ("team",)), "team")
    found, folders = counted(sidecar, index, profile)
    assert (found["approximate"], [each["doc_count"] for each in found["buckets"]]) == (True, [45, 45, 30])
    _, fewer = counted(sidecar, index, profile, query={"range": {"n": {"lt": 9}}})
    assert [each["filter"] for folder, each in sorted(fewer.items(), key=str) if folder] == [
        each["filter"] for folder, each in sorted(folders.items(), key=str) if folder
    ]

    profile.post("bind", index=index)
    assert not CliRunner().invoke(main, ["profile", "--url", sidecar.url, "apply", profile.name, index]).exit_code
    found, folders = counted(sidecar, index, profile)
    assert ("approximate" in found, [each["doc_count"] for each in found["buckets"]]) == (False, [45, 45, 30])
    assert all(each["filter"] == {"term": {f"qclust.{profile.name}": key}} for key, each in folders.items() if key)

    profile.post("move_folder", folder=profile.places()["0"], to="garage")
    found, folders = counted(sidecar, index, profile)
    assert (found["approximate"], folders["garage"]["doc_count"]) == (True, 45)


def test_a_folder_never_depends_on_the_fields_that_a_search_returns(profile, sidecar, make_index):
    index = make_index(DOCS, MAPPINGS)
    profile.post("adopt", index=index, **OPTIONS)
    add(sidecar, index, [{"title": "Jaguar", "text": DOCS[0]["text"]}], "new")
    for options, body in [({"fields": ["title"]}, {}), ({}, {"_source": ["title"]})]:
        found = tree(sidecar, index, {"profile": profile.name, **options}, query={"ids": {"values": ["new0"]}}, **body)
        assert [each["folder"] for each in found["buckets"]] == [profile.places()["0"]]


@pytest.mark.parametrize("source", [{"excludes": ["note"]}, ["text"], ["n"], False])
def test_a_field_that_the_search_hides_names_no_new_topic(profile, sidecar, make_index, source):
    index = make_index(DOCS, MAPPINGS)
    profile.post("adopt", index=index, **OPTIONS)
    notes = [f"The confidential merger with Zorblax is {word} in the spring." for word in ("due", "set", "planned")]
    add(sidecar, index, [doc | {"note": notes[n % 3]} for n, doc in enumerate(jaguars(24, ("team",)))], "team")
    options = {"profile": profile.name, **OPTIONS}
    assert "merger" in json.dumps(tree(sidecar, index, options))
    found = tree(sidecar, index, options, _source=source)
    assert "merger" not in json.dumps(found)
    assert [each["doc_count"] for each in found["buckets"] if "folder" in each] == [45, 45]


def test_it_keeps_and_files_by_only_the_fields_that_were_clustered(profile, sidecar, make_index):
    index = make_index([doc | {"note": "A remark that is not for the profile."} for doc in DOCS], MAPPINGS)
    adopted = profile.post("adopt", index=index, fields=["text"], **OPTIONS)
    assert "remark" not in json.dumps([adopted, profile.get("/_export")])
    profile.post("bind", index=index)
    car, *cats = jaguars(1, ("car",), seed=2) + jaguars(5, ("cat",), seed=2)
    add(sidecar, index, [{"text": car["text"], "note": " ".join(cat["text"] for cat in cats)}], "new")
    assert sidecar.request("GET", f"/{index}/_doc/new0").json()["_source"]["qclust"] == {
        profile.name: [profile.places()["0"]]
    }


def test_a_small_folder_keeps_its_matches_between_a_rename_and_the_next_apply(profile, sidecar, make_index):
    index = make_index(jaguars(200, ("car", "cat")) + jaguars(12, ("team",)), MAPPINGS)
    profile.post("adopt", index=index, **OPTIONS)
    profile.post("bind", index=index)
    assert not CliRunner().invoke(main, ["profile", "--url", sidecar.url, "apply", profile.name, index]).exit_code
    profile.post("move_folder", folder=profile.places()["200"], to="football")
    found = tree(sidecar, index, {"profile": profile.name, "scope": "all", **OPTIONS})
    assert {each["key"]: each["doc_count"] for each in found["buckets"]}["football"] == 12
    assert (
        found["other"]["doc_count"] == search(sidecar, index, query=found["other"]["filter"])["hits"]["total"]["value"]
    )


def test_a_sub_field_is_kept_as_its_parent_and_a_field_outside_the_source_is_refused(profile, make_index):
    text = {"type": "text", "fields": {"english": {"type": "text", "analyzer": "english"}}}
    index = make_index(DOCS, {"properties": {"text": text, "body": {"type": "alias", "path": "text"}}})
    status, reason = profile.refusal("adopt", index=index, fields=["body"], **OPTIONS)
    assert (status, "not in [_source]" in reason, profile.request("GET").status) == (400, True, 404)
    for field in "text.english", "highlight.text":
        profile.post("adopt", index=index, fields=[field], **OPTIONS)
        assert {tuple(doc) for doc in profile.get("/_export")["docs"]} == {("text",)}
        profile.request("DELETE")
