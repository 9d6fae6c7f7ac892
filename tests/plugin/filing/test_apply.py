"""Filing what an index already holds."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from support.filing import CAR, CAT, Profile, ok
from support.searching import search
from support.variants import before, field_types, index_setting, stand_in


def test_sources_versions_and_routing_stay_and_pipelines_dont_run(taught, engine, make_index):
    index = make_index(mappings={"properties": {"n": {"type": "double"}}}, settings={"number_of_shards": 3})
    raw = b'{"n": [1.10, 123456789012345678901234567890],\n "text": "%b"}' % CAR.encode()
    ok(engine.request("PUT", f"/{index}/_doc/1?routing=r&version=70&version_type=external", raw))
    ok(engine.request("PUT", f"/_ingest/pipeline/{index}", {"processors": [{"set": {"field": "ran", "value": 1}}]}))
    ok(engine.request("PUT", f"/{index}/_settings", {"default_pipeline": index}))
    try:
        assert "Bind it first" in taught.refusal("apply", index=index)[1]
        taught.post("bind", index=index)
        assert taught.apply(index) == {"updated": 1, "unchanged": 0, "skipped": 0}
        expected = raw.replace(b"\n", b" ")[:-1] + b',"qclust":{"%b":["garage"]}}' % taught.name.encode()
        assert engine.request("GET", f"/{index}/_source/1?routing=r").body == expected
        assert taught.apply(index) == {"updated": 0, "unchanged": 1, "skipped": 0}
        found = ok(engine.request("GET", f"/{index}/_doc/1?routing=r"))
        assert (found["_version"], found["_routing"], found["_seq_no"]) == (70, "r", 1)
        ok(engine.request("PUT", f"/{index}/_doc/1?routing=r&version=71&version_type=external", raw))
    finally:
        engine.request("DELETE", f"/_ingest/pipeline/{index}")


def test_edits_and_deletes_during_a_scan_win_and_a_rerun_finishes(taught, engine, make_index):
    index = make_index([{"text": CAR}] * 8)
    taught.post("bind", index=index)
    cursor = taught.post("apply", index=index, size=4)["cursor"]
    ok(engine.request("PUT", f"/{index}/_doc/4", {"text": CAT}))
    ok(engine.request("PUT", f"/{index}/_doc/5?version=2&version_type=external_gte", {"text": CAT}))
    ok(engine.request("PUT", f"/{index}/_settings", {"gc_deletes": "0s"}))  # as if the scan took long
    ok(engine.request("DELETE", f"/{index}/_doc/6?refresh"))
    batch = taught.post("apply", index=index, cursor=cursor)  # and then it is interrupted
    assert (batch["updated"], batch["skipped"]) == (1, 3)
    assert [ok(engine.request("GET", f"/{index}/_source/{n}")) for n in (4, 5)] == [{"text": CAT}] * 2
    ok(engine.request("PUT", f"/{index}/_settings", {"gc_deletes": None}))
    assert taught.apply(index, size=3) == {"updated": 2, "unchanged": 5, "skipped": 0}
    assert engine.request("GET", f"/{index}/_doc/6").status == 404


def test_edits_and_deletes_just_before_the_write_win(taught, engine, double, doubled, make_index):
    def race():
        ok(engine.request("PUT", f"/{index}/_doc/0", {"text": CAT}))
        ok(engine.request("DELETE", f"/{index}/_doc/1"))

    index = make_index([{"text": CAR}] * 3)
    taught.post("bind", index=index)
    double.variants.append(before("_bulk", index, race))
    assert Profile(doubled, taught.name).apply(index) == {"updated": 1, "unchanged": 0, "skipped": 2}
    found = [engine.request("GET", f"/{index}/_doc/{n}").json().get("_source") for n in range(3)]
    assert found == [{"text": CAT}, None, {"text": CAR, "qclust": {taught.name: ["garage"]}}]


def test_two_runs_on_one_index_both_take_effect(taught, corpus, engine, double, doubled, make_index):
    """The second starts, on another sidecar, when the first has had its last look and is about to write."""
    index, other = make_index([{"text": CAR}] * 5), Profile(taught.sidecar).taught(corpus)
    for profile in taught, other:
        profile.post("bind", index=index)
    with ThreadPoolExecutor(1) as pool:
        second = []

        def start_second():
            second.append(pool.submit(other.apply, index))
            wait(second, 3)  # it ends by then only if it doesn't wait for the first

        double.variants.append(before("_bulk", index, start_second))
        first = Profile(doubled, taught.name).apply(index)
    assert first == second[0].result() == {"updated": 5, "unchanged": 0, "skipped": 0}
    for hit in search(engine, index, version=True)["hits"]["hits"]:
        assert (hit["_source"]["qclust"], hit["_version"]) == ({taught.name: ["garage"], other.name: ["garage"]}, 1)


def test_a_document_that_was_rewritten_with_the_same_text_is_still_filed(taught, engine, make_index):
    """As another run's writes are in a data stream, where they raise the version."""
    index = make_index([{"text": CAR}] * 2)
    taught.post("bind", index=index)
    cursor = taught.post("apply", index=index, size=1)["cursor"]
    ok(engine.request("PUT", f"/{index}/_doc/1", {"text": CAR, "qclust": {"other": ["kept"]}}))
    assert taught.post("apply", index=index, cursor=cursor)["updated"] == 1
    found = ok(engine.request("GET", f"/{index}/_doc/1"))
    assert (found["_version"], found["_source"]["qclust"]) == (2, {"other": ["kept"], taught.name: ["garage"]})


def test_a_run_stops_when_it_sees_a_writer_reuse_a_version(taught, engine, make_index):
    index = make_index([{"text": CAR}] * 4)
    taught.post("bind", index=index)
    cursor = taught.post("apply", index=index, size=2)["cursor"]
    ok(engine.request("PUT", f"/{index}/_doc/2?version=1&version_type=external_gte", {"text": CAT}))
    status, reason = taught.refusal("apply", index=index, cursor=cursor)
    assert status == 409 and "external_gte" in reason
    assert [taught.folders_of(engine, index, n) for n in (2, 3)] == [None, None]
    assert taught.apply(index)["updated"] == 2


def test_a_source_that_is_not_strict_json_is_left_as_it_is(taught, engine, make_index):
    index = make_index([{"text": CAR}])
    odd = [b'{"text": "%b \\ud83d"}' % CAR.encode(), b'{"text": "%b" /* a comment */}' % CAR.encode()]
    for n, source in enumerate(odd):
        ok(engine.request("PUT", f"/{index}/_doc/odd{n}", source))
    taught.post("bind", index=index)
    assert taught.apply(index) == {"updated": 1, "unchanged": 0, "skipped": 2}
    assert [engine.request("GET", f"/{index}/_source/odd{n}").body for n in range(2)] == odd


@pytest.mark.parametrize(
    ("mappings", "settings", "cause"),
    [
        ({"_source": {"excludes": ["secret"]}}, {}, "only part of [_source]"),
        ({"_source": {"enabled": False}}, {}, "only part of [_source]"),
        ({}, {"derived_source.enabled": True}, "not what was written"),
        ({}, {"final_pipeline": "stamp"}, "final_pipeline"),
        ({}, {"gc_deletes": "500ms"}, "could come back"),
    ],
)
def test_an_index_that_would_be_damaged_is_refused(taught, engine, index_name, mappings, settings, cause):
    index = index_name()
    if engine.request("PUT", f"/{index}", {"mappings": mappings, "settings": settings}).status != 200:
        assert "derived_source.enabled" in settings  # which only OpenSearch 3 has
        return
    taught.post("bind", index=index)
    status, reason = taught.refusal("apply", index=index)
    assert status == 400 and cause in reason


@pytest.mark.parametrize(
    ("kind", "setting", "cause"),
    [
        ("dense_vector", "index.mapping.exclude_source_vectors", "not what was written"),
        ("rank_vectors", "index.mapping.exclude_source_vectors", "not what was written"),
        ("semantic_text", "index.hidden", "inference"),
        ("keyword", "index.disable_sequence_numbers", "whether a document has changed"),
    ],
)
def test_elasticsearchs_own_hazards_are_refused(taught, double, doubled, make_index, kind, setting, cause):
    index = make_index(mappings={"properties": {"a": {"properties": {"b": stand_in(kind, "keyword")}}}})
    taught.post("bind", index=index)
    double.variants += [field_types, index_setting(setting, "true")]
    status, reason = Profile(doubled, taught.name).refusal("apply", index=index)
    assert status == 400 and cause in reason
