"""An event's template: the text that all its forms share, and the values in the slots between."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from http import HTTPStatus
from os.path import commonprefix
from typing import NamedTuple

from qclust.logs.entries import Entry
from qclust.logs.forms import MASK, TOKEN, Form, Shape
from qclust.logs.values import COUNTED, Span
from qclust.logs.words import DETAIL

SLOT, PART_BREAK = "<*>", " · "  # in a label
MAX_ADJACENT = 6  # slots with no word between them; more are a list, which is one slot
MAX_SPELLED_DIGITS = 2  # a value that never changes is spelled out if it has so few, as `ssh2` and `HTTP/1.1` do

_HTTP_STATUSES = {str(status.value) for status in HTTPStatus}


class Template(NamedTuple):
    constants: list[str]  # before, between and after the slots
    slots: list[list[str]]  # each one's value in every row
    rows: list[int]  # those of the commonest form first

    def text(self) -> str:
        return " ".join(SLOT.join(self.constants).replace(DETAIL, PART_BREAK).split()).strip("|,· ") or SLOT

    def spelling_out(self, fixed: Set[int]) -> "Template":
        """The same with these slots, each of which has only one value, as constant text."""
        constants, slots = self.constants[:1], []
        for slot, (values, after) in enumerate(zip(self.slots, self.constants[1:], strict=True)):
            if slot in fixed:
                constants[-1] += values[0] + after
            else:
                constants.append(after)
                slots.append(values)
        return Template(constants, slots, self.rows)


class Gap(NamedTuple):
    """What a form has between two of the event's words."""

    text: str  # the whole form's
    edges: list[int]  # where the gap starts, where each token in it starts and ends, and where it ends

    def punctuation(self) -> list[str]:
        """Before, between and after the tokens."""
        return [self.text[start:end] for start, end in zip(self.edges[::2], self.edges[1::2], strict=True)]


def templates_of(words: Sequence[str], forms: Mapping[Form, list[Shape]], entries: Sequence[Entry]) -> list[Template]:
    """An event's template or, if a slot turns out to hold an HTTP status, one template for each status."""
    template = _aligned(words, forms, entries)
    template = template.spelling_out({slot for slot, values in enumerate(template.slots) if _is_one_word(values)})
    for slot, values in enumerate(template.slots):
        if _are_statuses(values) and not COUNTED.match(template.constants[slot + 1]):
            return [each.spelling_out({slot}) for each in _split(template, values)]
    return [template]


def _aligned(words: Sequence[str], forms: Mapping[Form, list[Shape]], entries: Sequence[Entry]) -> Template:
    order = sorted(forms, key=lambda form: (-sum(len(shape.rows) for shape in forms[form]), form))
    constants, places = [""], []
    for gaps, word in zip(zip(*(_gaps(form.text, words) for form in order), strict=True), [*words, ""], strict=True):
        marks, spans = _slots_in(gaps)
        constants[-1] += marks[0]
        constants += marks[1:]
        constants[-1] += word
        places += spans
    template = Template(constants, [[] for _ in places], [])
    for number, form in enumerate(order):
        _fill(template, form, [spans[number] for spans in places], forms[form], entries)
    return template


def _fill(template: Template, form: Form, spans: list[Span], shapes: list[Shape], entries: Sequence[Entry]) -> None:
    """Add a form's lines to a template, given where the form has each slot."""
    masks = [mask.start() for mask in re.finditer(MASK, form.text)]
    places = [(start, bisect_left(masks, start), end, bisect_left(masks, end)) for start, end in spans]
    for rows, shifts in shapes:
        template.rows.extend(rows)
        lines = [entries[row][1] for row in rows]
        for values, (start, masks_before, end, masks_through) in zip(template.slots, places, strict=True):
            place = slice(start + shifts[masks_before], end + shifts[masks_through])
            values.extend([line[place] for line in lines])


def _gaps(text: str, words: Sequence[str]) -> Iterator[Gap]:
    edges, found = [0], 0
    for token in TOKEN.finditer(text):
        if found < len(words) and token[0] == words[found]:
            yield Gap(text, [*edges, token.start()])
            edges, found = [token.end()], found + 1
        else:
            edges += token.span()
    yield Gap(text, [*edges, len(text)])


def _slots_in(gaps: Sequence[Gap]) -> tuple[list[str], list[list[Span]]]:
    """The punctuation around the slots of one gap, and each slot's place in every form.

    If the forms punctuate the gap alike, each token is a slot. Otherwise all of it is one.
    """
    marks = [gap.punctuation() for gap in gaps]
    filled = [each for each in marks if len(each) > 1]
    are_alike = len({tuple(map(str.strip, each)) for each in marks}) == 1
    if not filled or (are_alike and len(marks[0]) <= MAX_ADJACENT + 1):
        places = range(1, len(gaps[0].edges) - 1, 2)
        return marks[0], [[(gap.edges[at], gap.edges[at + 1]) for gap in gaps] for at in places]
    before = commonprefix([each[0] for each in filled])  # noqa: RUF071 (these are no paths)
    after = commonprefix([each[-1][::-1] for each in filled])[::-1]  # noqa: RUF071
    spans = [(gap.edges[0] + len(before), gap.edges[-1] - len(after)) if gap.edges[2:] else (0, 0) for gap in gaps]
    return [before, after], [spans]


def _is_one_word(values: list[str]) -> bool:
    """A number doesn't count: it stays a slot even where it happens not to change."""
    first = values[0]
    is_word = first[:1].isalpha() and sum(map(str.isdigit, first)) <= MAX_SPELLED_DIGITS and SLOT not in first
    return is_word and values.count(first) == len(values)


def _are_statuses(values: list[str]) -> bool:
    """Servers also send a few statuses of their own, such as 499."""
    if not all(len(value) == 3 and "100" <= value < "600" for value in values):
        return False
    distinct = set(values)
    return len(distinct & _HTTP_STATUSES) > len(distinct) / 2 and (len(distinct) == 1 or len(values) > len(distinct))


def _split(template: Template, keys: list[str]) -> Iterator[Template]:
    places = defaultdict(list)
    for at, key in enumerate(keys):
        places[key].append(at)
    for _, own in sorted(places.items()):
        slots = [[values[at] for at in own] for values in template.slots]
        yield Template(template.constants, slots, [template.rows[at] for at in own])
