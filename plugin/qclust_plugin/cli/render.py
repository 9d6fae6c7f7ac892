"""A tree of clusters, drawn for the terminal."""

import re
from collections.abc import Callable
from typing import Any

from rich.text import Text
from rich.tree import Tree as Drawing

from qclust import Cluster, Tree

EXAMPLES = 3  # members shown under a cluster, to give an idea of it
MAX_DRAWN = 1_000  # top-level clusters; nobody reads more in a terminal

_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")


def draw(tree: Tree, title: str, describe: Callable[[int], str] | None = None) -> Drawing:
    """A tree for rich to print. With `describe`, which spells out a row, each leaf shows its first few members."""
    drawing = Drawing(line(title, "bold"), guide_style="dim")
    for cluster in tree.clusters[:MAX_DRAWN]:
        _add(drawing, cluster, describe)
    if rest := tree.clusters[MAX_DRAWN:]:
        more = f"In {len(rest):,} smaller clusters, which --format csv or json lists"
        drawing.add(heading(more, sum(len(cluster.members) for cluster in rest), "italic"))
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


def printable(text: str) -> str:
    """On one line, and without the escapes that a terminal would obey."""
    return _UNPRINTABLE.sub(" ", text)


def _add(parent: Drawing, cluster: Cluster, describe: Callable[[int], str] | None) -> None:
    branch = parent.add(heading(cluster.label, len(cluster.members)))
    for child in cluster.children:
        _add(branch, child, describe)
    if describe and not cluster.children:
        for row in cluster.members[:EXAMPLES]:
            branch.add(line(describe(row), "dim"))
