"""The cells of an .ods workbook, whose XML holds both each value and the text that is shown for it."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime
from xml.etree.ElementTree import Element, iterparse

from qclust.errors import InputError
from qclust.files.cells import cell_text
from qclust.files.sheets import Sheet

MAX_REPEATS = 2_000_000  # a run of equal cells or spaces is stored as a count, so a tiny file could hold billions

OFFICE, STYLE, TABLE, TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_CODE = re.compile(r"0\d|.*\d-\d")  # a number shown with leading zeros or dashes
_DECIMALS = re.compile(r"[.,](\d+)\D*$")


def read_ods(data: bytes) -> Iterator[Sheet]:
    hidden_styles: set[str | None] = set()
    rows: list[tuple[int, dict[int, str]]] = []
    number, parser = 1, _RowParser()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("content.xml") as content:
        for _, element in iterparse(content):
            if element.tag == f"{STYLE}style" and element.find(f"*[@{TABLE}display='false']") is not None:
                hidden_styles.add(element.get(f"{STYLE}name"))
            elif element.tag == f"{TABLE}table-row":
                times = int(element.get(f"{TABLE}number-rows-repeated", 1))
                if cells := parser.cells(element, times):
                    rows += ((number + n, cells) for n in range(times))
                number += times
                element.clear()
            elif element.tag == f"{TABLE}table":
                is_visible = element.get(f"{TABLE}style-name") not in hidden_styles
                yield element.get(f"{TABLE}name", ""), is_visible, iter(rows)
                rows, number = [], 1


class _RowParser:
    """Expands the runs in rows, and keeps count of how much that adds."""

    def __init__(self) -> None:
        self.repeats = 0

    def cells(self, row: Element, times: int) -> dict[int, str]:
        cells, position = {}, 0
        for cell in row:
            width = int(cell.get(f"{TABLE}number-columns-repeated", 1))
            if text := self._text(cell):
                self._count(width * times - 1)
                cells.update(dict.fromkeys(range(position, position + width), text))
            position += width
        return cells

    def _text(self, cell: Element) -> str:
        shown = "\n".join(map(self._spelled, cell.iterfind(f"{TEXT}p")))
        if cell.get(_CALC_TYPE) == "error":
            return ""
        if date := cell.get(f"{OFFICE}date-value"):
            return cell_text(datetime.fromisoformat(date))
        if value := cell.get(f"{OFFICE}value"):
            return _number(float(value), shown)
        return cell.get(f"{OFFICE}boolean-value") or shown or cell.get(f"{OFFICE}string-value", "")

    def _spelled(self, element: Element) -> str:
        if element.tag == f"{TEXT}s":
            return " " * self._count(int(element.get(f"{TEXT}c", 1)))
        own = {f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}.get(element.tag) or element.text or ""
        return own + "".join(self._spelled(child) + (child.tail or "") for child in element)

    def _count(self, repeats: int) -> int:
        self.repeats += max(repeats, 0)
        if self.repeats > MAX_REPEATS:
            raise InputError(f"The workbook repeats cells more than {MAX_REPEATS:,} times. Keep only its table.")
        return repeats


def _number(value: float, shown: str) -> str:
    """As `cell_text` would give it. The shown text is in the writer's locale, so only its digits can be trusted."""
    plain, digits = cell_text(value), re.sub(r"\D", "", shown)
    if _CODE.match(shown) and digits.lstrip("0") == plain:
        return shown
    padded = cell_text(value, "0." + "0" * len(decimals[1])) if (decimals := _DECIMALS.search(shown)) else plain
    return padded if re.sub(r"\D", "", padded) == digits else plain
