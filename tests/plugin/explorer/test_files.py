"""Files in and out of the browser, and text that must stay text."""

import csv
import io
import json
import re
from pathlib import Path

from playwright.sync_api import expect

from qclust import files
from support.searching import jaguars
from support.workbooks import cells_of, workbook

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script></title></style>"
FORMULA = '=HYPERLINK("x") @SUM(A1)'
HOSTILE = [{"title": text, "=note": text} for text in (MARKUP, MARKUP, FORMULA, FORMULA)]


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def rows_of(text, separator=","):
    return list(csv.DictReader(io.StringIO(text), delimiter=separator))


def test_upload_drill_down_and_export(explorer, index):
    docs = [doc | {"2024": "x"} for doc in jaguars(45)]
    explorer.open(index=index).upload("jaguars.csv", as_csv(docs, ";").encode())
    counts = explorer.counts()
    assert list(counts.values()) == [15, 15, 15]

    rows = rows_of(explorer.export("CSV"), ";")
    assert list(rows[0]) == [*docs[0], "cluster", "likeness", "group"]
    assert [row["text"] for row in rows] == [doc["text"] for doc in docs]
    assert len({(row["topic"], row["cluster"].split(" > ")[0]) for row in rows}) == 3
    exported = json.loads(explorer.export("JSON"))
    assert {cluster["label"]: len(cluster["members"]) for cluster in exported["tree"]["clusters"]} == counts

    explorer.click(explorer.clusters.last)
    explorer.click("Cluster these again")
    assert len({row["topic"] for row in rows_of(explorer.export("CSV"), ";")}) == 1
    explorer.search("Rainforest")
    expect(explorer.facets.first).to_have_text(f"All rows{sum('rainforest' in str(doc) for doc in docs)}")
    explorer.page.reload()
    expect(explorer.blank).to_contain_text("Open the file again")


def test_a_dropped_file_keeps_its_long_numbers(explorer, index):
    page = explorer.open(index=index).page
    text = json.dumps([doc | {"n": 2**63 - 1 - doc["n"]} for doc in jaguars(12)])
    drag = "text => { const drag = new DataTransfer(); drag.items.add(new File([text], 'ids.json')); return drag }"
    dropped = {"dataTransfer": page.evaluate_handle(drag, text)}
    page.dispatch_event("body", "dragenter", dropped)
    page.get_by_text("Drop to cluster").dispatch_event("drop", dropped)
    expect(explorer.hits.first).to_contain_text(f"n: {2**63 - 1}")
    assert [int(row["n"]) for row in rows_of(explorer.export("CSV"))] == [2**63 - 1 - n for n in range(12)]


def test_a_file_that_cant_be_read_names_the_cause(explorer, index):
    explorer.open(index=index).upload("empty.csv", b"\n")
    expect(explorer.blank).to_contain_text("The file is empty")
    explorer.forgive_refusals()


def test_a_pdf_is_named_and_offers_no_controls(explorer, index):
    explorer.open(index=index).upload("report.pdf", b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj\n\x81\x8d\x90\x9d")
    expect(explorer.blank).to_contain_text("This is a PDF")
    expect(explorer.blank.get_by_role("button")).to_have_text(["Open a file"])
    explorer.forgive_refusals()


def test_the_sheet_the_header_and_the_columns_can_be_chosen(explorer, index):
    orders = [["item", "price"], *([f"Thing {n}", n] for n in range(9))]
    people = [["Ann", "Leith"], ["Ann", "York"], ["Bo", "York"]]
    page = explorer.open(index=index).page
    explorer.upload("book.xlsx", workbook(Orders=orders, People=people))
    expect(page.locator("p.note").last).to_contain_text("“Sheet” chooses another")
    explorer.click("Rows and columns…")
    expect(explorer.dialog.locator("th")).to_have_text(["item", "price"])
    explorer.dialog.get_by_label("Sheet").select_option("People")
    explorer.dialog.get_by_label("Header").select_option("Row 1")
    expect(explorer.dialog.locator("th")).to_have_text(people[0])
    explorer.dialog.get_by_label("Header").select_option("None")
    expect(explorer.dialog.locator("td")).to_have_text([cell for row in people for cell in row])
    explorer.dialog.get_by_role("checkbox").last.check()
    column = explorer.dialog.locator("th").last.text_content()
    explorer.click("Apply")
    expect(explorer.hits).to_have_count(3)
    expect(page.locator("#chosen")).to_have_text(column)


def test_a_file_that_cant_be_read_as_assumed_can_be_read_another_way(explorer, index):
    explorer.open(index=index).upload("notes.csv", b"name,town\nAcme,Leith\nZenith,York\nAcme, Ltd,Leith\n")
    expect(explorer.blank).to_contain_text("or use “Separator” or “Header”.")
    explorer.click("Rows and columns…")
    explorer.dialog.get_by_label("Separator").select_option("None")
    explorer.click("Apply")
    expect(explorer.hits.last).to_contain_text("Acme, Ltd,Leith")
    explorer.forgive_refusals()


def test_the_page_has_a_control_for_every_flag_that_the_reader_names(explorer, index):
    sources = "".join(path.read_text() for path in Path(files.__file__).parent.glob("*.py"))
    named = re.findall(r"--[a-z][a-z-]+(?: jsonl)?", sources)
    assert "--sheet" in named
    reword = "async text => (await import('./static/js/reading.js')).withoutFlags(text)"
    assert "--" not in explorer.open(index=index).page.evaluate(reword, ", ".join(named))


def test_a_search_ignores_accents(explorer, index):
    explorer.open(index=index).upload("names.csv", "name,town\nMuñoz,León\nMunro,Oban\n".encode())
    explorer.search("munoz")
    expect(explorer.hits).to_have_text([re.compile("Muñoz")])


def test_an_export_holds_the_rows_that_were_chosen(explorer, index):
    explorer.open(index=index).upload("jaguars.csv", as_csv(jaguars(45)).encode())
    explorer.search("NOT topic:team")
    explorer.click(explorer.settled().clusters.first)
    label = explorer.title.text_content()
    for choice, count in (f"Only “{label}”", 15), ("All these results", 30), ("The whole file", 45):
        explorer.click("Export")
        explorer.page.get_by_label(re.compile(rf"{re.escape(choice)}\s*{count} rows")).check()
        explorer.page.keyboard.press("Escape")
        rows = rows_of(explorer.export("CSV"))
        assert len(rows) == count
        assert len({row["cluster"].split(" > ")[0] for row in rows}) == count / 15


def test_a_windows_file_is_read_and_given_back_as_it_was(explorer, index):
    explorer.open(index=index).upload("cafes.csv", ";name\n0; Café Noir\n;\n1;Zenith\n".encode("cp1252"))
    expect(explorer.page.locator("p.note", has_text="read as cp1252")).to_be_visible()
    own = [["", "name"], ["0", " Café Noir"], ["", ""], ["1", "Zenith"]]
    assert [line.split(";")[:2] for line in explorer.export("CSV").splitlines()] == own
    assert [[cell.value or "" for cell in row[:2]] for row in cells_of(explorer.download("Excel"))] == own


def test_markup_and_formulas_stay_text(explorer, new_explorer, make_index):
    page = explorer.open(index=make_index(HOSTILE), mode="records", field="title").page
    assert explorer.counts() == {MARKUP: 2, FORMULA: 2}
    assert sorted(page.locator(".tile .name").all_text_contents()) == [MARKUP, FORMULA]

    header, *rows = csv.reader(io.StringIO(explorer.export("CSV")))
    assert header == ["_id", "title", "'=note", "cluster", "group"]
    assert {cell for row in rows for cell in row[1:-1]} == {MARKUP, f"'{FORMULA}"}
    assert {doc["title"] for doc in json.loads(explorer.export("JSON"))["docs"]} == {MARKUP, FORMULA}

    report = new_explorer().page
    report.set_content(explorer.export("HTML report"))
    assert sorted(report.locator("summary b").all_text_contents()) == [MARKUP, FORMULA]
    expect(report.locator("svg path[style]")).to_have_count(2)
    expect(report.locator("img, script")).to_have_count(0)

    explorer.click(page.get_by_role("radio", name="Topics"))
    assert set(explorer.hits.locator("h3").all_text_contents()) == {MARKUP, FORMULA}
    expect(page.locator("main :is(img, script)")).to_have_count(0)


def test_the_browser_enforces_the_policy(explorer, index):
    page = explorer.open(index=index).page
    attempt = "() => { try { document.body.innerHTML = '<b>x</b>' } catch (error) { return error.name } }"
    assert page.evaluate(attempt) == "TypeError"
    assert "TrustedHTML" in explorer.console.pop()
