"""Log templates in the aggregation. With `"scope": "all"`, each filter selects its own lines and no others."""

import json
from collections import Counter

import pytest

from qclust_index.demo.logs import EVENTS, logs
from qclust_index.queries.dsl import ENGINE_CLAUSES, clauses_in
from support.searching import refusal, search, selected, tree

ALL = {"metric": "template", "scope": "all"}
EVERYTHING = {"match_all": {}}
TEXT, KEYWORD = {"type": "text"}, {"type": "keyword"}
BOTH = TEXT | {"fields": {"keyword": KEYWORD | {"ignore_above": 256}}}
FRAMES = [
    "job_{n}_finished exit_code_{n}",
    "job_{n}_failed exit_code_{n}",
    "node{n}.cpu.load_avg=0.{n}",
    "db:write shop.orders op:update keys:{n}",
    "WARNING:root:Restarting",
    "warning",
    "warning from the fan, which runs at {n} rpm",
    "2026-03-12 10:15:02 INFO Disk {n} is slow",
    "2026-03-12 10:15:02 ERROR Disk {n} is slow",
    '"GET /items/{n} HTTP/1.1" 200 {n}',
    '"GET /items/{n} HTTP/1.1" 404 {n}',
    "Job {n} crashed\njava.io.IOException: closed\n\tat a.B.c(B.java:{n})",
    "Job {n} crashed\njava.lang.NullPointerException\n\tat a.B.c(B.java:{n})",
    '{{"level": 30, "msg": "slow query", "ms": {n}}}',
    '{{"level": 40, "msg": "slow query", "ms": {n}}}',
    'Odd text .* [a-z]+ (x|y) \\d "q" <1-9> @ & ~ # ? {{2}} OR * at {n}',
]


def index_of(make_index, lines, mapping=TEXT, **settings):
    return make_index([{"message": line} for line in lines], {"properties": {"message": mapping}}, settings)


def counts(engine, index, result):
    """Each bucket's count, once it is checked against its filter."""
    for bucket in result["buckets"]:
        assert len(selected(engine, index, bucket, EVERYTHING)) == min(bucket["doc_count"], 10_000)
    return {bucket["label"]: bucket["doc_count"] for bucket in result["buckets"]}


@pytest.fixture(scope="module")
def shop(make_index):
    return make_index(logs(), settings={"number_of_shards": 2})


def test_a_sample_has_templates_with_their_slots(sidecar, shop):
    result = tree(sidecar, shop, {"metric": "template"}, query={"match": {"message": "vacuumed"}})
    (bucket,) = result["buckets"]
    assert result["fields"] == ["message", "level"]
    assert (bucket["label"], bucket["terms"]) == ('Vacuumed table "<*>": <*> rows removed', ["INFO"])
    assert bucket["slots"][0].keys() == {"carts", "orders", "prices", "stock"}
    assert sum(bucket["slots"][0].values()) == bucket["doc_count"] == 200


def test_every_event_is_counted_down_to_one_line(sidecar, engine, shop):
    result = tree(sidecar, shop, ALL)
    assert sorted(counts(engine, shop, result).values()) == sorted(count for count, *_ in EVENTS)
    assert result["buckets"][-1]["label"] == "No space left on device <*>"
    assert result["other"]["doc_count"] == len(selected(engine, shop, result["other"], EVERYTHING)) == 0


@pytest.mark.parametrize("mapping", [TEXT, KEYWORD, BOTH, {"type": "match_only_text"}], ids=str)
def test_each_filter_selects_its_own_lines(sidecar, engine, make_index, mapping):
    lines = [frame.format(n=n) for n in range(170, 420, 2) for frame in FRAMES]
    index = index_of(make_index, lines, mapping, number_of_shards=2)
    result = tree(sidecar, index, ALL)
    found = [selected(engine, index, bucket, EVERYTHING) for bucket in result["buckets"]]
    kinds = sorted(list(Counter(int(hit["_id"]) % len(FRAMES) for hit in hits).items()) for hits in found)
    assert kinds == [[(kind, 125)] for kind in range(len(FRAMES))]


@pytest.mark.parametrize("analyzer", ["english", "whitespace"])
def test_other_analyzers(sidecar, engine, make_index, analyzer):
    frames = ["Peer 10.0.0.{} is in 3 quorums, size=5", "[INFO] DataNode.receive: block blk_{} was read"]
    index = index_of(
        make_index, [frame.format(n) for frame in frames for n in range(30)], TEXT | {"analyzer": analyzer}
    )
    assert list(counts(engine, index, tree(sidecar, index, ALL)).values()) == [30, 30]


def test_levels_statuses_and_errors_in_fields(sidecar, engine, make_index):
    events = [{"status": 200}, {"status": 500}, {"log": {"level": "warn"}}, {"error": {"message": "disk is full"}}, {}]
    index = make_index([{"message": f"Request {n} ended", "pod": "web", **events[n % 5]} for n in range(300)])
    assert list(counts(engine, index, tree(sidecar, index, ALL)).values()) == [60] * 5


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("Nightly export of batch {} was sent", "Nightly export of batch 1 failed before it was sent"),
        ("Heartbeat {}", "Heartbeat 1 came from a stranger"),
    ],
)
def test_a_rare_event_does_not_hide_under_a_common_one(sidecar, engine, make_index, common, rare):
    lines = [f"Request {n} was served from the cache" for n in range(8_000)] + [common.format(n) for n in range(4_000)]
    index = index_of(make_index, [*lines, rare])
    assert list(counts(engine, index, tree(sidecar, index, ALL)).values()) == [8_000, 4_000, 1]


@pytest.mark.parametrize("mapping", [TEXT, KEYWORD], ids=str)
def test_past_the_clause_limit_other_has_a_count_and_says_why_it_has_no_filter(sidecar, make_index, mapping):
    lines = [f"Worker {n} of pool {n} exited with code {n % 600}" for n in range(12_600)]
    index = index_of(make_index, [*lines, "", ""], mapping)
    result = tree(sidecar, index, ALL)
    assert clauses_in(result["buckets"]) > ENGINE_CLAUSES
    assert [bucket["doc_count"] for bucket in result["buckets"]] == [21] * 600
    assert result["other"].keys() == {"doc_count", "notice"}
    assert result["other"]["doc_count"] == 2
    assert "limit on clauses" in result["other"]["notice"]


def test_the_terms_spelling_lists_the_rarest_and_a_click_selects_one(start_sidecar, shop, tmp_path):
    (tmp_path / "indices.json").write_text(json.dumps({shop: {"defaults": ALL}}))
    sidecar = start_sidecar("--index-config", tmp_path / "indices.json")
    aggs = {"rare": {"terms": {"field": "_qclust", "size": 3, "order": {"_count": "asc"}}}}
    rare = search(sidecar, shop, aggs=aggs)["aggregations"]["rare"]
    assert ([bucket["doc_count"] for bucket in rare["buckets"]], rare["sum_other_doc_count"]) == ([1, 2, 3], 11_994)
    hits = search(sidecar, shop, query={"term": {"_qclust": rare["buckets"][2]["key"]}})["hits"]["hits"]
    assert [hit["_source"]["message"].endswith("code 137") for hit in hits] == [True] * 3


def test_draws_yield_to_the_result_window(sidecar, make_index):
    lines = [f"Request {n} was served from the cache" for n in range(400)]
    index = index_of(make_index, [*lines, "Disk is full"], max_result_window=50)
    result = tree(sidecar, index, ALL | {"sample_size": 40})
    assert [bucket["doc_count"] for bucket in result["buckets"]] == [400, 1]


def test_no_line_is_counted_twice_where_the_engine_cannot_tell_templates_apart(sidecar, engine, make_index):
    errors = [f"ERROR Worker exited with code {code}" for code in range(60)]
    index = index_of(make_index, [*errors, "ERROR 12345", "Disk is full", "Disk is FULL"])
    result = tree(sidecar, index, ALL)
    assert (sum(counts(engine, index, result).values()), result["other"]["doc_count"]) == (62, 1)


def test_a_message_that_is_not_indexed_is_refused(sidecar, make_index):
    index = index_of(make_index, ["Disk is full"], TEXT | {"index": False})
    assert "[message] is not indexed" in refusal(sidecar, f"/{index}/_search", {"aggs": {"events": {"qclust": ALL}}})
