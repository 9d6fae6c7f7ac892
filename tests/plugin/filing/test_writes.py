"""Filing at index time."""

import gzip
import json
import random
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from elasticsearch import Elasticsearch, helpers

from qclust_plugin.filing.models import ROWS_SHARED
from support.double import elasticsearch_double
from support.filing import CAR, CAT, Profile, counter, ok
from support.searching import ndjson
from support.variants import holding

CATS = ["nature", "nature/big cats"]
STRICT = {"dynamic": "strict", "properties": {"text": {"type": "text"}, "z": {"type": "object", "enabled": False}}}
ODD = (
    b'{ "z": {"big": 123456789012345678901234567890, "n": [1.10, 1E2, -0.0], "s": "\\u00e9\\/"},\t"text": "%b" }'
    % CAR.encode()
)


@pytest.fixture(scope="module")
def bound(taught, make_index):
    index = make_index(mappings=STRICT)
    assert "will see this profile's folder names" in taught.post("bind", index=index)["notice"]
    return index


@pytest.fixture(scope="module")
def through_elastic(start_sidecar, elastic, profile_index):
    return start_sidecar("--profile-index", profile_index, upstream=elastic)


def source(engine, index, doc_id):
    return engine.request("GET", f"/{index}/_source/{doc_id}").body


def with_field(raw, profile, folders=b'["garage"]'):
    return raw[:-1] + b',"qclust":{"%b":%b}}' % (profile.name.encode(), folders)


@pytest.mark.parametrize(("method", "route"), [("PUT", "_doc/a%2Fb"), ("POST", "_doc"), ("PUT", "_create/c")])
def test_a_write_gains_its_folder_and_keeps_every_other_byte(taught, bound, engine, method, route):
    doc_id = ok(taught.sidecar.request(method, f"/{bound}/{route}", ODD))["_id"]
    assert source(engine, bound, doc_id.replace("/", "%2F")) == with_field(ODD, taught)


def test_a_plain_aggregation_finds_folders_and_their_ancestors(taught, bound, engine):
    ok(taught.sidecar.request("PUT", f"/{bound}/_doc/cat?refresh", {"text": CAT}))
    search = {"query": {"ids": {"values": ["cat"]}}, "aggs": {"f": {"terms": {"field": f"qclust.{taught.name}"}}}}
    buckets = ok(engine.request("POST", f"/{bound}/_search", search))["aggregations"]["f"]["buckets"]
    assert [bucket["key"] for bucket in buckets] == CATS


def test_a_value_already_there_is_replaced_or_removed(taught, bound, engine):
    for stale in {"qclust": {taught.name: "old"}}, {f"qclust.{taught.name}": ["old"]}, {"qclust": None}:
        ok(taught.sidecar.request("PUT", f"/{bound}/_doc/1", stale | {"text": CAT}))
        assert json.loads(source(engine, bound, 1)) == {"text": CAT, "qclust": {taught.name: CATS}}
        ok(taught.sidecar.request("PUT", f"/{bound}/_doc/1", stale))
        assert b"old" not in source(engine, bound, 1)


@pytest.mark.parametrize("sending", ["plain", "gzip", "chunked"])
def test_bulk_replies_line_up_with_the_engines_own(taught, bound, engine, make_index, sending):
    twin, other = make_index(mappings=STRICT), make_index(mappings=STRICT)

    def body(index):
        start = ndjson(
            {"delete": {"_id": f"{sending}-absent"}},
            {"index": {"_id": f"{sending}-elsewhere", "_index": other}},
            {"text": CAT},
            {"create": {"_id": f"{sending}-refused"}},
            {"text": CAT, "unmapped": 1},
            {"update": {"_id": f"{sending}-update"}},
            {"doc": {"text": CAT}, "doc_as_upsert": True},
        )
        odd = b'{"index":{"_id":"%b-odd","_index":"%b"}}\r\n%b\n' % (sending.encode(), index.encode(), ODD)
        broken = b'\n{"index":{"_id":"broken"}}\n{"text": \n'
        many = (({"index": {"_id": f"{sending}-{n}"}}, {"z": {"pad": "x " * 3000}, "text": CAT}) for n in range(400))
        return start + broken + odd + ndjson(*(line for pair in many for line in pair))

    def outcomes(response):
        return [(verb, r["_id"], r["status"]) for item in ok(response)["items"] for verb, r in item.items()]

    sent, headers = {
        "plain": (body(bound), {}),
        "gzip": (gzip.compress(body(bound)), {"Content-Encoding": "gzip"}),
        "chunked": (iter(body(bound).splitlines(keepends=True)), {}),
    }[sending]
    direct = outcomes(engine.request("POST", f"/{twin}/_bulk", body(twin)))
    ok(engine.request("DELETE", f"/{other}/_doc/{sending}-elsewhere"))
    assert outcomes(taught.sidecar.request("POST", f"/{bound}/_bulk", sent, headers)) == direct
    assert source(engine, bound, f"{sending}-odd") == with_field(ODD, taught)
    assert taught.folders_of(engine, bound, f"{sending}-399") == CATS
    assert b"qclust" not in source(engine, other, f"{sending}-elsewhere") + source(engine, bound, f"{sending}-update")


@pytest.mark.parametrize("compress", [False, True])
def test_the_official_clients_writes_are_filed(taught, bound, engine, through_elastic, compress):
    with Elasticsearch(through_elastic.url, http_compress=compress) as client:
        client.index(index=bound, id=f"one-{compress}", document={"text": CAT})
        assert helpers.bulk(client, [{"_index": bound, "_id": f"many-{compress}", "text": CAT}]) == (1, [])
    assert [taught.folders_of(engine, bound, f"{way}-{compress}") for way in ("one", "many")] == [CATS, CATS]


def test_routing_and_external_versions_are_kept(taught, bound, engine):
    action = {"_index": bound, "_id": "v", "routing": "r", "version": 70, "version_type": "external"}
    ok(taught.sidecar.request("POST", "/_bulk", ndjson({"index": action}, {"text": CAT})))
    found = ok(engine.request("GET", f"/{bound}/_doc/v?routing=r"))
    assert (found["_version"], found["_routing"], found["_source"]["qclust"]) == (70, "r", {taught.name: CATS})


def test_documents_that_cant_be_read_are_written_and_counted(taught, bound, engine):
    failed = 'qclust_bound_writes_total{outcome="failed"}'
    before, deep = (
        counter(taught.sidecar, failed),
        b'{"text":"%b","z":{"a":%b1%b}}' % (CAR.encode(), b"[" * 150, b"]" * 150),
    )
    sources = [b'{"text": "%b" /* a comment */}' % CAR.encode(), deep, ODD]
    body = b"".join(b'{"index":{"_id":"hard%d"}}\n%b\n' % each for each in enumerate(sources))
    assert not ok(taught.sidecar.request("POST", f"/{bound}/_bulk", body))["errors"]
    assert [source(engine, bound, f"hard{n}") for n in range(3)] == [*sources[:2], with_field(ODD, taught)]
    assert counter(taught.sidecar, failed) == before + 2


def test_a_failing_classifier_lets_writes_through_and_is_counted(bound, engine, start_sidecar, profile_index):
    hasty = start_sidecar("--profile-index", profile_index, "--time-budget", "0.000001")
    ok(hasty.request("PUT", f"/{bound}/_doc/late0", ODD))
    assert not ok(hasty.request("POST", f"/{bound}/_bulk", b'{"index":{"_id":"late1"}}\n%b\n' % ODD))["errors"]
    assert source(engine, bound, "late0") == source(engine, bound, "late1") == ODD
    assert counter(hasty, 'qclust_bound_writes_total{outcome="failed"}') == 2


def test_filing_never_takes_a_request_past_the_engines_limit(bound, engine, start_sidecar, profile_index):
    tight = start_sidecar("--profile-index", profile_index, "--max-body-mb", "1")
    for spare in 10, -10:
        action = b'{"index":{"_id":"full"}}\n'
        full = ODD[:-1].ljust((1 << 20) - len(action) - 2 - spare) + b"}"
        assert not ok(tight.request("POST", f"/{bound}/_bulk", action + full + b"\n"))["errors"]
        assert source(engine, bound, "full") == full


def test_what_the_user_filed_wins_until_it_is_unbound(profile, corpus, make_index, engine):
    index = make_index([{"text": CAR}])
    profile.taught(corpus).post("bind", index=index)
    profile.file("sport", index, 0)
    ok(profile.sidecar.request("PUT", f"/{index}/_doc/0", {"text": CAT}))
    assert (profile.folders_of(engine, index, 0), profile.get()["bindings"]) == (["sport"], [index])
    profile.post("unbind", index=index)
    ok(profile.sidecar.request("PUT", f"/{index}/_doc/0", {"text": CAT}))
    assert profile.folders_of(engine, index, 0) is None


def test_two_profiles_share_an_index_under_any_of_its_names(taught, bound, corpus, engine, make_index):
    index, second = make_index(), Profile(taught.sidecar).taught(corpus)
    ok(engine.request("PUT", f"/{index}/_alias/{index}-alias"))
    taught.post("bind", index=index)
    second.post("bind", index=f"{index}-alias")
    for name in index, f"{index}-alias":
        ok(taught.sidecar.request("PUT", f"/{name}/_doc/1", {"text": CAT}))
        assert json.loads(source(engine, index, 1))["qclust"] == {taught.name: CATS, second.name: CATS}


def test_the_field_is_written_only_where_it_is_a_keyword(taught, engine, make_index):
    numeric = {"dynamic": False, "properties": {"qclust": {"properties": {taught.name: {"type": "long"}}}}}
    assert taught.refusal("bind", index=make_index(mappings=numeric))[0] == 400
    assert taught.refusal("bind", index="qclust-test-*")[0] == 400
    index = make_index()
    taught.post("bind", index=index)
    ok(engine.request("DELETE", f"/{index}"))
    ok(engine.request("PUT", f"/{index}", {"mappings": numeric}))
    ok(taught.sidecar.request("PUT", f"/{index}/_doc/1", ODD))
    assert source(engine, index, 1) == ODD
    assert counter(taught.sidecar, 'qclust_bound_writes_total{outcome="unmapped"}') >= 1


def test_an_alias_stays_bound_after_rollover(taught, engine, index_name):
    alias = index_name()
    ok(engine.request("PUT", f"/{alias}-000001", {"aliases": {alias: {"is_write_index": True}}}))
    assert "in its index template" in taught.post("bind", index=alias)["notice"]
    ok(engine.request("POST", f"/{alias}/_rollover", {"mappings": STRICT}))
    assert ok(taught.sidecar.request("PUT", f"/{alias}/_doc/1", ODD))["_index"] == f"{alias}-000002"
    assert source(engine, f"{alias}-000002", 1) == with_field(ODD, taught)


def test_a_data_stream_is_mapped_before_rollover_and_can_be_applied_to(taught, engine, index_name):
    stream, doc = index_name(), {"@timestamp": "2025-01-01", "text": CAT}
    template = {"index_patterns": [stream], "data_stream": {}, "template": {"mappings": STRICT}}
    ok(engine.request("PUT", f"/_index_template/{stream}", template))
    try:
        ok(engine.request("POST", f"/{stream}/_doc", doc))
        assert "template" not in taught.post("bind", index=stream)["notice"]
        newest = ok(engine.request("POST", f"/{stream}/_rollover"))["new_index"]
        assert ok(engine.request("GET", f"/{newest}/_mapping/field/qclust.{taught.name}"))[newest]["mappings"]
        assert not ok(taught.sidecar.request("POST", f"/{stream}/_bulk", ndjson({"create": {}}, doc)))["errors"]
        assert taught.apply(stream) == {"updated": 1, "unchanged": 1, "skipped": 0}
        hits = ok(engine.request("GET", f"/{stream}/_search"))["hits"]["hits"]
        assert [hit["_source"] for hit in hits] == [doc | {"qclust": {taught.name: CATS}}] * 2
    finally:
        engine.request("DELETE", f"/_data_stream/{stream}")
        engine.request("DELETE", f"/_index_template/{stream}")


def filed_in_bulk(profile, sidecar, engine, index, texts, length=0):
    """Each text's folders, after one _bulk that is padded to `length` bytes."""
    ids = [uuid.uuid4().hex for _ in texts]
    pairs = (({"index": {"_id": doc_id}}, {"text": text}) for doc_id, text in zip(ids, texts, strict=True))
    body = ndjson(*(line for pair in pairs for line in pair))
    assert not ok(sidecar.request("POST", f"/{index}/_bulk", body[:-1].ljust(length - 1) + b"\n"))["errors"]
    sources = [doc["_source"] for doc in ok(engine.request("POST", f"/{index}/_mget", {"ids": ids}))["docs"]]
    assert [each["text"] for each in sources] == texts
    return [each.get("qclust", {}).get(profile.name) for each in sources]


def test_a_batch_shared_between_two_processes_keeps_its_order(taught, bound, engine, start_sidecar, profile_index):
    two = start_sidecar("--profile-index", profile_index, "--clusterings", "2")
    for count in ROWS_SHARED - 1, ROWS_SHARED, 2 * ROWS_SHARED + 1:
        texts = random.Random(count).choices([CAR, CAT], k=count)
        assert filed_in_bulk(taught, two, engine, bound, texts) == [CATS if t == CAT else ["garage"] for t in texts]


def test_a_bulk_near_the_limit_is_filed_as_far_as_there_is_room(taught, bound, engine, start_sidecar, profile_index):
    tight = start_sidecar("--profile-index", profile_index, "--max-body-mb", "1")
    growth = len(with_field(ODD, taught)) - len(ODD)
    for room, filed in (3 * growth, 3), (3 * growth - 1, 2), (0, 0):
        found = filed_in_bulk(taught, tight, engine, bound, [CAR] * 5, length=(1 << 20) - room)
        assert found == [["garage"]] * filed + [None] * (5 - filed)
    assert counter(tight, 'qclust_bound_writes_total{outcome="failed"}') == 2 + 3 + 5


def test_an_index_is_filed_as_soon_as_it_exists_under_a_bound_alias(taught, engine, make_index, index_name):
    first, tomorrow = make_index(), index_name()
    ok(engine.request("PUT", f"/{first}/_alias/{first}-all"))
    taught.post("bind", index=f"{first}-all")
    ok(taught.sidecar.request("PUT", f"/{tomorrow}/_doc/1", {"text": CAT}))
    ok(engine.request("PUT", f"/{tomorrow}/_alias/{first}-all"))  # as a template would have done
    ok(taught.sidecar.request("PUT", f"/{tomorrow}/_doc/2", {"text": CAT}))
    assert taught.folders_of(engine, tomorrow, 2) == CATS


@pytest.mark.parametrize("flag", ["--time-budget", "--upstream-timeout"])
def test_a_stalled_profile_index_doesnt_hold_a_write(taught, bound, engine, start_sidecar, profile_index, flag):
    """The profile index answers no search until the test lets it."""
    release = threading.Event()
    stalled = holding(lambda request: request.parts == [profile_index, "_search"], release)
    with elasticsearch_double(engine, variants=[stalled]) as double:
        sidecar = start_sidecar("--profile-index", profile_index, flag, 1, upstream=double)
        with ThreadPoolExecutor(1) as pool:
            write = pool.submit(sidecar.request, "PUT", f"/{bound}/_doc/stalled", ODD)
            done, _ = wait([write], 30)
            release.set()
    assert done and write.result().status < 300
    assert counter(sidecar, 'qclust_bound_writes_total{outcome="failed"}') == 1
