"""Copying a bound index and swapping its alias, as people do to change a mapping."""

import pytest

from support.filing import CAR, CAT, ok
from support.searching import search

STRICT = {"dynamic": "strict", "properties": {"text": {"type": "text"}}}


@pytest.fixture
def alias(taught, engine, index_name):
    """A bound alias of the index ALIAS-1, which holds one filed document and one that isn't."""
    alias = index_name()
    ok(engine.request("PUT", f"/{alias}-1", {"aliases": {alias: {}}}))
    taught.post("bind", index=alias)
    ok(taught.sidecar.request("PUT", f"/{alias}/_doc/filed", {"text": CAR}))
    ok(engine.request("PUT", f"/{alias}/_doc/unfiled?refresh", {"text": CAR}))
    return alias


def move(through, engine, alias, old, new):
    job = {"source": {"index": [alias]}, "dest": {"index": f"{alias}-{new}"}}
    assert ok(through.request("POST", "/_reindex?refresh", job))["created"] >= 2
    swap = [{"remove_index": {"index": f"{alias}-{old}"}}, {"add": {"index": f"{alias}-{new}", "alias": alias}}]
    ok(engine.request("POST", "/_aliases", {"actions": swap}))


def folders(engine, index, field):
    buckets = search(engine, index, aggs={"f": {"terms": {"field": field}}})["aggregations"]["f"]["buckets"]
    return {bucket["key"]: bucket["doc_count"] for bucket in buckets}


def check_filing_works(profile, engine, alias, field):
    assert folders(engine, alias, field) == {"garage": 1}
    ok(profile.sidecar.request("PUT", f"/{alias}/_doc/later?refresh", {"text": CAT}))
    assert profile.post("bind", index=alias)["field"] == field
    assert profile.apply(alias) == {"updated": 1, "unchanged": 2, "skipped": 0}
    assert folders(engine, alias, field) == {"garage": 2, "nature": 1, "nature/big cats": 1}


@pytest.mark.parametrize("mappings", [None, {}, STRICT])
def test_a_reindex_through_the_sidecar_keeps_the_field_a_keyword(taught, engine, alias, mappings):
    if mappings is not None:
        ok(engine.request("PUT", f"/{alias}-2", {"mappings": mappings}))
    move(taught.sidecar, engine, alias, 1, 2)
    check_filing_works(taught, engine, alias, f"qclust.{taught.name}")


def test_after_a_reindex_around_the_sidecar_the_keyword_sub_field_is_used(taught, engine, alias):
    move(engine, engine, alias, 1, 2)
    check_filing_works(taught, engine, alias, f"qclust.{taught.name}.keyword")


def test_a_field_with_no_keyword_is_refused_and_the_repair_that_is_named_works(taught, engine, alias):
    as_text = {"dynamic_templates": [{"strings": {"match_mapping_type": "string", "mapping": {"type": "text"}}}]}
    ok(engine.request("PUT", f"/{alias}-2", {"mappings": as_text}))
    move(engine, engine, alias, 1, 2)
    for action in "bind", "apply":
        status, reason = taught.refusal(action, index=alias)
        assert status == 400 and "_reindex through qclust" in reason
    move(taught.sidecar, engine, alias, 2, 3)
    check_filing_works(taught, engine, alias, f"qclust.{taught.name}")


def test_a_reindex_into_a_new_data_stream(taught, engine, alias):
    stream, mappings = f"{alias}-stream", {"dynamic": "strict", "properties": STRICT["properties"]}
    template = {"index_patterns": [stream], "data_stream": {}, "template": {"mappings": mappings}}
    ok(engine.request("PUT", f"/_index_template/{stream}", template))
    job = {"source": {"index": alias}, "dest": {"index": stream, "op_type": "create"}}
    try:
        dated = job | {"script": {"source": "ctx._source['@timestamp'] = '2025-01-01'"}}
        ok(taught.sidecar.request("POST", "/_reindex?refresh", dated))
        assert folders(engine, stream, f"qclust.{taught.name}") == {"garage": 1}
    finally:
        engine.request("DELETE", f"/_data_stream/{stream}")
        engine.request("DELETE", f"/_index_template/{stream}")


def test_no_index_is_made_for_a_reindex_that_wouldnt_make_it(taught, engine, alias):
    job = {"source": {"index": alias}, "dest": {"index": f"{alias}-unused"}}
    ok(taught.sidecar.request("POST", "/_reindex", job | {"script": {"source": f"ctx._index = '{alias}-2'"}}))
    taught.sidecar.request("POST", "/_reindex?require_alias=true", job)
    assert engine.request("HEAD", f"/{alias}-unused").status == 404
