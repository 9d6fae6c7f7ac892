"""An index with dates: the period, the trends and what is new."""

from datetime import date, timedelta

import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def dated(make_index):
    """Twenty days of requests. Cache misses grow common in the last week, and a disk fills on the last day."""
    lines = [(day, f"Request {n} served in {n + day} ms") for day in range(20) for n in range(10)]
    lines += [(day, f"Cache miss for key {n}") for day in range(20) for n in range(20 if day >= 13 else 1)]
    lines += [(19, f"Disk {n} is full") for n in range(2)]
    docs = [{"message": line, "opened": str(date(2024, 3, 1) + timedelta(day))} for day, line in lines]
    return make_index(docs, {"properties": {"opened": {"type": "date"}}})


def test_a_period_counts_back_from_the_latest_document(explorer, dated):
    page = explorer.open(index=dated, mode="logs", scope="all").page
    expect(explorer.clusters.first.locator(".trend")).to_have_attribute("title", "Over time: " + ", ".join(["20"] * 10))
    page.locator("#period").select_option("day")
    expect(explorer.clusters.locator(".count")).to_have_text(["20", "10", "2"])
    explorer.search("nothing")
    explorer.click("Search all times")
    expect(page.locator("#period")).to_have_value("")


def test_what_is_new_comes_first_and_is_marked(explorer, dated):
    page = explorer.open(index=dated, mode="logs").page
    explorer.click(page.get_by_role("switch", name="What’s new"))
    expect(explorer.clusters.locator(".news")).to_have_text(["Rising", "New"])
    explorer.click(explorer.clusters.first)
    expect(page.locator(".about")).to_contain_text("140 hitsin the latest week· 13 before")
    expect(explorer.clusters.first.locator(".trend")).to_have_attribute("title", "Over time: " + ", ".join(["20"] * 7))
    page.locator("#period").select_option("year")
    expect(page.get_by_text("There is nothing earlier to compare with")).to_be_visible()
    expect(page.locator(".news")).to_have_count(0)


@pytest.mark.parametrize("dates", [0, 2])
def test_an_index_with_few_dates_has_no_controls_for_time(explorer, make_index, dates):
    docs = [{"text": "A note"}] * 5 + [{"text": "A note", "due": "2024-03-01"}] * dates
    index = make_index(docs, {"properties": {"due": {"type": "date"}}})
    expect(explorer.open(index=index).page.locator("#period")).to_be_hidden()


def test_a_log_of_ten_minutes_is_counted_whole_and_compared_by_the_minute(explorer, make_index):
    lines = [f"Request {n} served" for n in range(599)] + ["Kernel panic"]
    docs = [{"message": line, "at": f"2024-03-01T10:{n // 60:02}:{n % 60:02}Z"} for n, line in enumerate(lines)]
    page = explorer.open(index=make_index(docs, {"properties": {"at": {"type": "date"}}})).page
    explorer.click(page.get_by_title("Group log lines by event"))
    expect(explorer.clusters.locator(".count")).to_have_text(["599", "1"])
    explorer.click(page.get_by_role("switch", name="What’s new"))
    expect(page.locator("#period")).to_have_value("minute")
    expect(explorer.clusters.first).to_contain_text("Kernel panicNew")
