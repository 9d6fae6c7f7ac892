"""What an operator allows for each index, and what each user may see."""

import json

import pytest

from qclust import InputError
from qclust_plugin.index_config import IndexConfig, IndexRules
from qclust_plugin.search.options import load_config
from support.double import User, elasticsearch_double, login
from support.searching import (
    FACET,
    JAGUAR,
    MAPPINGS,
    TOPICS,
    TREE,
    every_bucket,
    jaguars,
    ndjson,
    refusal,
    search,
    tree,
    words_of,
)


@pytest.fixture(scope="module")
def configured(start_sidecar, engine, make_index, index_name, tmp_path_factory):
    """A sidecar with rules for one index, that index, and an alias of it that the rules don't name."""
    index = make_index([doc | {"note": "Secret margin for this product"} for doc in jaguars()], MAPPINGS)
    alias = index_name()
    engine.request("PUT", f"/{index}/_alias/{alias}")
    path = tmp_path_factory.mktemp("config") / "indices.json"
    rules = {"defaults": {"sample_size": 30, "max_depth": 1}, "allowed_fields": ["tit*", "text"]}
    path.write_text(json.dumps({f"{index}*": rules}))
    return start_sidecar("--index-config", path), index, alias


def test_rules_hold_by_any_name_for_the_index(configured, jungle):
    sidecar, index, alias = configured
    for name in (index, alias, f"{index[:-2]}*"):
        result = tree(sidecar, name, query=JAGUAR)
        assert (result["sampled"], sorted(result["fields"])) == (30, ["text", "title"])
        assert tree(sidecar, name, {"sample_size": 50}, _source=["note", "title"])["fields"] == ["title"]
        assert tree(sidecar, name, {"sample_size": 50, "metric": "qgram_plain"})["sampled"] == 50
        keys = [each["key"] for each in search(sidecar, name, aggs=FACET)["aggregations"]["topics"]["buckets"]]
        assert keys and not any(word in key.lower() for key in keys for word in ("secret", "margin"))
        for options in ({"fields": ["note"]}, {"fields": ["highlight.note"]}, {"label_field": "note"}):
            assert "[note] may not" in refusal(sidecar, f"/{name}/_search", {"aggs": {"t": {"qclust": options}}})
    assert tree(sidecar, jungle)["sampled"] == 60


def test_rules_follow_data_streams_and_remote_clusters():
    rules = IndexRules(allowed_fields=["message"])
    config = IndexConfig({"logs": rules})
    for name in (".ds-logs-2026.01.31-000004", ".ds-logs-000001", "europe:logs"):
        assert config.matching([name]) == [rules]
    assert config.matching(["logs-old"]) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"docs": {"defaults": {"sample": 5}}}', "sample_size"),
        ('{"docs": {"fields": ["a"]}}', "allowed_fields"),
        ("docs: {}", "JSON"),
    ],
)
def test_a_bad_config_names_its_fault(tmp_path, text, expected):
    (tmp_path / "indices.json").write_text(text)
    with pytest.raises(InputError, match=expected):
        load_config(str(tmp_path / "indices.json"))


def test_nothing_crosses_between_users(start_sidecar, engine, make_index):
    index = make_index(jaguars(90), MAPPINGS)
    sees = {"ann": ["car", "cat"], "bob": ["team"]}
    users = {name: User(query={"terms": {"topic": topics}}, write=False) for name, topics in sees.items()}
    subs = {"aggs": {"by": {"terms": {"field": "topic"}}}}
    body = {"query": JAGUAR, "aggs": {"topics": TREE["topics"] | subs, "facet": FACET["topics"]}}
    with elasticsearch_double(engine, users) as double:
        sidecar = start_sidecar(upstream=double)
        keys = {}
        for name in ["ann", "bob"] * 2:  # the second time with everything warm
            double.seen.clear()
            results = search(sidecar, index, headers=login(name), **body)["aggregations"]
            several = sidecar.request("POST", f"/{index}/_msearch", ndjson({}, body), login(name)).json()
            assert several["responses"][0]["aggregations"] == results
            assert {user for user, _, _ in double.seen} == {name}

            result, facet = results["topics"], results["facet"]
            visible = 30 * len(sees[name])
            assert result["total"] == result["sampled"] == visible
            assert facet["sum_other_doc_count"] + sum(bucket["doc_count"] for bucket in facet["buckets"]) == visible
            hidden = {word for topic in TOPICS.keys() - sees[name] for word in TOPICS[topic].split()}
            assert hidden.isdisjoint(words_of(result).split())
            for bucket in [*every_bucket(result), result["other"]]:
                assert {list(TOPICS)[int(row) % 3] for row in bucket["filter"]["ids"]["values"]} <= set(sees[name])
                assert {each["key"] for each in bucket["by"]["buckets"]} <= set(sees[name])
            keys[name] = [bucket["key"] for bucket in result["buckets"]]

        clicked = search(sidecar, index, headers=login("bob"), query={"terms": {"_qclust": keys["ann"]}})
        assert keys["ann"]
        assert clicked["hits"]["hits"] == []
        for asked in (body, {"query": {"term": {"_qclust": keys["ann"][0]}}}):
            stranger = sidecar.request("POST", f"/{index}/_search", asked)
            assert (stranger.status, len(stranger.headers.get_all("WWW-Authenticate"))) == (401, 2)
