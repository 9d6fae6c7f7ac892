"""`qclust.link` pairs the rows of two tables."""

import pytest

import qclust
from qclust.records.alignment import align
from support.customers import ROWS

LEFT = [ROWS[row] for row in (0, 4, 6, 8, 10, 13, 15)]
RIGHT = [
    dict(zip(("points", "tel", "given", "family", "address"), values, strict=True))
    for values in [
        (310, "0118 4960266", "Sam", "Adeyemi", "42 Orchard Way, Reading"),
        (12, "0141 4960977", "John", "Smith", "201 Canal Street, Glasgow"),
        (75, "0113 4960721", "Marta", "Kowalczyk", "14 Birch Ave, Leeds"),
        (940, "", "Tomas", "O'Briain", "7 Abbey Lane, Belfast"),
        (58, "0117 4960592", "Aiko", "Tanaka", "9 Quarry Close, Bristol"),
        (203, "0117 4960048", "Devi", "Raman", "3 Quarry Close, Bristol"),
    ]
]
PAIRS = [(0, 2), (1, 5), (4, 3), (5, 0)]


def test_tables_with_other_columns_are_linked_either_way_round():
    links = qclust.link(LEFT, RIGHT)
    assert [(link.left, link.right) for link in links] == PAIRS
    assert all(0.5 < link.score <= 1 for link in links)
    assert sorted((link.right, link.left) for link in qclust.link(RIGHT, LEFT)) == PAIRS


def test_columns_are_aligned_by_their_content():
    tables = ({name: [str(row[name]) for row in rows] for name in rows[0]} for rows in (LEFT, RIGHT))
    fields = [{name for _, name in field} - {"Email"} for field in align(*tables)]
    assert fields == [{"Name", "given", "family"}, {"Phone", "tel"}, {"Street", "Town", "address"}]


def test_a_row_is_in_one_pair_at_most():
    links = qclust.link(["Acme Tools", "Acme Tools", "Acme Tool", "Borg Bakery"], ["acme tools", "ACME TOOLS", None])
    assert links == [(0, 0, 1), (1, 1, 1)]


def test_fields_name_the_columns_of_both_tables():
    assert (3, 1, 1) in qclust.link(LEFT, RIGHT, fields=["Name", "given", "family"])


@pytest.mark.parametrize("other", [[], [""], [{}], ["zzz"], [{"x": None}]], ids=repr)
def test_tables_with_nothing_in_common_have_no_links(other):
    assert qclust.link(LEFT, other) == qclust.link(other, LEFT) == []


@pytest.mark.parametrize(
    ("fields", "message"),
    [(["Name"], "Name some of both"), (["Nane"], r"Did you mean \[Name\]"), (["Name^2", "given"], "no boosts")],
)
def test_fields_that_cannot_be_compared_are_refused(fields, message):
    with pytest.raises(qclust.InputError, match=message):
        qclust.link(LEFT, RIGHT, fields=fields)
