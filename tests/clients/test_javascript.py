"""The official JavaScript client, Search UI and Searchkit. Each script reports what its user would see."""

import json

import pytest

from support.searching import jaguars


@pytest.mark.parametrize("compression", [False, True], ids=["plain", "gzip"])
def test_the_official_client(node, elastic_sidecar, make_index, check_clicks, compression):
    index = make_index()
    given = {"url": elastic_sidecar.url, "index": index, "docs": jaguars(), "compression": compression}
    seen = json.loads(node("elasticsearch.js", given=given))
    assert seen["successful"] == 60
    check_clicks(index, seen["counts"], seen["byFilter"])
    check_clicks(index, seen["counts"], seen["byKey"])
    searched, multi_searched, submitted = seen["trees"]
    assert searched == multi_searched == submitted
    assert (seen["refusal"]["name"], seen["refusal"]["statusCode"]) == ("ResponseError", 400)
    assert "Unknown option [max_cluster]" in seen["refusal"]["message"]


@pytest.mark.parametrize("disjunctive", [False, True], ids=["all", "any"])
def test_search_ui(node, elastic_sidecar, jungle, check_clicks, disjunctive):
    seen = json.loads(
        node("search-ui.js", given={"url": elastic_sidecar.url, "index": jungle, "disjunctive": disjunctive})
    )
    check_clicks(jungle, seen["counts"], seen["clicked"])
    for key, count in seen["counts"].items():
        assert seen["countsAfter"][key] == (seen["counts"] if disjunctive else {key: count})


def test_searchkit(node, elastic_sidecar, jungle, check_clicks):
    seen = json.loads(node("searchkit.js", given={"url": elastic_sidecar.url, "index": jungle}))
    check_clicks(jungle, seen["counts"], seen["clicked"])
    assert all(counts == seen["counts"] for counts in seen["countsAfter"].values())
