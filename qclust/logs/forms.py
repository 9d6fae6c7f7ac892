"""A line's form is its message with the plain values masked. Lines of one form are surely one event.

A log has far fewer shapes than lines, where a shape is a line with all its digits set to 0. So each shape is parsed
once, and the places that this finds serve for all its lines.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from qclust.logs.entries import Entry
from qclust.logs.headers import Header, read_header
from qclust.logs.values import value_spans
from qclust.logs.words import THROWN
from qclust.progress import track

MASK = "\0"  # stands for a value in a form. No entry holds it.
TOKEN = re.compile(
    rf"{MASK}|{THROWN}|(?:(?<!\w)-(?=\d))?[^\W_]++(?:[._$'-]++[^\W_]++)*+=?"
)  # of a form: a mask or a word

_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


class Form(NamedTuple):
    level: str
    logger: str  # with its digits set to 0
    text: str


class Shape(NamedTuple):
    rows: list[int]
    shifts: list[int]  # a place in the form that has k masks before it is shifts[k] further on in the line


def group_by_form(entries: Sequence[Entry]) -> dict[Form, list[Shape]]:
    """The lines of each form. An entry with no message has none."""
    shapes = defaultdict(list)
    for row, (level, line) in enumerate(entries):
        shapes[level, line.encode("utf-8", "surrogatepass").translate(_ZEROS)].append(row)
    forms = defaultdict(list)
    for (level, shape), rows in track(list(shapes.items()), "Reading lines"):
        line = shape.decode("utf-8", "surrogatepass")
        if (header := read_header(line)).end == len(line.rstrip()):  # the message is somewhere in what looks like one
            header = Header(0, header.level)
        spans = value_spans(line, header.end)
        shifts = list(accumulate((end - start - 1 for start, end in spans), initial=header.end))
        edges = [header.end, *(edge for span in spans for edge in span), len(line)]
        between = list(map(slice, edges[::2], edges[1::2]))
        for text, own in _by_text(entries, rows, line, between).items():
            forms[Form(level or header.level, header.logger, text)].append(Shape(own, shifts))
    return {form: found for form, found in forms.items() if form.text.strip()}


def _by_text(entries: Sequence[Entry], rows: list[int], shape: str, between: list[slice]) -> dict[str, list[int]]:
    """A shape's rows by their text between the values. That differs only where it has digits, as a status does."""
    if "0" not in (text := MASK.join([shape[part] for part in between])):
        return {text: rows}
    texts = defaultdict(list)
    for row in rows:
        texts[MASK.join([entries[row][1][part] for part in between])].append(row)
    return texts
