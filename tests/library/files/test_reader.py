import csv
import gzip
import io
import json
from datetime import datetime

import openpyxl
import pytest

import qclust
from qclust import InputError
from qclust.files import clustered_csv, read_table

ROWS = [{"name": "Zoë, Jr", "city": "Oslo", "age": "7"}, {"name": "Bo", "city": "", "age": "41"}]
CSV = 'name,city,age\n"Zoë, Jr",Oslo,7\nBo,,41\n'
HITS = [{"_id": str(number), "_source": row} for number, row in enumerate(ROWS)]
LINES = "\n".join(map(json.dumps, ROWS))


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("", CSV),
        ("A.CSV", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", CSV.replace("\n", "\r")),
        ("a.csv", "name;city;age\nZoë, Jr;Oslo;7\n;;\n\nBo;;41"),
        ("a.csv", "sep=:\nname:city:age\nZoë, Jr:Oslo:7\nBo::41"),
        ("a.csv", "Our people,,\n\n" + CSV),
        ("a.csv", f"```csv\n{CSV}```\n"),
        ("a.csv", ' name , city,age,\n"Zoë, Jr", Oslo,7,\nBo,,41,'),
        ("a.txt", "name\tcity\tage\nZoë, Jr\tOslo\t7\nBo\t\t41".encode("utf-16")),
        ("", "name|city|age\n----+----+---\nZoë, Jr|Oslo|7\nBo||41\n(2 rows)\n"),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.json", json.dumps(ROWS, indent=1)),
        ("a.json", json.dumps({"count": 2, "data": ROWS})),
        ("a.json", json.dumps([list(ROWS[0]), *(list(row.values()) for row in ROWS)])),
        ("a.json", LINES),
        ("", LINES + "\n\n"),
        ("", json.dumps({"took": 1, "hits": {"hits": HITS}})),
        ("a.ndjson", "\n".join(map(json.dumps, HITS))),
        (
            "",
            workbook(Cover=[["Hello"]], Data=[["Title"], [], list(ROWS[0]), ["Zoë, Jr", "Oslo", 7], ["Bo", None, 41]]),
        ),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_every_way_of_saving_gives_the_same_rows(name, content):
    assert read_table(content if isinstance(content, bytes) else content.encode(), name).rows == ROWS


@pytest.mark.parametrize(
    "lines",
    [
        ["Smith, John", "Jones, Mary", "Smith, J."],
        ["2024-01-01 10:00:00,123 started", "2024-01-01 10:00:01,456 stopped"],
        ["[Sun Dec 04] ready", '[Sun Dec 04] said "hi'],
    ],
)
def test_plain_lines_are_not_taken_for_a_table(lines):
    assert read_table("\n".join(lines).encode()).rows == [{"text": line} for line in lines]


@pytest.mark.parametrize("names", [["Lee, Ann", "Wu, Bo"], ["Ann Lee; Bo Wu", "Cy Ng; Di Ho"]])
def test_punctuation_in_a_lone_column_is_no_separator(names):
    assert read_table("\n".join(["by", *names]).encode(), "a.csv").rows == [{"by": name} for name in names]


def test_awkward_cells_and_names_are_kept():
    assert read_table(b'a\tb\n"Quoted" title\t5" disk', "a.tsv").rows == [{"a": '"Quoted" title', "b": '5" disk'}]
    assert read_table(b"a,a,\nx,y,z", "a.csv").rows == [{"a": "x", "a (2)": "y", "column 3": "z"}]
    assert read_table(b"1,2\n3,4", "a.csv", header=False).rows[0] == {"column 1": "1", "column 2": "2"}
    assert read_table("name\nZoë".encode("cp1252"), "a.csv", encoding="cp1252").rows == [{"name": "Zoë"}]
    cells = workbook(Data=[["day", "sum"], [datetime(2024, 1, 31), 0.1 + 0.2]])
    assert read_table(cells).rows == [{"day": "2024-01-31", "sum": "0.3"}]


def test_rows_are_numbered_as_the_user_sees_them_and_what_is_left_out_is_said():
    table = read_table(b'Report\n\na,b\n"x\ny",1\n\nz,2\nTotal,3', "a.csv")
    assert table.numbers == [4, 7, 8]
    assert "header is on line 3" in table.notes[0]
    assert "Line 8 looks like a total" in table.notes[1]
    assert "Line 2 looks like units" in read_table(b"a,b\n,kg\nx,1\ny,2", "a.csv").notes[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b" \n", "is empty"),
        ("a.csv", b"a,b\n", "no rows"),
        ("a.csv", b"a,b\n1,2\n3,4,5\n6,7", "Line 3 has 3 values"),
        ("a.csv", b'a,b\nx,y\n"open,2\nz,3', "Line 3 has a stray or unclosed"),
        ("a.csv", b"Ann,7\nBo,41", "should name the columns"),
        ("a.csv", "name\nZoë\n".encode("cp1252"), "Line 2 is not UTF-8"),
        ("a.csv", b"a\n" + b"x\n" * 11, "11 rows, and at most 10"),
        ("a.gz", gzip.compress(b"x" * 100_001), "more than 0.1 MB"),
        ("a.jsonl", b'{"a": 1}\n{"a": ', "Line 2, column 7"),
        ("a.json", b"[1, 2]", r"Record 1 is \[1\]"),
        ("a.json", b"[" * 50_000, "nested too deeply"),
        ("a.json", b'{"error": {}, "status": 404}', "engine's error"),
        ("a.xlsx", b"PK\x03\x04 and no more", "workbook can't be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read_table(content, name, max_rows=10, max_bytes=100_000)


def test_the_export_keeps_every_row_and_runs_no_formula():
    rows = [{"name": "=1+1 apples", "cluster": -5}, {"name": "@pear", "tags": ["a"]}, {"name": "=1+1 apples"}]
    table = read_table(json.dumps(rows).encode())
    text = clustered_csv(table, qclust.cluster(table.rows, metric="qgram", fields=["name"]))
    assert list(csv.reader(io.StringIO(text))) == [
        ["name", "cluster", "tags", "cluster (2)", "likeness"],
        ["'=1+1 apples", "-5", "", "'=1+1 apples", "1.000"],
        ["'@pear", "", '["a"]', "", ""],
        ["'=1+1 apples", "", "", "'=1+1 apples", "1.000"],
    ]
