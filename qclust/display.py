"""A tree at a glance: as a few lines of text, and as an outline for a notebook."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

MOST_LINES, MOST_CHILDREN = 25, 4  # of the text: top-level clusters, and the children named beside each
MOST_DRAWN = 200  # siblings in the outline
LABEL_CHARS = 80

_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")


def printable(text: str) -> str:
    """On one line, and without the escapes that a terminal would obey."""
    return _UNPRINTABLE.sub(" ", text)


def as_text(clusters: Sequence[Any], other: int) -> str:
    rows = [(_size([each]), _label(each) + _children(each.children)) for each in clusters[:MOST_LINES]]
    rows += _rest(clusters[MOST_LINES:], other)
    width = len(f"{max((size for size, _ in rows), default=0):,}")
    return "\n".join([_title(clusters, other), *(f"{size:>{width},}  {text}" for size, text in rows)])


def as_html(clusters: Sequence[Any], other: int) -> str:
    """It has no script, and takes its colours from the notebook, so it shows in any viewer and any theme."""
    total = _size(clusters) + other

    def row(size: int, label: str, terms: Sequence[str] = ()) -> str:
        bar = f'<meter value="{size}" max="{total}" style="width:5em"></meter>'
        count = f'<span style="display:inline-block;min-width:3.5em;text-align:right">{size:,}</span>'
        return f'{bar}{count}&ensp;{escape(label)}&ensp;<small style="opacity:.6">{escape(", ".join(terms))}</small>'

    def level(siblings: Sequence[Any], other: int) -> Iterator[str]:
        for each in siblings[:MOST_DRAWN]:
            own = row(_size([each]), _label(each), list(map(printable, each.terms)))
            if each.children:
                below = f'<div style="margin-left:1.5em">{"".join(level(each.children, 0))}</div>'
                yield f'<details><summary style="list-style-position:outside">{own}</summary>{below}</details>'
            else:
                yield f"<div>{own}</div>"
        for size, text in _rest(siblings[MOST_DRAWN:], other):
            yield f"<div><i>{row(size, text)}</i></div>"

    # The classes stop a notebook from reading "$5 to $10" as mathematics.
    start = '<div class="tex2jax_ignore mathjax_ignore" style="margin-left:1.2em">'
    return f"{start}<b>{_title(clusters, other)}</b>{''.join(level(clusters, other))}</div>"


def _title(clusters: Sequence[Any], other: int) -> str:
    return f"Rows: {_size(clusters) + other:,}. Clusters: {len(clusters):,}."


def _rest(hidden: Sequence[Any], other: int) -> list[tuple[int, str]]:
    rows = [(_size(hidden), f"In {len(hidden):,} smaller clusters"), (other, "Other")]
    return [row for row in rows if row[0]]


def _children(children: Sequence[Any]) -> str:
    named = [f"{_label(child)} {_size([child]):,}" for child in children[:MOST_CHILDREN]]
    return f"  ({'; '.join(named + ['…'] * (len(children) > MOST_CHILDREN))})" if children else ""


def _label(cluster: Any) -> str:
    label = printable(cluster.label)
    return label if len(label) <= LABEL_CHARS else label[: LABEL_CHARS - 1] + "…"


def _size(clusters: Sequence[Any]) -> int:
    return sum(len(cluster.members) for cluster in clusters)
