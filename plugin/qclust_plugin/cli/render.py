"""A tree of clusters, drawn for the terminal."""

from collections.abc import Callable
from typing import Any

from rich.text import Text
from rich.tree import Tree as Drawing

from qclust import Cluster, Tree
from qclust.display import printable
from qclust.logs.words import LEVELS

EXAMPLES = 3  # members shown under a cluster, to give an idea of it
MAX_DRAWN = 1_000  # top-level clusters; nobody reads more in a terminal
FEW_TEMPLATES = 20  # so many fit on a screen with their slots' values below them


def draw(tree: Tree, title: str, describe: Callable[[int], str] | None = None) -> Drawing:
    """A tree for rich to print. With `describe`, which spells out a row, each leaf shows its first few members."""
    drawing = Drawing(line(title, "bold"), guide_style="dim")
    if any(cluster.slots for cluster in tree.clusters):
        _add_templates(drawing, tree.clusters)
    else:
        for cluster in tree.clusters[:MAX_DRAWN]:
            _add(drawing, cluster, describe)
        _add_rest(drawing, tree.clusters[MAX_DRAWN:], "smaller clusters")
    if tree.other:
        drawing.add(heading("Other", len(tree.other), "italic"))
    return drawing


def with_branches(drawing: Drawing, nodes: list[dict[str, Any]], label: str, count: str, below: str) -> Drawing:
    """Add a tree from one of the sidecar's replies, given the keys of its nodes."""
    for node in nodes:
        with_branches(drawing.add(heading(node[label], node[count])), node[below], label, count, below)
    return drawing


def heading(label: str, count: int, style: str = "bold") -> Text:
    """The count comes first, where a long label can't push it off the screen."""
    text = line("")
    return text.append(f"{count:,} ", "cyan").append(line(label, style))


def line(text: str, style: str = "") -> Text:
    """Users' text, cut to the screen, with no markup in it taking effect."""
    return Text(printable(text), style, no_wrap=True, overflow="ellipsis")


def _add_templates(drawing: Drawing, templates: list[Cluster]) -> None:
    """One line for each, since a log has hundreds. The rarest matter most, so a long list loses its middle."""
    half = MAX_DRAWN // 2
    rarest = max(half, len(templates) - half)
    for template in templates[:half]:
        _add_template(drawing, template, with_values=len(templates) <= FEW_TEMPLATES)
    _add_rest(drawing, templates[half:rarest], "more templates")
    for template in templates[rarest:]:
        _add_template(drawing, template, with_values=False)


def _add_template(drawing: Drawing, template: Cluster, with_values: bool) -> None:
    count = len(template.members)
    level = "".join(f"{term} " for term in template.terms[:1] if term in LEVELS.values())
    branch = drawing.add(line("").append(f"{count:,} ", "cyan").append(level, "yellow").append(line(template.label)))
    if with_values and template.slots:
        values = (", ".join(list(slot)[:EXAMPLES]) + ", …" * (len(slot) > EXAMPLES) for slot in template.slots)
        branch.add(line(" | ".join(values), "dim"))


def _add_rest(drawing: Drawing, rest: list[Cluster], name: str) -> None:
    if rest:
        more = f"In {len(rest):,} {name}, which --format csv or json lists"
        drawing.add(heading(more, sum(len(cluster.members) for cluster in rest), "italic"))


def _add(parent: Drawing, cluster: Cluster, describe: Callable[[int], str] | None) -> None:
    branch = parent.add(heading(cluster.label, len(cluster.members)))
    for child in cluster.children:
        _add(branch, child, describe)
    if describe and not cluster.children:
        for row in cluster.members[:EXAMPLES]:
            branch.add(line(describe(row), "dim"))
