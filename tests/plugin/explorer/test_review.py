"""Cleaning a list on the page: doubtful pairs in, one row for each entity out."""

import pytest
from playwright.sync_api import expect

from support.workbooks import cells_of

PEOPLE = b"""name,street,town,phone
Maria Rossi,12 Harbour Road,Leith,0131 496 0111
Maria Rossi,12 Harbour Rd,Leith,
Tom Baker,4 Mill Lane,Ely,01353 496 222
Tom Baker,9 Station Road,Ely,
Ahmed Khan,77 Queen Street,Cardiff,029 2018 0333
A. Khan,77 Queen St,Newport,
Lucy Chen,3 Elm Close,York,01904 496 444
"""


def test_answers_regroup_the_rows_and_the_clean_list_follows(explorer):
    explorer.open().upload("people.csv", PEOPLE)
    page = explorer.page
    explorer.click(page.get_by_title("Group the spellings of one record"))
    before = explorer.counts()
    page.get_by_role("button", name="doubtful pair").click()
    expect(explorer.dialog.get_by_role("button", name="Apply")).to_be_disabled()
    pair = explorer.dialog.locator(".pair", has_text="Tom Baker")
    expect(pair).to_contain_text("line 4 and line 5, now apart")
    pair.get_by_label("The same").check()
    explorer.click("Apply")
    expect(explorer.clusters).to_have_count(len(before) + 1)
    expect(page.locator(".about")).to_contain_text("3 groups and 1 with no duplicate")

    header, *rows = ([cell.value for cell in row] for row in cells_of(explorer.download("Clean list")))
    assert (header[-2:], [row[-2] for row in rows]) == (["copies", "group"], [2, 2, 2, 1])
    assert [row[3] for row in rows if row[0] == "Maria Rossi"] == ["0131 496 0111"]
    explorer.click("Forget 1 answer")
    expect(explorer.clusters).to_have_count(len(before))


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"docs": 3}, "Send [docs]"),
        ({"docs": ["a", "b"], "decisions": [[0, 2, True]]}, "names a row that [docs] lacks"),
        ({"docs": ["a", "b"], "threshold": 0.4}, "with no threshold"),
        ({"docs": ["a", "b"], "fields": ["name"]}, "[name]"),
    ],
)
def test_a_bad_review_is_refused_with_its_cause(sidecar, body, reason):
    response = sidecar.request("POST", "/_qclust/review", body)
    assert (response.status, reason in response.json()["error"]["reason"]) == (400, True)
