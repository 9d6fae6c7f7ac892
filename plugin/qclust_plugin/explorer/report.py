"""A tree as one HTML file that needs no script and no network."""

from dataclasses import dataclass
from math import cos, sin, tau
from pathlib import Path

from jinja2 import Environment

from qclust import Cluster, Tree
from qclust.fields import text_at
from qclust.files import Table

FIRST_HUE, HUE_STEP = 262, 137.5  # the golden angle keeps neighbours apart, however many there are
RADII = (64, 128, 168, 196)  # the edges of the picture's rings
MIN_ARC = 0.003  # of a turn
MAX_CHARS = 200  # of each field
MAX_LISTED = 100  # rows under each cluster


@dataclass(frozen=True)
class Section:
    cluster: Cluster
    anchor: str
    hue: float
    outline: str  # of its arc in the picture, as an SVG path; empty if it is too small or too deep to draw
    own: list[int]  # members that are in none of its children
    children: list["Section"]


def html_report(table: Table, tree: Tree, title: str) -> str:
    def describe(row: int) -> list[str]:
        texts = filter(None, (text_at(table.rows[row], path) for path in tree.fields))
        return [text[:MAX_CHARS] + "…" * (len(text) > MAX_CHARS) for text in sorted(texts, key=_is_long)]

    source = Path(__file__).with_name("report.html").read_text("utf-8")
    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    return template.render(
        title=title,
        tree=tree,
        total=len(table.rows),
        sections=_sections(tree.clusters, len(table.rows)),
        other_outline=_arc(1 - len(tree.other) / max(len(table.rows), 1), 1, 0),
        describe=describe,
        max_listed=MAX_LISTED,
    )


def _is_long(text: str) -> bool:
    """Whether a text is long enough to be a body, which is shown after the title."""
    return len(text) > 120


def _sections(clusters: list[Cluster], total: int, start: int = 0, path: tuple[int, ...] = ()) -> list[Section]:
    """`start` is the number of rows before these, going round the picture, and `path` is the way to their parent."""
    sections = []
    for place, cluster in enumerate(clusters):
        here, end = (*path, place), start + len(cluster.members)
        below = {row for child in cluster.children for row in child.members}
        section = Section(
            cluster=cluster,
            anchor="-".join(map(str, ("cluster", *here))),
            hue=(FIRST_HUE + here[0] * HUE_STEP) % 360,
            outline=_arc(start / total, end / total, len(path)),
            own=[row for row in cluster.members if row not in below],
            children=_sections(cluster.children, total, start, here),
        )
        sections.append(section)
        start = end
    return sections


def _arc(start: float, end: float, depth: int) -> str:
    """Part of a ring, between two shares of a turn. Each edge is drawn in halves, since one SVG arc can't close."""
    if end - start < MIN_ARC or depth + 1 >= len(RADII):
        return ""

    def edge(radius: int, turns: list[float], clockwise: bool) -> str:
        points = (f"{radius * sin(turn * tau):.1f} {-radius * cos(turn * tau):.1f}" for turn in turns)
        return f" A{radius} {radius} 0 0 {clockwise:d} ".join(points)

    turns = [start, (start + end) / 2, end]
    return f"M{edge(RADII[depth + 1], turns, True)} L{edge(RADII[depth], turns[::-1], False)} Z"
