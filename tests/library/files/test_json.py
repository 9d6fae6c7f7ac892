"""Finding the records in JSON."""

import json

import pytest

from qclust import InputError
from qclust.files import read_table

ROWS = [{"title": "Red fox", "n": 1}, {"title": "Grey wolf", "n": 2}, {"title": "Lynx", "n": None}]
TITLES = [row["title"] for row in ROWS]
VALUES = [list(row.values()) for row in ROWS]


def read(*values, name="a.json"):
    return read_table("\n".join(map(json.dumps, values)).encode(), name)


@pytest.mark.parametrize(
    "value",
    [
        {"title": TITLES, "n": [1, 2, None]},
        {"title": dict(enumerate(TITLES)), "n": {0: 1, 1: 2, 2: None}},
        dict(enumerate(ROWS)),
        {"columns": ["title", "n"], "index": [0, 1, 2], "data": VALUES},
        {"columns": [{"name": "title", "type": "text"}, {"name": "n", "type": "long"}], "rows": VALUES},
        {"schema": {"fields": [{"name": "title"}, {"name": "n"}], "primaryKey": ["n"]}, "data": ROWS},
        {"status": {"code": 0}, "response": {"found": 3, "docs": ROWS}},
        {"data": {"title": TITLES, "n": [1, 2, None]}},
    ],
    ids=["lists", "columns", "index", "split", "sql", "table", "nested", "wrapped lists"],
)
def test_every_arrangement_gives_the_same_rows(value):
    assert read(value).rows == ROWS


@pytest.mark.parametrize(
    "value",
    [
        {"count": 3, "results": TITLES},
        {"count": 3, "errors": [], "results": TITLES},
        {"text": dict(enumerate(TITLES))},
        dict(enumerate(TITLES)),
        {"name": None, "index": [0, 1, 2], "data": TITLES},
        {"columns": ["text"], "index": [0, 1, 2], "data": [[title] for title in TITLES]},
    ],
)
def test_so_does_one_column(value):
    assert read(value).rows == [{"text": title} for title in TITLES]


def test_an_index_that_says_something_is_kept():
    assert read({"columns": ["n"], "index": ["a", "b"], "data": [[1], [2]]}).rows[1] == {"index": "b", "n": 2}
    assert read({"n": {"7": 1, "9": 2}}).rows[1] == {"index": "9", "n": 2}


def test_an_object_that_may_be_one_record_gets_a_note():
    record = {"title": "Red fox", "tags": ["wild", "small"]}
    assert "records in [tags], and left out [title]" in read(record).notes[0]
    assert read(record, name="a.jsonl").rows == [record]
    assert "read as one record" in read({"title": "Red fox", "vector": [1, 2]}).notes[0]


def test_a_bulk_request_gives_its_documents_and_their_ids():
    table = read({"index": {"_index": "a", "_id": 7}}, ROWS[0], {"create": {}}, {"index": {"n": 1}}, name="a.ndjson")
    assert (table.rows, table.ids, table.numbers) == ([ROWS[0], {"index": {"n": 1}}], ["7", None], [2, 4])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([{"index": {}}, ROWS[0], {"delete": {"_id": "1"}}], "line 3 is no index or create action"),
        ([{"update": {"_id": "1"}}, {"doc": ROWS[0]}], "line 1 is no index or create action"),
        ([{"count": 0, "results": []}], "no rows"),
        ([{"users": ROWS, "orders": ROWS}], "several lists: users, orders"),
        ([{"title": TITLES, "tags": ["a"]}], "several lists: title, tags"),
        ([{"a": ROWS[0], "b": ROWS[1]}], "rows or columns"),
    ],
)
def test_what_is_ambiguous_or_partial_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        read(*values)
