"""Reading hits, and moving about without losing one's place."""

import pytest
from playwright.sync_api import expect

from support.searching import MAPPINGS, jaguars


def test_a_hit_opens_whole_with_its_line_breaks(explorer, make_index):
    text = "First line\nSecond line\n" + "word " * 600 + "end"
    explorer.open(index=make_index([{"notes": text, "vendor": {"name": "Acme"}}]))
    expect(explorer.hits.locator("h3")).to_have_count(0)
    explorer.hits.locator("p").click()
    assert explorer.hits.locator("dd").all_inner_texts() == [text, "Acme"]


def test_a_list_says_where_the_engine_stops_it(explorer, index):
    def with_a_small_window(route):
        route.fulfill(response=(response := route.fetch()), body=response.text().replace("10_000", "30"))

    explorer.page.route("**/index-source.js", with_a_small_window)
    explorer.open(index=index).click("Show more (20 of 90)")
    expect(explorer.page.get_by_text("Only the first 30 of 90 can be listed")).to_be_visible()
    expect(explorer.hits).to_have_count(30)


def test_all_the_spellings_of_a_large_group_can_be_compared(explorer, make_index):
    docs = [{"shop": "Acme Tools Ltd, 12 Harbour Road, Leith"}] * 230 + [{"shop": "Zenith Opticians, Cardiff"}]
    page = explorer.open(index=make_index(docs), mode="records", sample=500).page
    page.locator(".group summary").click()
    expect(page.locator(".group")).to_contain_text("in the first 200 of 230 hits")
    explorer.click("Compare 230")
    expect(page.locator(".spellings .times")).to_have_text(["230×"])


def test_the_mode_stays_with_its_source(explorer, index):
    explorer.open(index=index, mode="records").upload("lines.txt", b"one line\nanother line\n")
    expect(explorer.page.get_by_role("radio", name="Topics")).to_be_checked()


def test_the_cut_changes_only_the_tree_on_show(explorer, index):
    page = explorer.open(index=index, clusters=2).page
    top = explorer.counts()
    assert len(top) == 2
    explorer.click(explorer.clusters.first)
    explorer.click("Cluster these again")
    page.get_by_label("Coarser or finer").fill("9")
    page.reload()
    expect(explorer.settled().facets.first).to_have_text(f"All of these{max(top.values())}")
    expect(page.get_by_label("Coarser or finer")).to_have_value("9")
    explorer.click(page.get_by_label("Breadcrumbs").get_by_role("link"))
    assert explorer.counts() == top
    expect(page.get_by_role("spinbutton")).to_have_value("2")


@pytest.mark.parametrize("width", [1400, 375])
def test_back_returns_to_the_same_hit(new_explorer, index, width):
    explorer = new_explorer(viewport={"width": width, "height": 720}).open(index=index)
    explorer.click("Show more (20 of 90)")
    explorer.click(explorer.hits.nth(35).get_by_role("link"))
    expect(explorer.hits).to_have_count(20)
    explorer.page.go_back()
    expect(explorer.hits).to_have_count(40)
    expect(explorer.hits.nth(35)).to_be_in_viewport()


def test_the_keyboard_never_loses_its_place(explorer, make_index):
    page = explorer.open(index=make_index(jaguars(36), MAPPINGS), clusters=1).page
    explorer.click("Show more (20 of 36)")
    expect(explorer.hits.nth(20)).to_be_focused()

    explorer.click(page.locator('.facet[aria-level="2"]').first)
    page.keyboard.press("ArrowLeft")
    explorer.clusters.first.press("ArrowLeft")
    expect(explorer.clusters.first).to_have_attribute("aria-expanded", "false")
    expect(page.locator('#tree [tabindex="0"]')).to_have_count(1)


@pytest.mark.parametrize(("width", "height"), [(844, 390), (667, 375)])
def test_a_phone_on_its_side_has_room_for_hits(new_explorer, index, width, height):
    explorer = new_explorer(viewport={"width": width, "height": height}).open(index=index)
    expect(explorer.hits.first).to_be_in_viewport(ratio=1)
    explorer.hits.nth(5).evaluate("hit => hit.scrollIntoView()")
    expect(explorer.hits.nth(7)).to_be_in_viewport(ratio=1)
    expect(explorer.clusters.first).to_be_in_viewport()
    assert explorer.page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize("source", ["index", "file"])
def test_logs_show_each_template_with_its_slots(explorer, make_index, source):
    lines = [f"Request {n} served in {15 if n % 3 else 7} ms" for n in range(30)]
    lines += [f"Disk {n} is full" for n in range(9)]
    if source == "index":
        explorer.open(index=make_index([{"message": line} for line in lines]))
        explorer.click(explorer.page.get_by_title("Group log lines by event"))
    else:
        explorer.open().upload("app.log", "\n".join(lines).encode())
    expect(explorer.clusters).to_contain_text(["Request <*> served in <*> ms", "Disk <*> is full"])
    expect(explorer.page.get_by_label("Coarser or finer")).to_be_hidden()
    explorer.click(explorer.clusters.first)
    expect(explorer.page.locator(".slots li").last.locator("mark")).to_have_text(["15 (20)", "7 (10)"])
