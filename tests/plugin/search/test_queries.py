"""Reading query DSL."""

import base64

import pytest

from qclust_index.queries.dsl import weighted
from qclust_plugin.search.request.queries import ranks, sought
from qclust_plugin.search.request.virtual import without_clicks

CARS = {"match": {"text": "fast cars"}}
TERM = {"term": {"brand": "Jaguar"}}
CLICK = {"term": {"_qclust": "Cars"}}


@pytest.mark.parametrize(
    ("query", "words", "fields"),
    [
        (CARS, "fast cars", ["text"]),
        ({"match_phrase": {"title": {"query": "big cat", "slop": 1}}}, "big cat", ["title"]),
        ({"multi_match": {"query": "cat", "fields": ["title^2", "text"]}}, "cat", ["text", "title"]),
        (
            {"query_string": {"query": 'title:(cat OR "big dog"~2) AND NOT car -x:bus jag*'}},
            "cat big dog jag",
            ["title"],
        ),
        ({"simple_query_string": {"query": "e-mail + spam | -ham", "fields": "body"}}, "e-mail spam", ["body"]),
        ({"bool": {"must": CARS, "filter": [TERM], "must_not": {"match": {"a": "b"}}}}, "fast cars Jaguar", ["text"]),
        ({"function_score": {"query": {"nested": {"query": {"dis_max": {"queries": [CARS]}}}}}}, "fast cars", ["text"]),
        ({"boosting": {"positive": CARS, "negative": TERM}}, "fast cars", ["text"]),
        ({"span_near": {"clauses": [{"span_term": {"text": "cat"}}]}}, "cat", ["text"]),
        ({"intervals": {"text": {"match": {"query": "big cat", "max_gaps": 1}}}}, "big cat", []),
        ({"wrapper": {"query": base64.b64encode(b'{"match": {"text": "cat"}}').decode()}}, "cat", ["text"]),
        ({"range": {"n": {"gte": "now"}}}, "", []),
    ],
)
def test_words_and_fields(query, words, fields):
    assert sought({"query": query}) == (words, fields)
    assert sought({"retriever": {"rrf": {"retrievers": [{"standard": {"query": query}}]}}}) == (words, fields)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (CARS, True),
        ({"bool": {"must": [TERM, {"bool": {"should": CARS}}]}}, True),
        ({"bool": {"should": [TERM, TERM]}}, True),
        ({"bool": {"should": TERM, "filter": CARS}}, True),
        ({"bool": {"should": TERM}}, False),
        ({"bool": {"must": [], "filter": [CARS]}}, False),
        ({"query_string": {"query": "*"}}, False),
        (TERM, False),
    ],
)
def test_which_queries_rank(query, expected):
    assert ranks(query) is expected


@pytest.mark.parametrize(
    ("query", "before"),
    [
        (CLICK, None),
        ({"bool": {"must": CARS, "filter": [CLICK, TERM]}}, {"bool": {"must": CARS, "filter": [TERM]}}),
        ({"bool": {"must": CARS, "should": [CLICK], "minimum_should_match": 1}}, {"bool": {"must": CARS}}),
        (
            {"bool": {"must": CARS, "must_not": {"constant_score": {"filter": CLICK, "boost": 2}}}},
            {"bool": {"must": CARS}},
        ),
    ],
)
def test_a_query_before_its_clicks(query, before):
    assert without_clicks(query) == before


def test_the_words_of_a_buckets_filter_are_not_the_searchs():
    topic = weighted([({"match_phrase": {"title": "sedan"}}, 80)], 40)
    query = {"bool": {"must": {"match": {"text": "jaguar"}}, "filter": topic}}
    assert sought({"query": query}) == ("jaguar", ["text"])
