"""Excel and OpenDocument workbooks."""

import io
import struct
import subprocess
import sys
import zipfile
from datetime import datetime, time
from pathlib import Path

import pytest

from qclust import InputError
from qclust.files import read_table
from support.workbooks import workbook

# LibreOffice saved these from one .xlsx file, whose largest sheet is hidden.
SAVED = [Path(__file__).with_name(f"people.{suffix}") for suffix in ("xls", "ods")]


def rezipped(data, name, old, new):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(changed, "w") as archive:
        assert old in source.read(name)
        for part in source.namelist():
            archive.writestr(part, source.read(part).replace(old, new, 1) if part == name else source.read(part))
    return changed.getvalue()


def ods_with(cell, rows_between):
    """The saved .ods file, with one more row far below its table."""
    gap = f'<table:table-row table:number-rows-repeated="{rows_between}"><table:table-cell/></table:table-row>'
    return rezipped(SAVED[1].read_bytes(), "content.xml", b"</table:table>", f"{gap}{cell}</table:table>".encode())


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ((2139, "00000"), "02139"),
        ((1234567, "00000"), "1234567"),
        ((21391234, r"00000\-0000"), "02139-1234"),
        ((12, '"INV-"0000'), "INV-0012"),
        ((5550100, r"[<=9999999]###\-####;\(###\)\ ###\-####"), "555-0100"),
        ((6175550100, r"[<=9999999]###\-####;\(###\)\ ###\-####"), "(617) 555-0100"),
        ((1.1, "0.00"), "1.10"),
        ((1.234, "0.00"), "1.234"),
        ((-1234.5, '"$"#,##0.00_);[Red]("$"#,##0.00)'), "-1234.50"),
        ((1234, "#,##0"), "1234"),
        ((0.25, "0.0%"), "0.25"),
        (0.1 + 0.2, "0.3"),
        (datetime(2024, 1, 31), "2024-01-31"),
        (datetime(2024, 1, 31, 9, 30), "2024-01-31T09:30:00"),
        (time(9, 30), "09:30:00"),
        (True, "true"),
        ("two_x000D_\nlines", "two\r\nlines"),
        ("#N/A", ""),
    ],
    ids=str,
)
def test_a_code_is_read_as_it_is_shown_and_an_amount_stays_a_number(cell, text):
    assert read_table(workbook(Data=[["n", "value"], [1, cell]])).rows == [{"n": "1", "value": text}]


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.suffix)
def test_other_formats_are_read_alike(path):
    table = read_table(path.read_bytes())
    yes, no = ("true", "false") if path.suffix == ".xls" else ("1", "0")  # LibreOffice stored them as numbers
    assert [list(row.values()) for row in table.rows] == [
        ["Zoë  Lee", "02139", "1.10", "2024-01-31", yes, "0.25"],
        ["Bo\nWu", "60614", "1234.50", "2024-02-01T09:30:00", no, "0.25"],
    ]
    assert (table.numbers, table.blanks, table.notes) == ([2, 4], {1: 1}, [])
    assert (table.layout.sheet, table.layout.sheets) == ("People", ["People", "Old"])
    assert len(read_table(path.read_bytes(), sheet="Old").rows) == 30


def test_a_binary_workbook_opens_with_a_note_on_its_number_formats():
    def record(kind, body=b""):
        return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(body)]) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    rows = b"".join(
        record(0, struct.pack("<I13x", number)) + record(6, struct.pack("<II", 1, 0) + wide(text))
        for number, text in enumerate(["name", "Ann Lee", "Bo Wu"], 2)
    )
    sheets = record(156, bytes(8) + wide("rId1") + wide("Data")) + record(144)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        relation = '<Relationships><Relationship Id="rId1" Type="{}" Target="{}"/></Relationships>'
        kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
        archive.writestr("_rels/.rels", relation.format(kind + "officeDocument", "xl/workbook.bin"))
        archive.writestr("xl/_rels/workbook.bin.rels", relation.format(kind + "worksheet", "worksheets/sheet1.bin"))
        archive.writestr("xl/workbook.bin", sheets + record(132))
        size = record(148, struct.pack("<4I", 2, 4, 1, 1))
        archive.writestr("xl/worksheets/sheet1.bin", size + record(145) + rows + record(146))
    table = read_table(data.getvalue(), "a.xlsb")
    assert (table.rows, table.numbers) == ([{"name": "Ann Lee"}, {"name": "Bo Wu"}], [4, 5])
    assert "number formats can't be read" in table.notes[0]


def test_a_workbook_with_a_faulty_style_still_opens():
    data = rezipped(workbook(Data=[["name", "age"], ["Ann", 7]]), "xl/styles.xml", b'"gray125"', b'"dotty"')
    assert read_table(data).rows == [{"name": "Ann", "age": "7"}]


def test_the_largest_sheet_is_read_unless_another_is_named():
    data = workbook(Cover=[["item", "n"], ["x", 1]], Data=[["name", "age"], ["Ann", 7], ["Bo", 41]])
    assert read_table(data).notes == ["Read the sheet [Data], and not [Cover]. --sheet chooses another."]
    assert read_table(data, sheet="Cover").rows == [{"item": "x", "n": "1"}]
    with pytest.raises(InputError, match=r"Did you mean \[Data\]"):
        read_table(data, sheet="Dta")


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_stray_cell_far_away_costs_no_memory(suffix):
    if suffix == "xlsx":
        data = workbook(Data={1: ["name", "age"], 2: ["Ann", 7], 3: ["Bo", 41], 1_048_576: [None] * 25 + ["x"]})
    else:
        cells = '<table:table-cell table:number-columns-repeated="25"/>'
        cells += '<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
        data = ods_with(f"<table:table-row>{cells}</table:table-row>", 1_000_000)
    # Native code allocates out of tracemalloc's sight, so the measure is a new process's peak size.
    program = (
        "import sys; from qclust.files import read_table; table = read_table(sys.stdin.buffer.read());"
        "print(len(table.rows), table.rows[-1]['column 26'], open('/proc/self/status').read().split('VmHWM:')[1])"
    )
    if not Path("/proc/self/status").exists():
        pytest.skip("Only Linux reports a peak that leaves out the parent process's.")
    done = subprocess.run([sys.executable, "-c", program], input=data, capture_output=True, check=True, timeout=120)
    count, stray, kilobytes = done.stdout.decode().split()[:3]
    assert (count, stray) == ("3", "x")
    assert int(kilobytes) < 400_000


def test_cells_repeated_beyond_reason_are_refused():
    cell = '<table:table-cell table:number-columns-repeated="1000"><text:p>x</text:p></table:table-cell>'
    with pytest.raises(InputError, match="repeats cells"):
        read_table(ods_with(f'<table:table-row table:number-rows-repeated="900000">{cell}</table:table-row>', 1))
