"""A tree as one HTML file that needs no script and no network."""

from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment

from qclust import Cluster, Tree
from qclust.records.columns import text_at
from qclust_plugin.files import Table

FIRST_HUE, HUE_STEP = 262, 137.5  # the golden angle keeps neighbours apart, however many there are
MAX_CHARS = 300  # of each field
MAX_LISTED = 100  # rows under each cluster


@dataclass(frozen=True)
class Section:
    cluster: Cluster
    anchor: str
    hue: float
    start: int  # rows before it, going round the picture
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
        sections=_sections(tree.clusters, "c", 0, None),
        describe=describe,
        max_listed=MAX_LISTED,
    )


def _is_long(text: str) -> bool:
    """A title goes before a body, whatever their names."""
    return len(text) > 120


def _sections(clusters: list[Cluster], above: str, start: int, parent_hue: float | None) -> list[Section]:
    sections = []
    for number, cluster in enumerate(clusters):
        anchor = f"{above}-{number + 1}"
        hue = (FIRST_HUE + number * HUE_STEP) % 360 if parent_hue is None else parent_hue
        below = {row for child in cluster.children for row in child.members}
        own = [row for row in cluster.members if row not in below]
        sections.append(Section(cluster, anchor, hue, start, own, _sections(cluster.children, anchor, start, hue)))
        start += len(cluster.members)
    return sections
