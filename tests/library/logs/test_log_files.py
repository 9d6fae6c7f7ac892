"""Reading a log, in which an entry may have several lines."""

import gzip

import pytest

from qclust import InputError
from qclust.files import read_table

ERROR, INFO = "2026-03-12 10:15:02 ERROR Job failed (again)", "2026-03-12 10:15:03 INFO Woke"
JAVA = "java.lang.IllegalStateException: no cart\n\tat a.B.c(B.java:1)\nCaused by: java.io.IOException\n\t... 3 more"
PYTHON = 'Traceback (most recent call last):\n  File "a.py", line 1, in go\n    go()\nshop.db.Gone: 12'
GO = "goroutine 1 [running]:\nmain.run(0x1, 0x2)\n\t/app/main.go:40\nmain.main()\n\t/app/main.go:12"
NODE = "TypeError: x is not a function\n    at f (/app/a.js:1:2)"


def entries(text, name="app.log", **how):
    return [row["text"] for row in read_table(text.encode(), name, **how).rows]


@pytest.mark.parametrize(
    "written",
    [
        [f"{ERROR}\n{JAVA}", INFO],
        [f"{ERROR}\n{PYTHON}", INFO],
        [f"\x1b[31m{ERROR}\x1b[0m\n{PYTHON}", INFO],
        [f"{PYTHON}\nThe above exception was the direct cause of the following exception:\n{PYTHON}", "Woke"],
        [f"panic: out of range\n{GO}", INFO],
        [ERROR, f"{ERROR}\n  at a.B.c(B.java:1)", "A bare line", '{"msg": "JSON"}'],
        [INFO, PYTHON, NODE, NODE],
        ["KeyError: 1", "KeyError: 2"],
        ["  Woke", "  Slept"],
        ["ERROR Job failed", " INFO Woke"],
        ['{"msg": "JSON"}', NODE, '{"msg": "JSON"}'],
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_continuation_line_stays_with_its_entry(written, line_end):
    assert entries("\n".join(written).replace("\n", line_end)) == written


def test_an_entry_has_the_number_of_its_first_line():
    table = read_table(f"{ERROR}\n\n{JAVA}\n\n{INFO}\n".encode(), "app.log")
    assert (table.numbers, table.blanks, table.layout.input) == ([1, 8], {1: 1}, "lines")


def test_what_is_read_as_a_log():
    assert entries(NODE, "APP.LOG") == entries(NODE, "app.log.2") == entries(NODE, "app.txt", is_log=True) == [NODE]
    assert read_table(gzip.compress(NODE.encode()), "app.log-20260312.gz").rows == [{"text": NODE}]
    assert entries(NODE, "app.txt") == entries(NODE, "app.log", kind="lines") == NODE.split("\n")


def test_json_keeps_its_fields_and_its_errors():
    assert read_table(b'{"msg": "a"}\n{"msg": "b"}\n', "app.log").rows == [{"msg": "a"}, {"msg": "b"}]
    with pytest.raises(InputError, match="not valid JSON"):
        read_table(b'[{"msg": "a"},\n{"msg": ]', "app.json", is_log=True)
