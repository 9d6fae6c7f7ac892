"""An event's template: the text that all its forms share, and the values in the slots between."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from http import HTTPStatus
from os.path import commonprefix
from typing import NamedTuple

from qclust.logs.entries import DETAIL, Entry
from qclust.logs.forms import MASK, TOKEN, Form, Shape
from qclust.logs.values import COUNTED, Span

SLOT, PART_BREAK = "<*>", " · "  # in a label
MAX_SPELLED_DIGITS = 2  # a value that never changes is spelled out if it has so few, as `ssh2` and `HTTP/1.1` do

_HTTP_STATUSES = {str(status.value) for status in HTTPStatus}


class Template(NamedTuple):
    constants: list[str]  # before, between and after the slots
    slots: list[list[str]]  # each one's value in every row
    rows: list[int]  # those of the commonest form first

    def text(self) -> str:
        return " ".join(SLOT.join(self.constants).replace(DETAIL, PART_BREAK).split()).strip("|,· ") or SLOT

    def spelling_out(self, slot: int) -> "Template":
        """The same with a slot's first value as constant text."""
        before, after = self.constants[slot : slot + 2]
        constants = [*self.constants[:slot], before + self.slots[slot][0] + after, *self.constants[slot + 2 :]]
        return Template(constants, self.slots[:slot] + self.slots[slot + 1 :], self.rows)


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
    for slot in reversed(range(len(template.slots))):
        if _is_one_word(template.slots[slot]):
            template = template.spelling_out(slot)
    for slot, values in enumerate(template.slots):
        if _are_statuses(values) and not COUNTED.match(template.constants[slot + 1]):
            return [each.spelling_out(slot) for each in _split(template, values)]
    return [template]


def _aligned(words: Sequence[str], forms: Mapping[Form, list[Shape]], entries: Sequence[Entry]) -> Template:
    order = sorted(forms, key=lambda form: (-sum(len(shape.rows) for shape in forms[form]), form))
    constants, slots = [""], []
    for gaps, word in zip(zip(*(_gaps(form.text, words) for form in order), strict=True), [*words, ""], strict=True):
        marks, places = _slots_in(gaps)
        constants[-1] += marks[0]
        constants += marks[1:]
        constants[-1] += word
        for spans in places:
            slots.append(values := list[str]())
            for form, span in zip(order, spans, strict=True):
                values += _values(form, span, forms[form], entries)
    return Template(constants, slots, [row for form in order for shape in forms[form] for row in shape.rows])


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

    If the forms punctuate the gap alike, each token is a slot. Otherwise, as for a list, all of it is one.
    """
    marks = [gap.punctuation() for gap in gaps]
    filled = [each for each in marks if len(each) > 1]
    if not filled or len({tuple(map(str.strip, each)) for each in marks}) == 1:
        places = range(1, len(gaps[0].edges) - 1, 2)
        return marks[0], [[(gap.edges[at], gap.edges[at + 1]) for gap in gaps] for at in places]
    before = commonprefix([each[0] for each in filled])
    after = commonprefix([each[-1][::-1] for each in filled])[::-1]
    spans = [(gap.edges[0] + len(before), gap.edges[-1] - len(after)) if gap.edges[2:] else (0, 0) for gap in gaps]
    return [before, after], [spans]


def _values(form: Form, span: Span, shapes: list[Shape], entries: Sequence[Entry]) -> Iterator[str]:
    """What each of a form's lines has in a span of the form."""
    start, end = span
    masks_before, masks_through = form.text.count(MASK, 0, start), form.text.count(MASK, 0, end)
    for rows, shifts in shapes:
        place = slice(start + shifts[masks_before], end + shifts[masks_through])
        yield from [entries[row][1][place] for row in rows]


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
