"""What is new in a search, against a background."""

import random

import pytest
from scipy.stats import fisher_exact, norm

from qclust_plugin.search.significance import Tally, significant, z_score
from support.searching import MAPPINGS, jaguars, refusal, search, tree

EARLIER, LATELY = {"range": {"n": {"lt": 1_500}}}, {"range": {"n": {"gte": 1_500}}}
OUTAGE = "login password outage locked reset account browser session"


@pytest.fixture(scope="module")
def index(make_index):
    draw = random.Random(0)
    burst = [{"text": " and ".join(draw.sample(OUTAGE.split(), 5)), "topic": "outage", "n": 9_000} for _ in range(12)]
    return make_index(jaguars(1_800) + burst, MAPPINGS)


def matching(engine, index, *filters):
    return search(engine, index, query={"bool": {"filter": filters}}, size=20)["hits"]


@pytest.mark.parametrize("background", [EARLIER, {"match_all": {}}])
def test_a_small_burst_comes_first_and_nothing_else_is_significant(sidecar, engine, index, background):
    found = tree(sidecar, index, {"background_filter": background}, query=LATELY)
    first, *rest = found["buckets"]
    assert [hit["_source"]["topic"] for hit in matching(engine, index, first["filter"])["hits"]] == ["outage"] * 12
    assert (first["significant"], any(each["significant"] for each in rest), len(rest) >= 3) == (True, False, True)
    assert [each["score"] for each in found["buckets"]] == sorted(
        (each["score"] for each in found["buckets"]), reverse=True
    )
    for each in [*found["buckets"], found["other"]]:
        counts = (matching(engine, index, each["filter"], side)["total"]["value"] for side in (LATELY, background))
        assert (each["doc_count"], each["bg_count"]) == tuple(counts)
        assert all(int(example["_id"]) >= 1_500 for example in each.get("examples", ()))
    assert (found["total"], found["bg_count"]) == (312, 1_500 if background is EARLIER else 1_812)


def test_an_empty_background_makes_nothing_significant(sidecar, index):
    buckets = tree(sidecar, index, {"background_filter": {"match_none": {}}}, query=LATELY)["buckets"]
    assert {(each["bg_count"], each["score"], each["significant"]) for each in buckets} == {(0, 0, False)}


def test_a_template_with_no_background_is_a_new_event(sidecar, make_index):
    usual = [f"Request {n} served in {n % 90} ms" if n % 4 else f"Cache miss for key {n}" for n in range(2_000)]
    lines = usual + [f"Disk {n} is full" for n in range(9)] + ["Kernel panic"]
    index = make_index([{"message": line, "n": n} for n, line in enumerate(lines)])
    buckets = tree(sidecar, index, {"metric": "template", "background_filter": EARLIER}, query=LATELY)["buckets"]
    found = [(each["label"], each["doc_count"], each["bg_count"], each["significant"]) for each in buckets]
    assert found[:2] == [("Disk <*> is full", 9, 0, True), ("Kernel panic", 1, 0, False)]
    assert sorted(each[1:] for each in found[2:]) == [(125, 375, False), (375, 1_125, False)]


@pytest.mark.parametrize(
    ("options", "subs", "reason"),
    [
        ({"background_filter": "last week"}, {}, "Give an object"),
        ({"background_filter": EARLIER, "scope": "sample"}, {}, "counts every match"),
        ({"background_filter": {"nonsense": {}}}, {}, "nonsense"),
        ({"background_filter": {"term": {"_qclust": "Cars"}}}, {}, "can't be used in [background_filter]"),
        ({"background_filter": EARLIER}, {"score": {"max": {"field": "n"}}}, "Rename it"),
    ],
)
def test_mistakes_are_named(sidecar, index, options, subs, reason):
    assert reason in refusal(sidecar, f"/{index}/_search", {"aggs": {"t": {"qclust": options, "aggs": subs}}})


@pytest.mark.parametrize("inside", [Tally(15, 3), Tally(60, 400), Tally(40, 500), Tally(4, 0)])
def test_the_score_agrees_with_fishers_exact_test(inside):
    whole = Tally(500, 5_000)
    exact = fisher_exact([inside, whole.without(inside)], alternative="greater").pvalue
    assert z_score([(inside, whole)]) == pytest.approx(norm.isf(exact), abs=0.25)


def test_a_query_that_favours_its_own_sample_is_not_unusual():
    sampled, rest = (Tally(25, 50), Tally(500, 1_000)), (Tally(0, 40), Tally(0, 4_000))
    assert z_score([sampled, rest]) == 0
    assert z_score([(Tally(25, 90), Tally(500, 5_000))]) > 3


def test_holms_correction():
    assert significant([2.4]) == [True]
    assert significant([2.4, 0]) == [False, False]
    assert significant([2.4, 9]) == [True, True]
    assert significant([2.4, 9], passed_over=500) == [False, True]


def test_a_query_of_many_clauses_can_be_compared_with_a_background(sidecar, index):
    clauses = [{"term": {"text": f"word{n}"}} for n in range(600)] + [LATELY]
    found = tree(sidecar, index, {"background_filter": EARLIER}, query={"bool": {"should": clauses}})
    assert ("error" in found, found["buckets"][0]["doc_count"]) == (False, 12)
