"""Telling the header and the separator."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qclust import InputError
from qclust.files import read_table

PEOPLE = "Ann Lee,Oslo,7\nBo Wu,Leeds,41\nCy Ng,Malmö,12\n"
WORDS = "Ann,Oslo,Norway\nBo,Leeds,England\nCy,Malmö,Sweden\n"


def read(text, name="a.csv", **how):
    return read_table(text.encode(), name, **how)


def values(table):
    return [list(row.values()) for row in table.rows]


@pytest.mark.parametrize(
    "text",
    [
        "name,city,age\n" + PEOPLE,
        "Name,City,Age\n" + PEOPLE,
        "name,city,country\n" + WORDS,
        "Country,2019,2020\nNorway,12,13\nSweden,140,15\n",
        "weight\n1.5\n2\n",
    ],
)
def test_a_header_that_is_unlike_the_rows_below_needs_no_note(text):
    table = read(text)
    assert (table.columns(), table.notes) == (text.split("\n")[0].split(","), [])


@pytest.mark.parametrize("table", ["name,city,age\n" + PEOPLE, "Name,City,Country\n" + WORDS])
@pytest.mark.parametrize(
    "above",
    [
        "Our people",
        "Our people,,\n,,",
        "Our people,March 2026",
        "Our people,Second draft,",
        "Who,,What",
        "# exported 2026-03-01",
        "# exported 2026-03-01, 10:00, by Ann",
        "# exported 2026-03-01, 10:00, by Ann, in Oslo\n# source: payroll",
    ],
)
def test_what_stands_above_the_header_is_left_out_and_named(above, table):
    found = read(f"{above}\n{table}")
    assert found.rows == read(table).rows
    assert found.notes[0].startswith("Left out line")


@pytest.mark.parametrize(
    "text",
    [
        "# exported 2026-03-01\ncompany\nAcme Tools\nZenith Opticians\n",
        "# exported 2026-03-01, by Ann\ncompany,town\nAcme Tools,Leith\nZenith Opticians,Ely\n",
        "Our suppliers\n\ncompany\nAcme Tools\nZenith Opticians\n",
        "Suppliers,Draft,\ncompany,rank,note\nAcme Tools,1,\nZenith Opticians,2,\n",
    ],
)
def test_a_title_is_found_above_a_narrow_or_sparse_table_too(text):
    assert [row["company"] for row in read(text).rows] == ["Acme Tools", "Zenith Opticians"]


@pytest.mark.parametrize(
    "text",
    [
        PEOPLE,
        "Acme Tools\nZenith Opticians\nAcme Tools\nAcme Tools Ltd\n",
        "apple\npear\nplum\n",
        "北京\n上海\n",
        "IBM\nAcme Tools\nIBM\nZenith Opticians\n",
        "Ann,Oslo\nBo,Leeds\nAnn,Oslo\n",
        "Ann,Oslo\nBo,Leeds\nCy,Oslo\n",
        "ann@example.org,Ann Lee,2026-03-01\nbo@example.org,Bo Wu,2026-03-02\n",
        "2026-03-12 10:00:00,INFO,session opened\n2026-03-12 10:00:07,WARN,volume nearly full\n",
        "The printer is out of paper,Ann\nMy screen stays dark after lunch,Bo\n",
    ],
)
def test_a_first_row_like_those_below_is_a_record_and_so_are_its_copies(text):
    table = read(text)
    assert values(table) == [line.split(",") for line in text.splitlines()]
    assert "If it names the columns, use --header." in table.notes[0]


@pytest.mark.parametrize("separator", [",", "|", "\t", ";"])
@pytest.mark.parametrize("name", ["app.txt", "app.log", ""])
def test_a_delimited_log_keeps_every_line(name, separator):
    lines = [separator.join(["ERROR", "mailer", "relay refused message"])] * 2
    lines += [separator.join(["INFO", "auth", "session opened"]), lines[0]]
    assert values(read("\n".join(lines), name)) == [[line] for line in lines]


def test_a_header_in_doubt_is_named_with_the_way_to_overrule_it():
    assert read(WORDS).notes == ["Read line 1 [Ann, Oslo, Norway] as the header. If it is a record, use --no-header."]
    for header, count in ((False, 3), (True, 2)):
        table = read(WORDS, header=header)
        assert (len(table.rows), table.notes) == (count, [])


def test_a_latin_header_differs_from_a_script_without_capitals():
    assert read("city\n北京\n上海\n").columns() == ["city"]


def test_a_header_may_start_like_a_comment():
    assert read("# of items,price\n3,1.50\n4,2.00\n").columns() == ["# of items", "price"]


def test_a_repeated_header_is_left_out_and_named():
    table = read(f"name,city,age\n{PEOPLE}" * 2)
    assert table.numbers == [2, 3, 4, 6, 7, 8]
    assert table.notes == ["Left out line 5, where the header is repeated."]


@pytest.mark.parametrize("header", [None, True])
def test_a_data_frame_leaves_its_index_unnamed(header):
    table = read(",text\n0,Printer jams\n1,Screen is dark\n", header=header)
    assert table.rows == [{"column 1": "0", "text": "Printer jams"}, {"column 1": "1", "text": "Screen is dark"}]


@pytest.mark.parametrize("written_with", [",", ";"])
@pytest.mark.parametrize(
    "cells",
    [
        ["Jams; again", "Dark, then blue", "Slow; very slow", "Hot; loud", "Dead"],
        ["Lee, A.; Wu, B.", "Ng, C.; Ho, D.", "Li, E."],
        ["Red;Blue", "Green;Pink", "Grey;Teal"],
    ],
)
def test_a_lone_column_keeps_its_commas_and_semicolons(cells, written_with):
    text = io.StringIO()
    csv.writer(text, delimiter=written_with).writerows([cell] for cell in ["text", *cells])
    assert read(text.getvalue()).rows == [{"text": cell} for cell in cells]


QUICK = settings(max_examples=200, deadline=None, derandomize=True, database=None)
CELLS = st.text('Aab1 ,;|\t"\n#', max_size=6)


@QUICK
@given(st.lists(CELLS, min_size=2, max_size=6), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_quotes_is_read_back(cells, separator):
    rows, text = [[f"x{cell}", str(number)] for number, cell in enumerate(cells)], io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["Text", "Rank"], *rows])
    assert values(read(text.getvalue())) == rows


@QUICK
@given(st.lists(st.text("Aab1 ,;#", max_size=6), max_size=8))
def test_every_line_is_a_record_or_the_header_or_is_named_in_a_note(lines):
    try:
        table = read("\n".join(lines))
    except InputError:
        return
    filled = {number for number, line in enumerate(lines, 1) if line.replace(table.layout.separator or " ", "").strip()}
    missing = filled - {*table.numbers, table.layout.header_row}
    left_out = " ".join(note for note in table.notes if note.startswith("Left out"))
    assert all(str(number) in left_out for number in sorted(missing)[:5])
