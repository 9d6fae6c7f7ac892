"""A write that would have succeeded unbound succeeds, once and in its order, wherever it lands."""

import gzip
import json

import pytest

from support.filing import CAR, CAT, counter, ok
from support.searching import ndjson, search
from support.variants import before, failure_store

STRICT = {"dynamic": "strict", "properties": {"text": {"type": "text"}, "n": {"type": "long"}}}
OUTCOMES = ("classified", "rejected", "failed", "unmapped", "update")

# Several actions on one document, external versions, and writes that fail for reasons of their own.
ACTIONS = ndjson(
    *({"index": {"_id": "updated"}}, {"text": CAR}, {"update": {"_id": "updated"}}, {"doc": {"n": 1}}),
    *({"index": {"_id": "deleted"}}, {"text": CAR}, {"delete": {"_id": "deleted"}}),
    *({"create": {"_id": "twice"}}, {"text": CAR}, {"create": {"_id": "twice"}}, {"n": 2}),
    *({"index": {"_id": "replaced"}}, {"text": CAR}, {"index": {"_id": "replaced"}}, {"n": 3}),
    *({"index": {"_id": "external", "version": 7, "version_type": "external"}}, {"text": CAT}),
    *({"index": {"_id": "external", "version": 5, "version_type": "external"}}, {"text": CAR}),
    *({"index": {"_id": "faulty"}}, {"text": CAT, "n": "no number"}),
    *({"index": {"_id": "plain"}}, {"text": CAT}),
)


def counts(sidecar):
    return {name: counter(sidecar, f'qclust_bound_writes_total{{outcome="{name}"}}') for name in OUTCOMES}


def counted_since(sidecar, earlier):
    return {name: count - earlier[name] for name, count in counts(sidecar).items() if count > earlier[name]}


def contents(engine, index):
    hits = search(engine, index, size=100, version=True)["hits"]["hits"]
    return {hit["_id"]: (hit["_version"], hit["_source"]) for hit in hits}


def comparable(response, index):
    """A reply without what depends on the index's name, on time, or on the order of writes to different documents."""

    def steady(part):
        return {
            key: value for key, value in part.items() if key not in ("took", "ingest_took", "_seq_no", "index_uuid")
        }

    body = gzip.decompress(response.body) if response.headers["Content-Encoding"] else response.body
    return response.status, json.loads(body.replace(index.encode(), b""), object_hook=steady)


@pytest.fixture
def rerouted(taught, engine, make_index):
    """A bound index whose pipeline sends every document on to a strict one, and that strict index."""
    strict = make_index(mappings=STRICT)
    reroute = {"processors": [{"set": {"field": "_index", "value": strict}}]}
    ok(engine.request("PUT", f"/_ingest/pipeline/{strict}", reroute))
    index = make_index(settings={"default_pipeline": strict})
    taught.post("bind", index=index)
    yield index, strict
    engine.request("DELETE", f"/{index}")
    engine.request("DELETE", f"/_ingest/pipeline/{strict}")


@pytest.mark.parametrize(
    ("params", "headers"),
    [
        ("", {}),
        ("&pretty", {"Accept-Encoding": "gzip, br"}),
        ("&filter_path=errors,items.*.error.type", {}),
        ("&filter_path=-items.*._shards", {"Content-Encoding": "gzip", "Accept-Encoding": "gzip"}),
    ],
)
def test_an_alias_that_moves_to_a_strict_index_during_a_bulk(
    taught, engine, double, doubled, make_index, params, headers
):
    old, strict, twin = make_index(), make_index(mappings=STRICT), make_index(mappings=STRICT)
    alias = f"{old}-alias"
    ok(engine.request("PUT", f"/{old}/_alias/{alias}"))
    taught.post("bind", index=alias)
    move = {"actions": [{"remove": {"index": old, "alias": alias}}, {"add": {"index": strict, "alias": alias}}]}
    double.variants.append(before("_bulk", alias, lambda: ok(engine.request("POST", "/_aliases", move))))

    body, earlier = gzip.compress(ACTIONS) if "Content-Encoding" in headers else ACTIONS, counts(doubled)
    direct = engine.request("POST", f"/{twin}/_bulk?refresh{params}", body, headers)
    through = doubled.request("POST", f"/{alias}/_bulk?refresh{params}", body, headers)
    assert contents(engine, strict) == contents(engine, twin)
    assert len(contents(engine, twin)) == 5
    assert comparable(through, strict) == comparable(direct, twin)
    assert counted_since(doubled, earlier) == {"rejected": 6, "update": 1, "classified": 1}


def test_actions_on_one_document_keep_their_order_and_their_folders(taught, engine, make_index):
    index, twin = make_index(mappings=STRICT), make_index(mappings=STRICT)
    taught.post("bind", index=index)
    earlier = counts(taught.sidecar)
    direct = engine.request("POST", f"/{twin}/_bulk?refresh", ACTIONS)
    assert comparable(taught.sidecar.request("POST", f"/{index}/_bulk?refresh", ACTIONS), index) == comparable(
        direct, twin
    )
    found = contents(engine, index)
    filed = {key: source.pop("qclust")[taught.name][0] for key, (_, source) in found.items() if "qclust" in source}
    assert found == contents(engine, twin)
    assert filed == {"updated": "garage", "twice": "garage", "external": "nature", "plain": "nature"}
    assert counted_since(taught.sidecar, earlier) == {"classified": 7, "update": 1}


def test_a_pipeline_that_reroutes_to_a_strict_index(taught, engine, rerouted):
    (index, strict), sidecar = rerouted, taught.sidecar
    earlier = counts(sidecar)
    assert not ok(sidecar.request("POST", f"/{index}/_bulk", ndjson({"index": {}}, {"text": CAR}) * 3))["errors"]
    versioned = "version=9&version_type=external&filter_path=_version"
    assert ok(sidecar.request("PUT", f"/{index}/_doc/1?{versioned}", {"text": CAR})) == {"_version": 9}
    ok(sidecar.request("POST", f"/{index}/_doc?refresh", {"text": CAR}))
    assert sidecar.request("PUT", f"/{index}/_create/1", {"text": CAR}).status == 409
    assert "[unknown]" in sidecar.request("PUT", f"/{index}/_doc/2", {"text": CAR, "unknown": 1}).body.decode()
    assert [source for _, source in contents(engine, strict).values()] == [{"text": CAR}] * 5
    assert counted_since(sidecar, earlier) == {"rejected": 5}


def test_a_rejected_write_never_replaces_a_later_one_that_a_pipeline_gave_the_same_id(taught, engine, rerouted):
    index, strict = rerouted
    processors = [{"set": {"field": field, "value": value}} for field, value in (("_index", strict), ("_id", "same"))]
    ok(engine.request("PUT", f"/_ingest/pipeline/{strict}", {"processors": processors}))
    ok(
        taught.sidecar.request(
            "POST", f"/{index}/_bulk?refresh", ndjson({"index": {}}, {"text": CAR}, {"index": {}}, {"n": 1})
        )
    )
    assert contents(engine, strict) == {"same": (1, {"n": 1})}


def test_a_document_is_not_left_in_a_failure_store_for_its_folders(taught, engine, double, doubled, rerouted):
    index, strict = rerouted
    double.variants.append(failure_store)
    assert b"failure_store" not in doubled.request("PUT", f"/{index}/_doc/1", {"text": CAR}).body
    body = ndjson({"index": {"_id": "2"}}, {"text": CAR})
    assert b"failure_store" not in doubled.request("POST", f"/{index}/_bulk?refresh", body).body
    assert contents(engine, strict) == dict.fromkeys("12", (1, {"text": CAR}))


def test_a_rollover_onto_a_strict_legacy_template(taught, engine, double, doubled, index_name):
    alias = index_name()
    ok(engine.request("PUT", f"/_template/{alias}", {"index_patterns": [f"{alias}-*"], "mappings": STRICT}))
    try:
        ok(engine.request("PUT", f"/{alias}-000001", {"aliases": {alias: {"is_write_index": True}}}))
        taught.post("bind", index=alias)
        double.variants.append(before("_bulk", alias, lambda: ok(engine.request("POST", f"/{alias}/_rollover"))))
        for doc_id in "during", "after":
            body = ndjson({"create": {"_id": doc_id}}, {"text": CAR})
            assert not ok(doubled.request("POST", f"/{alias}/_bulk", body))["errors"]
    finally:
        engine.request("DELETE", f"/_template/{alias}")
    assert [taught.folders_of(engine, f"{alias}-000002", each) for each in ("during", "after")] == [None, ["garage"]]


def test_updates_and_upserts_are_counted(taught, make_index):
    index, upsert = make_index(), {"doc": {"text": CAR}, "doc_as_upsert": True}
    taught.post("bind", index=index)
    earlier = counts(taught.sidecar)
    ok(taught.sidecar.request("POST", f"/{index}/_bulk", ndjson({"update": {"_id": "1"}}, upsert)))
    assert [ok(taught.sidecar.request("POST", f"/{index}/_update/2", upsert))["result"] for _ in "12"] == [
        "created",
        "noop",
    ]
    assert counted_since(taught.sidecar, earlier) == {"update": 2}


def test_a_bulk_over_many_indices_is_filed_whole(taught, engine, double, doubled, make_index):
    index = make_index()
    aliases = [f"{index}-tenant-{n}" for n in range(150)]
    ok(engine.request("POST", "/_aliases", {"actions": [{"add": {"index": index, "aliases": aliases}}]}))
    taught.post("bind", index=index)
    body = b"".join(ndjson({"index": {"_index": alias}}, {"text": CAR}) for alias in aliases)
    earlier = counts(doubled)
    double.seen.clear()
    assert not ok(doubled.request("POST", "/_bulk?refresh", body))["errors"]
    assert search(engine, index, query={"term": {f"qclust.{taught.name}": "garage"}})["hits"]["total"]["value"] == 150
    assert counted_since(doubled, earlier) == {"classified": 150}
    assert len(double.seen) < 15
