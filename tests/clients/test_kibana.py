"""The saved objects, and real Vega on their specs. Kibana's own part, filling in the search, is imitated here."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.searching import JAGUAR, MAPPINGS, TOPICS, every_bucket, jaguars, search

KIBANA = Path(__file__).parents[2] / "plugin/kibana"
RANGE = {"gte": "2000-01-01T00:00:00.000Z", "lte": "2024-01-01T00:00:00.000Z", "format": "strict_date_optional_time"}
IN_RANGE = 240


def build(*flags):
    return subprocess.run([sys.executable, KIBANA / "build.py", *flags], capture_output=True, check=True).stdout


def panels(*flags):
    objects = map(json.loads, build(*flags).splitlines())
    states = [json.loads(each["attributes"]["visState"]) for each in objects if each["type"] == "visualization"]
    return [json.loads(state["params"]["spec"]) for state in states]


@pytest.fixture(scope="module")
def index(make_index):
    docs = [doc | {"date": "2020-01-01" if doc["n"] < IN_RANGE else "1990-01-01"} for doc in jaguars(300)]
    return make_index(docs, {"properties": MAPPINGS["properties"] | {"date": {"type": "date"}}})


@pytest.fixture
def specs(index):
    return dict(zip(("sample", "all"), panels("--index", index, "--time-field", "date"), strict=False))


def context(spec, filters):
    """The query that Kibana makes of a dashboard's time range, query bar and filter pills."""
    url = spec["data"][0]["url"]
    assert url["%context%"] is True
    return {"bool": {"must": [{"range": {url["%timefield%"]: RANGE}}], "filter": filters, "should": [], "must_not": []}}


def fetch(sidecar, spec, filters):
    url = spec["data"][0]["url"]
    target = f"/{url['index']}/_async_search?wait_for_completion_timeout=200ms&keep_on_completion=false&preference=1"
    body = url["body"] | {"query": context(spec, filters)}
    response = sidecar.request("POST", f"{target}&ignore_unavailable=true&batched_reduce_size=64", body)
    assert response.status == 200, response.body
    return response.json()["response"]


def draw(node, spec, reply, width=900, height=900):
    spec["data"][0]["values"] = reply
    seen = json.loads(node("vega.js", given={"spec": spec, "width": width, "height": height}))
    assert seen["warnings"] == []
    assert all(0 <= row["x"] < width and 0 <= row["y"] < height for row in seen["rows"])
    return seen


def test_the_committed_objects_are_what_the_spec_gives():
    assert (KIBANA / "dashboard.ndjson").read_bytes() == build(), "Run `make kibana`"


def test_every_reference_leads_to_an_object():
    objects = [json.loads(line) for line in build("--index", "logs-*").splitlines()]
    assert [each["type"] for each in objects] == [
        "index-pattern",
        "visualization",
        "visualization",
        "search",
        "dashboard",
    ]
    linked = {(link["type"], link["id"]) for each in objects for link in each["references"]}
    assert linked == {(each["type"], each["id"]) for each in objects[:-1]}
    assert "timefield" not in json.dumps(objects).lower()


@pytest.mark.parametrize(("scope", "heading"), [("sample", "A sample of 200 from 240 matches"), ("all", "240 matches")])
def test_each_row_shows_a_cluster_and_a_click_selects_it(node, elastic_sidecar, engine, index, specs, scope, heading):
    reply = fetch(elastic_sidecar, specs[scope], [JAGUAR])
    result = reply["aggregations"]["topics"]
    seen = draw(node, specs[scope], reply)
    assert seen["heading"] == heading
    assert len(result["buckets"]) >= len(TOPICS)

    outline = [(bucket["label"], bucket["key"]) for bucket in every_bucket(result)]
    outline += [("Other", "Other")] * bool(result["other"]["doc_count"])
    rows = list(zip(seen["rows"], seen["filters"], strict=True))
    rows.sort(key=lambda pair: (pair[0]["x"], pair[0]["y"]))
    assert [(row["label"], pill["label"]) for row, pill in rows] == outline
    for row, pill in rows:
        query = context(specs[scope], [JAGUAR, pill["query"]])
        assert search(engine, index, query=query)["hits"]["total"]["value"] == int(row["count"])

    row, pill = rows[0]
    inside = draw(node, specs[scope], fetch(elastic_sidecar, specs[scope], [JAGUAR, pill["query"]]))
    assert inside["heading"] == f"{row['count']} matches"


def test_a_small_panel_keeps_the_top_level_and_says_what_it_hides(node, elastic_sidecar, specs):
    reply = fetch(elastic_sidecar, specs["sample"], [JAGUAR])
    result = reply["aggregations"]["topics"]
    hidden = len(list(every_bucket(result))) + bool(result["other"]["doc_count"]) - 2
    seen = draw(node, specs["sample"], reply, width=400, height=90)
    assert seen["heading"].endswith(f"enlarge for {hidden} more")
    assert {pill["label"] for pill in seen["filters"]} < {bucket["key"] for bucket in result["buckets"]}


def test_no_matches_and_a_failed_clustering_are_told(node, elastic, elastic_sidecar, start_sidecar, specs):
    spec = specs["sample"]
    assert draw(node, spec, fetch(elastic_sidecar, spec, [{"match_none": {}}]))["heading"] == "No matches"
    hurried = start_sidecar("--time-budget", 0.0001, upstream=elastic)
    assert draw(node, spec, fetch(hurried, spec, [JAGUAR]))["heading"].startswith("Not clustered: ")


def test_a_logs_panels_show_the_commonest_and_the_rarest_events(node, elastic_sidecar, make_index):
    lines = [f"Worker 1 of pool 2 exited with code {code}" for code in range(300)] * 2 + ["Woke"] * 5 + ["Fell", " "]
    index = make_index([{"message": line, "date": "2020-01-01"} for line in lines])
    specs = panels("--index", index, "--time-field", "date", "--logs")
    commonest, rarest = (draw(node, spec, fetch(elastic_sidecar, spec, [])) for spec in specs[:2])
    assert [min(seen["rows"], key=lambda row: row["y"])["label"] for seen in (commonest, rarest)] == ["Woke", "Fell"]
    # With so many templates, `other` has no filter, and a click on it adds none.
    assert "Other" in [row["label"] for row in rarest["rows"]]
    assert len(rarest["filters"]) == len(rarest["rows"]) - 1


def test_the_rising_panel_puts_what_is_new_in_the_time_range_first(node, elastic_sidecar, make_index):
    docs = [doc | {"date": "2020-01-01" if doc["n"] < 90 else "1990-01-01"} for doc in jaguars(300, ("car", "cat"))]
    index = make_index(docs + [doc | {"date": "2020-01-01"} for doc in jaguars(15, ("team",))])
    spec = panels("--index", index, "--time-field", "date")[2]
    url = spec["data"][0]["url"]
    assert "%context%" not in url  # which Kibana refuses beside a query
    body = json.dumps(url["body"]).replace('{"%timefilter%": true}', json.dumps(RANGE))
    body = json.loads(body.replace('{"%timefilter%": "min"}', "946684800000"))
    reply = search(elastic_sidecar, index, **body)
    seen = draw(node, spec, reply)
    assert seen["heading"].startswith("105 matches, against 210 before")
    assert min(seen["rows"], key=lambda row: row["y"])["count"] == "15"
    assert len(seen["rows"]) < len(reply["aggregations"]["topics"]["buckets"])


def test_kept_topics_are_drawn_over_time_and_a_click_selects_one(node, elastic_sidecar, engine, make_index):
    folders = [["Cars"], ["Cars", "Cars/Dealers"], ["Cats"]]
    docs = [{"qclust": {"mine": folders[n % 3]}, "date": f"2020-{1 + n % 7:02}-01"} for n in range(60)]
    index = make_index(docs, {"properties": {"qclust.mine": {"type": "keyword"}}})
    spec = panels("--index", index, "--time-field", "date", "--profile", "mine")[3]
    reply = fetch(elastic_sidecar, spec, [])
    seen = draw(node, spec, reply)
    assert [(row["label"], row["count"]) for row in seen["rows"]] == [("Cars", "40"), ("Cats", "20")]
    assert search(engine, index, query=seen["filters"][1]["query"])["hits"]["total"]["value"] == 20
    assert seen["svg"].count('class="mark-area') == 2
    assert "bound" in draw(node, spec, fetch(elastic_sidecar, spec, [{"match_none": {}}]))["heading"]
