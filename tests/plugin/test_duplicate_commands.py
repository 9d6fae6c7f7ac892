"""A data steward's commands: `link`, and `cluster` with --unique, --review and --decisions."""

import csv
import random
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from qclust.files import read_table, to_csv
from qclust_plugin.cli import main
from support.customers import ROWS
from support.workbooks import workbook

NAMES = [{"Name": row["Name"], "Town": row["Town"]} for row in ROWS]  # too little to be sure by


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("names.csv", NAMES)


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def save(name, rows):
    Path(name).write_text(to_csv([list(rows[0]), *(row.values() for row in rows)]), encoding="utf-8")


def load(name):
    return read_table(Path(name).read_bytes(), name, header=True).rows


def test_every_row_of_a_workbook_maps_to_one_clean_row():
    Path("in.xlsx").write_bytes(workbook(Customers=[list(ROWS[0]), *(list(row.values()) for row in ROWS)]))
    run("cluster in.xlsx --metric qgram -o all.xlsx")
    run("cluster in.xlsx --metric qgram --unique -o clean.xlsx")
    rows, clean = load("all.xlsx"), {row["group"]: row for row in load("clean.xlsx")}
    assert (len(rows), len(clean)) == (16, 11)
    assert {row["group"] for row in rows} == set(clean)
    for group, kept in clean.items():
        copies = [row for row in rows if row["group"] == group]
        assert int(kept["copies"]) == len(copies)
        assert all(kept[name] in [copy[name] for copy in copies] for name in ROWS[0])
    assert (clean["3"]["Phone"], clean["3"]["Email"]) == ("0117 496 0048", "d.raman@example.net")


def test_answers_are_obeyed_in_next_months_file_whatever_a_spreadsheet_did_to_the_review():
    run("cluster names.csv --metric qgram --review pairs.csv")
    pairs = load("pairs.csv")
    asked = [(pair["Name [1]"], pair["Town [1]"], pair["Name [2]"], pair["Town [2]"]) for pair in pairs[:2]]
    assert {pair["same"] for pair in pairs} == {""}
    assert all("Name" in pair["agree"] + pair["alike"] + pair["differ"] for pair in pairs)
    overruled = [pair["grouped"] == "no" for pair in pairs[:2]]
    answers = [
        pair | {"same": "Yes" if same else " n", "Name [1]": "1E+05"}
        for pair, same in zip(pairs, overruled, strict=False)
    ]
    save("pairs.csv", answers + pairs[2:])

    save("later.csv", [{"Plan": "basic"} | row for row in [{"Name": "Ida Berg", "Town": "Ely"}, *reversed(NAMES)]])
    result = run("cluster later.csv --metric qgram --decisions pairs.csv --format csv")
    group = {(row["Name"], row["Town"]): row["group"] for row in csv.DictReader(result.stdout.splitlines())}
    assert "Answers obeyed: 2." in result.stderr
    assert [group[pair[:2]] == group[pair[2:]] for pair in asked] == overruled


def test_an_answer_outlasts_a_change_in_a_column_on_which_copies_disagree():
    def month(seed, rows):
        draw = random.Random(seed)
        save("month.csv", [row | {"Balance": f"{draw.uniform(0, 900):.2f}"} for row in rows])

    month(1, ROWS)
    run("cluster month.csv --metric qgram --review pairs.csv")
    pair = next(pair for pair in load("pairs.csv") if "Piotr Kowalczyk" in pair.values())
    save("pairs.csv", [pair | {"same": "yes"}])
    month(2, ROWS)
    assert "obeyed: 1." in run("cluster month.csv --metric qgram --decisions pairs.csv -o out.csv").stderr
    assert len({row["group"] for row in load("out.csv")[:4]}) == 1
    month(2, ROWS[:3] + ROWS[4:])
    assert "obeyed: 0. The other 1" in run("cluster month.csv --metric qgram --decisions pairs.csv").stderr


def test_a_second_review_keeps_the_answers_of_the_first():
    run("cluster names.csv --metric qgram --review pairs.xlsx")
    book = openpyxl.load_workbook("pairs.xlsx")
    book.active["A2"] = "no"
    book.save("pairs.xlsx")
    first = load("pairs.xlsx")[0]
    run("cluster names.csv --metric qgram --review pairs.xlsx --decisions pairs.xlsx")
    assert [pair for pair in load("pairs.xlsx") if pair["key"] == first["key"]] == [first]


def test_a_review_with_no_questions_can_be_read_back():
    save("two.csv", [ROWS[0], ROWS[0]])
    assert "Pairs to review in pairs.csv: 0." in run("cluster two.csv --metric qgram --review pairs.csv").stderr
    assert run("cluster two.csv --metric qgram --decisions pairs.csv").exit_code == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [({"same": "maybe"}, "The answer in line 2 is [maybe]"), ({"same": "no", "key": "7"}, "[key] in line 2")],
)
def test_an_answer_that_cannot_be_read_is_named(change, message):
    run("cluster names.csv --metric qgram --review pairs.csv")
    save("pairs.csv", [load("pairs.csv")[0] | change])
    assert message in run("cluster names.csv --metric qgram --decisions pairs.csv").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cluster names.csv --metric qgram --review names.csv", "Can't read [names.csv] as a review"),
        ("cluster names.csv --metric qgram --review out.csv -o out.csv", "would be lost"),
        ("cluster names.csv --review pairs.csv", "need the qgram metric"),
        ("cluster names.csv --unique", "Give --metric qgram"),
        ("cluster names.csv --metric qgram --unique -o out.json", "csv or xlsx"),
        ("link names.csv names.csv -o names.csv", "would be lost"),
        ("link names.csv names.csv -o out.json", "Can't write a .json file"),
    ],
)
def test_a_mistake_is_refused_and_no_file_is_touched(line, message):
    before = Path("names.csv").read_bytes()
    assert message in run(line).stderr
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_linked_rows_are_side_by_side_with_those_that_found_no_partner():
    save("left.csv", [NAMES[6], NAMES[0]])
    save("right.csv", [{"City": "Leeds", "Name": "Kowalczyk, Marta"}, {"City": "Ely", "Name": "Ida Berg"}])
    assert "Pairs: 1. Rows with no partner: 1 and 1." in run("link left.csv right.csv -o out.xlsx").stderr
    alone, pair, other = load("out.xlsx")
    assert float(pair.pop("score")) > 0.5
    assert pair == NAMES[0] | {"City": "Leeds", "Name (2)": "Kowalczyk, Marta"}
    assert list(alone.values()) == ["Owen Pryce", "Cardiff", "", "", ""]
    assert list(other.values()) == ["", "", "Ely", "Ida Berg", ""]
