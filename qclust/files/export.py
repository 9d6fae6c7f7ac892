"""The user's own rows as CSV that is safe to open in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from qclust import Cluster, Tree
from qclust.files.table import Table, unused

# What a spreadsheet would run as a formula, unless it is only a number.
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[-+]?[\d.,]+(?:e[-+]?\d+)?", re.I)


def clustered_csv(table: Table, tree: Tree) -> str:
    """Every row, in its order, with the path of its deepest cluster and its likeness to that one's typical member.

    A tree made from a search's buckets has no likeness, and gets no such column.
    """
    paths, likeness = [""] * len(table.rows), [""] * len(table.rows)

    def place(clusters: list[Cluster], above: str) -> None:
        for cluster in clusters:
            for row, like in zip_longest(cluster.members, cluster.likeness):
                paths[row], likeness[row] = above + cluster.label, "" if like is None else f"{like:.3f}"
            place(cluster.children, f"{above}{cluster.label} > ")

    place(tree.clusters, "")
    own = table.columns()
    columns: dict[str, Sequence[Any]] = {unused("_id", own): table.ids} if table.ids else {}
    columns |= {name: [row.get(name) for row in table.rows] for name in own}
    columns[unused("cluster", own)] = paths
    if all(cluster.likeness for cluster in tree.clusters):
        columns[unused("likeness", own)] = likeness
    return to_csv(columns)


def to_csv(columns: Mapping[str, Iterable[Any]]) -> str:
    """Encode it as "utf-8-sig" for a file, since Excel takes UTF-8 only with the mark."""
    text = io.StringIO()
    rows = [columns, *zip(*columns.values(), strict=True)]
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
