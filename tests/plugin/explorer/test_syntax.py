"""The search box has one syntax, for an index and for a file."""

import json

import pytest
from playwright.sync_api import expect

ORDERS = {
    "a.one": {"text": "The gaussian kernel", "city": "New York", "priority": 1, "day": "2024-03-05"},
    "b.two": {"text": "A linear kernel", "city": "York", "priority": 10, "day": "2024-04-01"},
    "c.three": {"text": "Wavelet credit card", "city": "Leeds", "priority": 3, "vendor": [{"name": "Acme"}]},
    "d.four": {"text": "Card of credit & debit at 12:30", "first name": "Ann", "vendor": [{"name": "Zenith"}]},
}
TYPES = {"city": "keyword", "priority": "integer", "day": "date", "first name": "text"}
MAPPINGS = {
    "properties": {name: {"type": kind} for name, kind in TYPES.items()}
    | {
        "text": {"type": "text", "analyzer": "english"},
        "vendor": {"type": "nested", "properties": {"name": {"type": "keyword"}}},
    }
}
# Each search, and the first letters of the ids that it finds.
FOUND = {
    "kernel NOT gaussian": "b",
    "kernel -gaussian": "b",
    "NOT kernel": "cd",
    "kernel OR wavelet": "abc",
    "(gaussian OR wavelet) AND card": "c",
    "the gaussian": "a",
    "credit card": "cd",
    '"credit card"': "c",
    "“credit card”": "c",
    "credit & debit": "d",
    "12:30": "d",
    "wave*": "c",
    "c.three": "c",
    "leeds": "c",
    "New York": "a",
    "acme": "c",
    "wavelet acme": "c",
    "vendor:zenith": "d",
    "vendor.name:*": "cd",
    "City:(leeds OR new*)": "ac",
    '"first name":ann': "d",
    "priority:1": "a",
    "priority:>=3": "bc",
    "day:2024-03": "a",
    "day:>2024-03": "b",
}
REFUSED = {
    "text:(kernel": "never closed. Add a “)”",
    "kernel)": "never opened",
    '"credit card': "Add the closing quote",
    "kernel OR": "A word is missing at the end",
    "txet:kernel": "no field “txet” to search. Try text,",
    "priority:>high": "number",
}


@pytest.fixture(scope="module")
def orders(make_index):
    return make_index(ORDERS, MAPPINGS)


@pytest.fixture(params=["index", "file"])
def opened(request, explorer, orders):
    explorer.open(index=orders)
    if request.param == "file":
        hits = [{"_index": "orders", "_id": key, "_source": doc} for key, doc in ORDERS.items()]
        explorer.upload("orders.json", json.dumps({"hits": {"hits": hits}}).encode())
    return explorer


def test_what_a_search_finds(opened):
    def found(search):
        opened.search(search)
        places = opened.settled().page.locator(".place:visible").all_text_contents()
        return "".join(sorted(place[0] for place in places))

    assert {search: found(search) for search in FOUND} == FOUND


def test_a_search_that_cant_be_run_names_the_cause_and_leads_to_help(opened):
    for search, message in REFUSED.items():
        opened.search(search)
        expect(opened.blank).to_contain_text(message)
    opened.click("How to search")
    expect(opened.page.locator("#help")).to_be_visible()


def test_a_value_must_fit_its_field(explorer, orders):
    expect(explorer.open(index=orders, q="priority:high").blank).to_contain_text("“priority” holds numbers")
    expect(explorer.open(index=orders, q="day:today").blank).to_contain_text("like day:>=2024-03-01")


@pytest.mark.parametrize("fields", [60, 120])
def test_an_index_of_many_fields_takes_a_few_words_and_says_when_there_are_too_many(explorer, make_index, fields):
    index = make_index([{f"f{n}": f"word{n}" for n in range(fields)}, {"f0": "other"}])
    expect(explorer.open(index=index, q="word7 word59").hits).to_have_count(1)
    explorer.search(" ".join(f"word{n}" for n in range(60)))
    expect(explorer.blank).to_contain_text("Use fewer words, or name a field")
    explorer.forgive_refusals()
