import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from qclust import Options
from qclust_plugin.cli import main
from support.workbooks import cells_of

PEOPLE = """Name,City,Who
Ada Lovelace,London,ada
"Lovelace, Ada",London,aDA
Alan Turing,Wilmslow,alan
Alan M. Turing,Wilmslow,alan
[red]Grace\x1b[2J Hopper,Arlington,grace
[red]Grace\x1b[2J Hopper,Arlington,
Edsger Dijkstra,Nuenen,edsger
"""


@pytest.fixture(autouse=True)
def people(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("people.csv").write_text(PEOPLE)


def run(line, stdin=None):
    return CliRunner().invoke(main, line.split(), stdin, catch_exceptions=False)


def test_the_tree_shows_text_as_text():
    output = run("cluster people.csv --metric qgram --fields name,city").stdout
    assert "2 [red]Grace [2J Hopper · Arlington" in output
    assert "1 Other" in output


def test_json_from_standard_input():
    tree = json.loads(run("cluster - --metric qgram --fields Name^2 --fields City --format json", PEOPLE).stdout)
    assert sorted(sorted(cluster["members"]) for cluster in tree["clusters"]) == [[0, 1], [2, 3], [4, 5]]
    assert tree["other"] == [6]


def test_a_csv_file_is_marked_as_utf8_for_excel():
    run("cluster people.csv --metric qgram -o out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfName,City,Who,cluster,likeness,group\r\n")


@pytest.mark.parametrize(("name", "start"), [("out.HTM", "<!doctype html"), ("out.txt", "rows: 7"), ("out", "rows: 7")])
def test_the_name_of_the_output_sets_its_format(name, start):
    run(f"cluster people.csv --metric qgram -o {name}")
    assert Path(name).read_text().lower().startswith(start)


def test_a_workbook_or_tabs_can_be_written():
    run("cluster people.csv --metric qgram --fields name -o out.xlsx")
    header, first, second, *_ = ([cell.value for cell in row] for row in cells_of(Path("out.xlsx").read_bytes()))
    assert header == ["Name", "City", "Who", "cluster", "likeness", "group"]
    assert (second[:3], second[3]) == (["Lovelace, Ada", "London", "aDA"], first[3])
    run("cluster people.csv --metric qgram -o out.tsv")
    assert Path("out.tsv").read_text("utf-8-sig").startswith("Name\tCity\t")


def test_what_was_assumed_is_said_and_flags_overrule_it():
    text = "Ada:London\nAda:Leeds\nAlan:Ely\n"
    assert "use --header" in run("cluster - --input csv --metric qgram", text).stderr
    result = run("cluster - --separator : --header-row 2 --metric qgram --format csv", text)
    assert result.stdout.startswith("Ada:Leeds:cluster")
    assert result.stderr == "Left out line 1, above the table.\n"


def test_a_member_is_shown_by_its_title_first():
    rows = (
        "body,subject\nThe printer is out of paper,Printer jams on page two\nThe printer has no toner,Printer is dead\n"
    )
    assert "page two · The printer is out" in run("cluster -", rows).stdout


def test_every_option_is_a_flag():
    output = run("cluster --help").stdout
    assert [name for name in Options.schema() if f"--{name.replace('_', '-')}" not in output] == []


@pytest.mark.parametrize(
    ("line", "stdin", "message"),
    [
        ("cluster -", "", "empty"),
        ("cluster -", "x\n" * 100_001, "at most 100,000"),
        ("cluster people.csv --fields Nmae", None, "no column [Nmae]. Did you mean [Name]?"),
        ("cluster people.csv --threshold -1", None, "[threshold]"),
        ("cluster people.csv --metric euclidean", None, "No column suits"),
        ("cluster people.csv -o out.xls", None, "Can't write a .xls file"),
        ("cluster people.csv --format xlsx", None, "Name its file with --output"),
        ("cluster people.csv -o out.csv.gz", None, "Can't write a .gz file"),
        ("cluster people.csv -o ./people.csv", None, "would be lost"),
        ("cluster -", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary, not text"),
        ("learn-threshold people.csv", None, "start with --write-sample"),
        ("learn-threshold people.csv --label entity", None, "no column [entity]"),
        ("learn-threshold people.csv --label Who --fields Who", None, "give the answer away"),
        ("learn-threshold people.csv --write-sample people.csv", None, "exists"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_gets_one_line(line, stdin, message):
    result = run(line, stdin)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_the_learned_flags_group_the_file():
    output = run("learn-threshold people.csv --label who --metric qgram").stdout
    assert "█" in output
    assert "F 1.000 on 6 labels" in output
    tree = json.loads(run(f"cluster people.csv --format json {output.split('Use: ')[1]}").stdout)
    assert (len(tree["clusters"]), tree["fields"]) == (3, ["Name", "City"])


def test_a_sample_can_be_a_workbook():
    run("learn-threshold people.csv --metric qgram --label Who --write-sample sample.xlsx")
    output = run("learn-threshold people.csv --metric qgram --label who --labels sample.xlsx").stdout
    assert "F 1.000 on 5 labels" in output  # the sample has one of the two equal rows


def test_a_written_sample_is_labelled_and_read_back():
    run("learn-threshold people.csv --metric qgram --write-sample sample.csv")
    with open("sample.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    with open("sample.csv", "w") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"label": row["City"]} for row in reversed(rows))
    assert "F 1.000 on 7 labels" in run("learn-threshold people.csv --metric qgram --labels sample.csv").stdout
