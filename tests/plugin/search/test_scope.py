"""`"scope": "all"`: clusters found on a sample, and counted over every match."""

import json
import random
import re
from collections import Counter

import pytest

from support.double import User, elasticsearch_double, login
from support.searching import FACET, JAGUAR, MAPPINGS, TOPICS, jaguars, refusal, search, selected, topics_of, tree

ALL = {"scope": "all", "sample_size": 90}
LOGS = ALL | {"metric": "qgram", "mask_digits": True}
# Made-up words have no English meaning, and make no names. With a threshold, the clusters are shown all the same.
WIDE = {"scope": "all", "sample_size": 600, "language": "de", "threshold": 0.85}
EVERYTHING = {"match_all": {}}
SHARDS = {"number_of_shards": 3}
EVENTS = [
    "Connection to 10.0.{n}.7 was refused by the peer",
    "Disk /dev/sd{n} is full? Free C:\\temp * now",
    "DataNode.receive: block blk_{n} of size={n}",
    "warning",
    "warning from the cooling fan, which runs at {n} rpm",
]


@pytest.fixture(scope="module")
def many(make_index):
    return make_index(jaguars(600), MAPPINGS, SHARDS)


@pytest.fixture(scope="module")
def mixed(make_index):
    """Twenty topics with wide vocabularies, and documents that stray into a second one."""
    draw = random.Random(0)
    words = [["".join(draw.choices("bcdfgklmnprtvaiou", k=7)) for _ in range(90)] for _ in range(20)]
    texts = [draw.sample(words[n % 20], 12) + draw.sample(draw.choice(words), draw.randint(0, 9)) for n in range(1500)]
    return make_index([{"text": " ".join(text), "n": n} for n, text in enumerate(texts)], settings=SHARDS)


def members(engine, index, result, query=EVERYTHING):
    """Each bucket's ids, once its count is checked against the engine, and `other` against the matches in none."""
    *buckets, other = found = [
        {hit["_id"] for hit in selected(engine, index, each, query)} for each in [*result["buckets"], result["other"]]
    ]
    assert [len(ids) for ids in found] == [each["doc_count"] for each in [*result["buckets"], result["other"]]]
    clustered = set().union(*buckets)
    assert other.isdisjoint(clustered)
    assert len(other) + len(clustered) == result["total"]
    return buckets


def kinds(buckets, count):
    """How many documents of each kind every bucket has, where the ids take turns among `count` kinds."""
    return sorted(sorted(Counter(int(row) % count for row in ids).items()) for ids in buckets)


def clauses(query):
    return len(re.findall(r'"(?:match_phrase|term)"', json.dumps(query)))


def test_every_match_is_counted_and_aggregated(sidecar, engine, many):
    aggs = {"topics": {"qclust": ALL, "aggs": {"sum": {"sum": {"field": "n"}}}}}
    result = search(sidecar, many, query=JAGUAR, aggs=aggs)["aggregations"]["topics"]
    assert (result["sampled"], result["total"]) == (90, 600)
    assert topics_of(engine, many, result) == sorted(TOPICS)
    assert result["other"]["doc_count"] < 30
    assert result.keys() == {"sampled", "total", "fields", "buckets", "other"}
    counts = [bucket["doc_count"] for bucket in result["buckets"]]
    assert counts == sorted(counts, reverse=True)
    for bucket, ids in zip(result["buckets"], members(engine, many, result, JAGUAR), strict=True):
        assert bucket["sum"]["value"] == sum(map(int, ids))
        assert bucket["buckets"] == []
        assert len(ids & {example["_id"] for example in bucket["examples"]}) == 3
    assert search(sidecar, many, query=JAGUAR, aggs=aggs, sort="n", size=3)["aggregations"]["topics"] == result


def test_the_sample_stands_for_all_matches_not_the_best(sidecar, engine, many):
    query = {"bool": {"must": JAGUAR, "should": {"term": {"topic": {"value": "car", "boost": 50}}}}}
    assert topics_of(engine, many, tree(sidecar, many, {"sample_size": 90}, query=query)) == ["car"]
    for extra in ({}, {"collapse": {"field": "topic"}}):
        assert topics_of(engine, many, tree(sidecar, many, ALL, query=query, **extra)) == sorted(TOPICS)


def test_a_filter_goes_on_matching_new_documents(sidecar, engine, many, make_index):
    later = make_index(jaguars(30, seed=1), MAPPINGS)
    assert topics_of(engine, later, tree(sidecar, many, ALL)) == sorted(TOPICS)


@pytest.mark.parametrize(
    ("mapping", "wrap", "fields"),
    [
        ({"type": "text", "analyzer": "english"}, str, []),
        ({"type": "text", "analyzer": "whitespace"}, str.title, []),
        ({"type": "text", "index_options": "docs"}, str, ["highlight.body"]),
        ({"type": "keyword", "fields": {"words": {"type": "text"}}}, str, ["body"]),
        ({"type": "keyword"}, str.split, ["body"]),
        ({"type": "nested"}, lambda text: [{"line": text[:30]}, {"line": text[30:]}], []),
        ({"type": "nested"}, lambda text: [{"line": text}], ["body.line"]),
        ({"type": "nested", "properties": {"in": {"type": "nested"}}}, lambda text: {"in": {"line": text}}, ["body"]),
    ],
)
def test_filters_follow_the_mapping(sidecar, engine, make_index, mapping, wrap, fields):
    index = make_index([{"body": wrap(doc["text"])} for doc in jaguars(300)], {"properties": {"body": mapping}}, SHARDS)
    result = tree(sidecar, index, ALL | {"fields": fields})
    assert result["other"]["doc_count"] < 30
    assert all(len(found) == 1 for found in kinds(members(engine, index, result), 3))


@pytest.mark.parametrize(
    ("analyzer", "topics", "space"),
    [
        ("turkish", ["İzmir İstanbul ılık şehir limanı körfezi", "Işık IŞIN güneş yıldızlar gökyüzü uzay"], " "),
        ("standard", ["खेल क्रिकेट मैदान खिलाड़ी गेंद जीत", "खाना रोटी चावल सब्ज़ी मसाला रसोई"], " "),
        ("standard", ["足球 比赛 球队 冠军 教练 联赛", "股票 市场 银行 投资 基金 利率"], ""),
        ("standard", ["チームのゴール 試合の選手 監督 優勝 球場 審判", "株式の市場 銀行 投資 金利 為替 債券"], "、"),
        ("cjk", ["サッカー 試合 選手 監督 ゴール 優勝", "株式 市場 銀行 投資 ファンド 金利"], "、"),
    ],
)
def test_other_languages(sidecar, engine, make_index, analyzer, topics, space):
    draw = random.Random(0)
    docs = [{"text": space.join(draw.sample(topics[n % 2].split(), 5))} for n in range(200)]
    index = make_index(docs, {"properties": {"text": {"type": "text", "analyzer": analyzer}}})
    result = tree(sidecar, index, ALL)
    assert result["other"]["doc_count"] < 20
    assert all(len(found) == 1 for found in kinds(members(engine, index, result), 2))


@pytest.mark.parametrize("analyzer", ["standard", "english", "whitespace", None])
def test_every_log_line_of_each_kind(sidecar, engine, make_index, analyzer):
    docs = [{"message": EVENTS[n % 5].format(n=n)} for n in range(500)]
    mapping = {"type": "text", "analyzer": analyzer} if analyzer else {"type": "keyword"}
    index = make_index(docs, {"properties": {"message": mapping}}, SHARDS)
    assert kinds(members(engine, index, tree(sidecar, index, LOGS)), 5) == [[(kind, 100)] for kind in range(5)]


def test_clauses_stay_within_the_limit_while_going_deeper(sidecar, engine, mixed):
    result = tree(sidecar, mixed, WIDE)
    assert sum(map(len, members(engine, mixed, result))) > 1_200
    assert 400 < clauses(result["other"]["filter"]) < 550
    assert clauses(result["other"]["filter"]) < clauses(result["buckets"]) < 1_000
    for bucket in (result["buckets"][0], result["other"]):
        query = {"bool": {"filter": bucket["filter"]}}
        deeper = tree(sidecar, mixed, WIDE, query=query)
        assert deeper["total"] == bucket["doc_count"]
        assert members(engine, mixed, deeper, query)


def test_the_terms_spelling_and_its_clicks(start_sidecar, engine, mixed, tmp_path):
    (tmp_path / "indices.json").write_text(json.dumps({mixed: {"defaults": WIDE}}))
    sidecar = start_sidecar("--index-config", tmp_path / "indices.json")
    found = search(sidecar, mixed, aggs=FACET)["aggregations"]["topics"]["buckets"]
    selected = (search(sidecar, mixed, query={"term": {"_qclust": each["key"]}}, size=2_000) for each in found)
    ids = {each["key"]: {hit["_id"] for hit in own["hits"]["hits"]} for each, own in zip(found, selected, strict=True)}
    for size in (3, 100):
        facet = search(sidecar, mixed, aggs={"f": {"terms": {"field": "_qclust", "size": size}}})["aggregations"]["f"]
        keys = [bucket["key"] for bucket in facet["buckets"]]
        assert [bucket["doc_count"] for bucket in facet["buckets"]] == [len(ids[key]) for key in keys]
        chosen = set().union(*map(ids.get, keys))
        assert facet["sum_other_doc_count"] == 1_500 - len(chosen)

        clicked = search(sidecar, mixed, query={"terms": {"_qclust": keys}}, aggs=FACET, size=2_000, _source=["*"])
        assert {hit["_id"] for hit in clicked["hits"]["hits"]} == chosen
        narrowed = {bucket["key"]: bucket["doc_count"] for bucket in clicked["aggregations"]["topics"]["buckets"]}
        assert narrowed == {key: len(rows & chosen) for key, rows in ids.items() if rows & chosen}


def test_an_enclosing_filter_and_no_clusters(sidecar, many):
    def inside(query):
        aggs = {"f": {"filter": query, "aggs": {"topics": {"qclust": ALL, "aggs": {"n": {"max": {"field": "n"}}}}}}}
        return search(sidecar, many, aggs=aggs)["aggregations"]["f"]["topics"]

    result = inside({"range": {"n": {"lt": 300}}})
    assert sum(each["doc_count"] for each in [*result["buckets"], result["other"]]) == result["total"] == 300
    for size in (0, 1):
        result = inside({"range": {"n": {"lt": size}}})
        assert (result["buckets"], result["other"]["doc_count"], result["other"]["filter"]) == ([], size, EVERYTHING)


def test_a_reader_learns_nothing_of_hidden_documents(start_sidecar, engine, many):
    with elasticsearch_double(engine, {"ann": User(query={"terms": {"topic": ["car", "cat"]}}, write=False)}) as double:
        result = tree(start_sidecar(upstream=double), many, ALL, headers=login("ann"))
        assert {(user, re.search(r"/(_\w+)", target)[1]) for user, _, target in double.seen} == {
            ("ann", "_search"),
            ("ann", "_field_caps"),
        }
    assert sum(each["doc_count"] for each in [*result["buckets"], result["other"]]) == result["total"] == 400
    assert not any(word in json.dumps(result).lower() for word in TOPICS["team"].split())


@pytest.mark.parametrize(
    ("mappings", "options", "reason"),
    [
        ({}, {"metric": "euclidean"}, "metric [euclidean]"),
        ({}, {"scope": "every"}, "one of: all, sample"),
        ({"properties": {"text": {"type": "text", "index": False}}}, {}, "[text] is not indexed"),
        ({"dynamic": False}, {}, "[text] is not indexed"),
        ({"properties": {"text": {"type": "keyword"}}}, {}, "map one as text"),
        ({"properties": {"text": {"type": "text", "analyzer": "keyword"}}}, {}, "the analyzer"),
    ],
)
def test_where_it_cannot_work_it_says_why(sidecar, make_index, mappings, options, reason):
    index = make_index([{"text": doc["text"]} for doc in jaguars()], mappings)
    assert reason in refusal(sidecar, f"/{index}/_search", {"aggs": {"topics": {"qclust": ALL | options}}})


def test_records_that_are_counted_only_in_the_sample_say_so(sidecar, make_index):
    index = make_index([{"text": doc["text"]} for doc in jaguars(150)] * 4, MAPPINGS)
    found = tree(sidecar, index, {"metric": "qgram", "scope": "all", "sample_size": 300})
    assert any("ids" in each["filter"] for each in found["buckets"])
    assert found["approximate"]


def test_a_topics_filter_ranks_its_hits_also_where_it_has_rivals(sidecar, engine, mixed):
    filters = [bucket["filter"] for bucket in tree(sidecar, mixed, WIDE)["buckets"]]
    assert any("must_not" in json.dumps(each) for each in filters)
    for each in filters:
        hits = search(engine, mixed, query=each, size=500, _source=False)["hits"]["hits"]
        assert hits[0]["_score"] > hits[-1]["_score"]
