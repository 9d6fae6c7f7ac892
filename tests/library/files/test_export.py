"""An export gives back the user's own rows."""

import csv
import io
import json

import pytest

import qclust
from qclust import Cluster, InputError, Tree
from qclust.files import clustered_rows, read_table, to_csv, to_xlsx, unique_rows
from support.workbooks import cells_of, workbook

NO_CLUSTERS = Tree(clusters=[], other=[], fields=[])


def clustered_csv(table, tree):
    return to_csv(clustered_rows(table, tree), table.layout.separator or ",")


def exported(content, name="a.csv"):
    table = read_table(content if isinstance(content, bytes) else content.encode(), name)
    return clustered_csv(table, NO_CLUSTERS).splitlines()


def one_cell(text):
    return read_table(json.dumps([text]).encode())


def test_the_export_keeps_every_row_and_runs_no_formula():
    rows = [{"name": "=1+1 apples", "cluster": -5}, {"name": "@pear", "tags": ["a"]}, {"name": "=1+1 apples"}]
    table = read_table(json.dumps(rows).encode())
    text = clustered_csv(table, qclust.cluster(table.rows, metric="qgram", fields=["name"]))
    assert list(csv.reader(io.StringIO(text))) == [
        ["name", "cluster", "tags", "cluster (2)", "likeness", "group"],
        ["'=1+1 apples", "-5", "", "'=1+1 apples", "1.000", "1"],
        ["'@pear", "", '["a"]', "", "", "2"],
        ["'=1+1 apples", "", "", "'=1+1 apples", "1.000", "1"],
    ]


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_the_header_the_spaces_the_blank_rows_and_the_separator_come_back(separator):
    lines = [",name ,age,age", ",,,", "0,  Ann Lee ,7, ", ",,,", ",,,", "1,Bo, 41,2", ",,,"]
    lines = [line.replace(",", separator) for line in lines]
    added = [
        more.replace(",", separator) for more in [",cluster,likeness,group", ",,,", ",,,1", ",,,", ",,,", ",,,2", ",,,"]
    ]
    assert exported("\n".join(lines)) == [line + more for line, more in zip(lines, added, strict=True)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", " Ann Lee\n\nBo Wu\n"),
        ("a.csv", 'text\n Ann Lee\n""\nBo Wu\n'),
        ("a.json", '[" Ann Lee", null, "Bo Wu"]'),
        ("a.xlsx", workbook(Data=[["text"], [" Ann Lee"], [], ["Bo Wu"]])),
    ],
    ids=["lines", "csv", "json", "xlsx"],
)
def test_a_blank_row_keeps_its_place_in_every_format(name, content):
    assert exported(content, name) == ["text,cluster,likeness,group", " Ann Lee,,,1", ",,,", "Bo Wu,,,2"]


@pytest.mark.parametrize("text", ["+44 20 7119 2131", "+1 (617) 555-0100", "-", "--", "-5", "-1.5e3", "-12%", "a=b"])
def test_what_a_spreadsheet_wouldnt_run_gains_no_apostrophe(text):
    assert clustered_csv(one_cell(text), NO_CLUSTERS).splitlines()[1] == f"{text},,,1"


@pytest.mark.parametrize("text", ["=1", "-2+3", "+1-555-0100", "-A1", "+SUM(1 2)", "@A1", " =A1", "\t=A1", "-1 2+A1"])
def test_what_it_would_run_stays_text(text):
    assert clustered_csv(one_cell(text), NO_CLUSTERS).splitlines()[1] == f"'{text},,,1"


def test_so_does_what_it_would_run_after_splitting_at_another_separator():
    assert exported("name\tn\nAnn,=1+1\t5,-\nBo, @home\t6,-1", "a.tsv")[1:] == [
        "Ann,'=1+1\t5,-\t\t\t1",
        "Bo, @home\t6,-1\t\t\t2",
    ]


def test_a_workbook_has_only_text_cells_but_for_the_group_and_reads_back_the_same():
    texts = ["=1+1", "02139", "1.10", "+44 20 7119 2131", " a\x1b[2J\r\nb ", "#N/A"]
    table = read_table(json.dumps([{"n": 1, "text": text} for text in texts] + [None, {"n": 2}]).encode())
    data = to_xlsx(clustered_rows(table, NO_CLUSTERS))
    cells = list(cells_of(data))
    assert {(cell.data_type, cell.number_format) for row in cells for cell in row[:-1] if cell.value} == {("s", "@")}
    assert [row[-1].value for row in cells] == ["group", 1, 2, 3, 4, 5, 6, None, 7]
    again = read_table(data)
    assert ([row["text"] for row in again.rows], again.blanks) == ([*texts, ""], {6: 1})


def test_a_cell_too_long_for_a_workbook_is_refused_and_not_cut():
    with pytest.raises(InputError, match="Row 2 doesn't fit"):
        to_xlsx(clustered_rows(one_cell("x" * 32_768), NO_CLUSTERS))


def test_a_unique_row_is_the_most_typical_with_only_its_blanks_filled():
    lines = [
        "name,phone,town,note",
        "Bo Wu,,,N/A",
        "Ann Lea,555,Ely,-",
        "Ann Lee, ,n/a,",
        "Anne Lee,777,Hove,",
        "A. Lee,777,,",
    ]
    ann = Cluster(label="Ann Lee", terms=[], members=[2, 1, 3, 4], likeness=[1] * 4)
    assert list(
        map(list, unique_rows(read_table("\n".join(lines).encode()), Tree(clusters=[ann], other=[0], fields=[])))
    ) == [
        ["name", "phone", "town", "note", "copies", "group"],
        ["Bo Wu", "", "", "N/A", 1, 1],
        ["Ann Lee", "777", "Ely", "", 4, 2],
    ]
