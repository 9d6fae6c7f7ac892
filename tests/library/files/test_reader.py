import gzip
import json
import subprocess
import sys

import pytest

from qclust import InputError
from qclust.files import read_table
from support.workbooks import workbook

ROWS = [{"name": "Zoë, Jr", "city": "Oslo", "age": "7"}, {"name": "Bo", "city": "", "age": "41"}]
CSV = 'name,city,age\n"Zoë, Jr",Oslo,7\nBo,,41\n'
HITS = [{"_id": str(number), "_source": row} for number, row in enumerate(ROWS)]
LINES = "\n".join(map(json.dumps, ROWS))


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
        ("a.csv", ' name , city,age,\n"Zoë, Jr",Oslo,7,\nBo,,41,'),
        ("a.csv", 'city, name, age\nOslo, "Zoë, Jr", 7\n, Bo, 41'),
        ("a.csv", CSV.encode("cp1252")),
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
    assert read_table(b"Ann\0\0\nBo").rows == [{"text": "Ann\0\0"}, {"text": "Bo"}]
    assert read_table(b'a\tb\n"Quoted" title\t5" disk', "a.tsv").rows == [{"a": '"Quoted" title', "b": '5" disk'}]
    assert read_table(b"a,a,\n1,2,z", "a.csv").rows == [{"a": "1", "a (2)": "2", "column 3": "z"}]
    assert read_table(b"1,2\n3,4", "a.csv", header=False).rows[0] == {"column 1": "1", "column 2": "2"}


def test_rows_are_numbered_as_the_user_sees_them_and_what_is_left_out_is_said():
    table = read_table(b'Report\n\na,b\n"x\ny",1\n\nz,2\nTotal,3', "a.csv")
    assert table.numbers == [4, 7, 8]
    assert "Left out line 1," in table.notes[0]
    assert "Line 8 looks like a total" in table.notes[1]
    assert "Line 2 looks like units" in read_table(b"a,b\n,kg\nx,1\ny,2", "a.csv").notes[-1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b" \n", "is empty"),
        ("a.csv", b"a,b\n", "no rows"),
        ("a.csv", b"a,b\n1,2\n3,4,5\n6,7", "Line 3 has 3 values"),
        ("a.csv", b'a,b\nx,y\n"open,2\nz,3', "Line 3 has a stray or unclosed"),
        ("a.csv", b"Name\n" + b"x\n" * 11, "11 rows, and at most 10"),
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


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"encoding": "utf-8"}, "Line 2 is not UTF-8"),
        ({"encoding": "klingon"}, "is unknown"),
        ({"separator": "ab"}, "Give one character"),
        ({"header": 9}, "Line 9 is blank or past the end"),
    ],
)
def test_a_choice_that_doesnt_fit_is_refused(how, message):
    with pytest.raises(InputError, match=message):
        read_table(CSV.encode("cp1252"), "a.csv", **how)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Zoë"),
        ("cp1252", "Muñoz"),
        ("cp1252", "Tea at £2.50"),
        ("cp1252", "François Lefèvre, Besançon"),
        ("cp1252", "Jürgen Weiß, Köln"),
        ("cp1252", "Søren Ågård, Tromsø"),
        ("cp1252", "João Conceição, São Paulo"),
        ("cp1252", "It doesn’t print – “urgent”, 20 €"),
        ("cp1251", "Иван Петров, Москва; Анна Смирнова, Казань"),
        ("cp932", "山田太郎、東京都渋谷区。佐藤はなこ、大阪市"),
    ],
)
def test_a_short_windows_file_is_read_and_its_encoding_is_named(encoding, text):
    table = read_table(f'id,text\r\n1,"{text}"\r\n'.encode(encoding), "a.csv")
    assert table.rows == [{"id": "1", "text": text}]
    assert table.layout.encoding == encoding
    assert [f"read as {encoding}" in note for note in table.notes] == [True]


def test_what_was_assumed_is_plain_data_and_can_be_overruled():
    data = b"Our people\n\nname;age\nAnn;7\nBo:x;41\n"
    layout = read_table(data, "a.csv").layout
    assert (layout.input, layout.encoding, layout.separator, layout.header_row) == ("csv", "utf-8", ";", 3)
    assert read_table(data, "a.csv", header=4).rows == [{"Ann": "Bo:x", "7": "41"}]
    assert read_table(data, "a.csv", header=3, separator="none").rows[0] == {"name;age": "Ann;7"}
    assert read_table(b"name:age\nAnn:7", separator=":").rows == [{"name": "Ann", "age": "7"}]
    assert read_table(b"Name\nAnn", header=True).rows == [{"Name": "Ann"}]


def test_the_library_loads_the_reader_only_on_demand_and_it_needs_no_server():
    program = (
        "import sys, qclust; assert 'qclust.files' not in sys.modules; import qclust.files;"
        "assert not {'qclust_index', 'qclust_plugin', 'openpyxl'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)
