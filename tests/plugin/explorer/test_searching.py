"""Searching an index in the browser."""

import csv
import io
import json
import re
import subprocess

import pytest
from playwright.sync_api import expect

from support.double import elasticsearch_double
from support.models import english
from support.searching import MAPPINGS, TOPICS, jaguars
from support.variants import semantic_text

SPELLINGS = [
    "Acme Tools Ltd, 12 Harbour Road, Leith",
    "Acme Tools Ltd, 12 Harbour Road, Leith",
    "Acme Tools Limited, 12 Harbour Road, Leith",
    "Bluebird Bakery, 7 Mill Lane, York",
    "Bluebird Bakery, 7 Mill Ln, York",
    "Zenith Opticians, 301 Queen Street, Cardiff",
]


def test_pick_search_drill_down_and_go_back(explorer, index):
    page = explorer.open(index=index[:-1] + "*").page
    explorer.click(page.locator("#source"))
    page.get_by_placeholder("Find an index").fill(index)
    page.keyboard.press("Enter")
    explorer.search("jaguar")
    expect(explorer.title).to_have_text("Results for “jaguar”")
    top = explorer.settled().counts()
    assert list(top.values()) == [30, 30, 30]

    label = next(iter(top))
    explorer.click(explorer.clusters.first)
    expect(explorer.title).to_have_text(label)
    explorer.click("Show more (20 of 30)")
    expect(explorer.hits).to_have_count(30)
    (topic,) = {re.search(r"topic: (car|cat|team)", text)[1] for text in explorer.hits.all_text_contents()}
    marked = " ".join(explorer.hits.locator("mark").all_text_contents()).lower().split()
    assert set(marked) & set(TOPICS[topic].split())

    explorer.click("Cluster these again")
    expect(explorer.facets.first).to_have_text("All of these30")
    deeper = explorer.counts()
    page.reload()
    assert explorer.settled().counts() == deeper != top

    page.go_back()
    expect(explorer.facets.first).to_have_text("All hits90")
    expect(explorer.title).to_have_text(label)
    page.go_forward()
    expect(explorer.facets.first).to_have_text("All of these30")
    explorer.click(page.get_by_label("Breadcrumbs").get_by_role("link"))
    assert explorer.counts() == top


def test_the_map_is_to_scale_and_selects(explorer, make_index):
    docs = jaguars(60, ("car", "car", "car", "cat", "cat", "team"))
    counts = explorer.open(index=make_index(docs, MAPPINGS), q="jaguar").counts()
    tiles = {label: explorer.page.get_by_title(f"{label} ({count})", exact=True) for label, count in counts.items()}
    whole = explorer.page.locator("#map").bounding_box()
    for label, tile in tiles.items():
        box = tile.bounding_box()
        share = box["width"] * box["height"] / (whole["width"] * whole["height"])
        assert share == pytest.approx(counts[label] / 60, abs=0.01)
    explorer.click(tile.locator(".name"))
    expect(explorer.title).to_have_text(label)


def test_the_keyboard_alone_will_do(explorer, index):
    keyboard = explorer.open(index=index).page.keyboard
    keyboard.press("/")
    keyboard.type("jaguar\n")
    expect(explorer.title).to_have_text("Results for “jaguar”")
    explorer.settled().facets.first.focus()
    keyboard.press("ArrowDown")
    keyboard.press("Enter")
    expect(explorer.title).to_have_text(next(iter(explorer.counts())))
    expect(explorer.clusters.first).to_be_focused()
    keyboard.press("Home")
    keyboard.press("Space")
    expect(explorer.title).to_have_text("Results for “jaguar”")


def test_the_options_reach_the_request_which_curl_repeats(new_explorer, index):
    explorer = new_explorer(permissions=["clipboard-read", "clipboard-write"])
    page = explorer.open(index=index, q="jaguar OR o'clock").page
    page.get_by_label("Sample").select_option("50")
    explorer.click(page.get_by_role("button", name="Fields"))
    explorer.click(page.get_by_label("text", exact=True))
    page.keyboard.press("Escape")
    page.get_by_label("Coarser or finer").fill("3")
    explorer.settled()

    explorer.click("Show as curl")
    explorer.click("Copy")
    expect(page.locator("#toast")).to_have_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    assert '"granularity": 1,' in command
    found = json.loads(subprocess.run(command, shell=True, capture_output=True, check=True).stdout)
    found = found["aggregations"]["clusters"]
    assert (found["sampled"], found["fields"]) == (50, ["text"])
    assert {bucket["label"]: bucket["doc_count"] for bucket in found["buckets"]}.items() <= explorer.counts().items()


def test_a_number_of_topics_can_be_asked_for(explorer, index):
    page = explorer.open(index=index).page
    page.get_by_role("spinbutton").fill("2")
    page.keyboard.press("Enter")
    expect(explorer.clusters).to_have_count(2)
    explorer.click("Auto")
    expect(explorer.clusters).to_have_count(3)


def test_the_model_is_a_switch_where_the_sidecar_has_one(explorer, new_explorer, start_sidecar, index):
    expect(explorer.open(index=index).page.get_by_label("Model")).to_be_hidden()
    english()
    modelled = new_explorer(start_sidecar("--model", "english").url).open(index=index)
    with modelled.page.expect_request("**/_search") as sent:
        modelled.page.get_by_label("Model").uncheck()
    assert sent.value.post_data_json["aggs"]["clusters"]["qclust"]["model"] is False
    assert modelled.settled().counts() == explorer.counts()


def test_every_match_can_be_counted(explorer, make_index):
    explorer.open(index=make_index(jaguars(600), MAPPINGS), q="jaguar", sample=100)
    assert sum(explorer.counts().values()) == 100
    explorer.click(explorer.page.get_by_label("Count every match"))
    counts = explorer.counts()
    assert sum(counts.values()) >= 600
    explorer.click(explorer.clusters.first)
    explorer.click("Cluster these again")
    expect(explorer.facets.first).to_have_text(f"All of these{next(iter(counts.values()))}")
    assert json.loads(explorer.export("JSON"))["buckets"][0]["filter"]


def test_a_group_of_records_opens_to_show_its_spellings(explorer, make_index):
    page = explorer.open(index=make_index([{"shop": text} for text in SPELLINGS])).page
    explorer.click(page.get_by_label("Records"))
    expect(page.locator(".group .badge")).to_have_text(["3", "2"])
    page.locator(".group summary").first.click()
    expect(page.locator(".spellings p")).to_have_text(SPELLINGS[1:3])
    expect(page.locator(".spellings .times")).to_have_text(["2×", "1×"])
    expect(page.locator(".spellings mark")).to_have_text(["Limited"])
    page.get_by_label("Coarser or finer").fill("9")
    expect(page.locator(".group .badge")).to_have_text(["2"])
    explorer.click("Auto")
    expect(page.locator(".group .badge")).to_have_text(["3", "2"])


def test_a_search_of_indices_that_share_ids_exports_each_hit_once(explorer, make_index):
    cars, cats = (make_index(jaguars(12, (topic,)), MAPPINGS) for topic in ("car", "cat"))
    explorer.open(index=f"{cars},{cats}", q="jaguar")
    rows = list(csv.DictReader(io.StringIO(explorer.export("CSV"))))
    assert sorted((row["topic"], int(row["_id"])) for row in rows) == [
        (t, n) for t in ("car", "cat") for n in range(12)
    ]
    pairs = {(row["topic"], row["cluster"].split(" > ")[0]) for row in rows}
    assert {label for _, label in pairs} == explorer.counts().keys()
    assert len(pairs) == len(explorer.counts())


def test_a_click_in_a_large_tree_fetches_one_page_and_clusters_nothing(explorer, make_index):
    explorer.open(index=make_index(jaguars(1000), MAPPINGS), q="jaguar", sample=1000)
    assert sum(explorer.counts().values()) == 1000
    sent = []
    explorer.page.on("request", lambda request: sent.append(request.post_data_json))
    explorer.click(explorer.clusters.first)
    assert [(body["size"], "aggs" in body) for body in sent if body] == [(20, False)]


@pytest.mark.parametrize("part", ["aggs", "from"], ids=["tree", "hits"])
def test_a_slow_reply_never_overwrites_a_newer_one(explorer, index, part):
    page, held = explorer.open(index=index).page, []

    def hold(route):
        is_slow = "rainforest" in route.request.post_data and part in route.request.post_data_json
        held.append(route) if is_slow else route.continue_()

    page.route("**/_search", hold)
    explorer.search("rainforest")
    while not held:
        page.wait_for_timeout(20)
    expect(page.locator("main")).to_have_attribute("aria-busy", "true")
    explorer.search("quarterback")
    shown = explorer.settled().page.locator("main").text_content()
    held[0].fulfill(response=held[0].fetch())
    page.wait_for_timeout(300)
    assert page.locator("main").text_content() == shown
    assert "quarterback" in shown
    assert "rainforest" not in shown


def test_an_index_with_a_semantic_text_field_can_be_searched(new_explorer, engine, start_sidecar, index):
    with elasticsearch_double(engine, variants=[semantic_text("title")]) as double:
        explorer = new_explorer(start_sidecar(upstream=double).url).open(index=index, q="jaguar")
        assert explorer.counts()
