"""The user's own rows, given back with what was found: their clusters, one row for each entity, or their links."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

import msgspec

from qclust.errors import InputError
from qclust.files.table import Table, unused
from qclust.files.writing import Number, as_text
from qclust.records.folding import is_placeholder, tokens
from qclust.tree import Tree

MAX_CELLS = 200_000_000  # blank ones included, of which a few bytes of input can ask for any number


def clustered_rows(table: Table, tree: Tree) -> Iterator[Sequence[Any]]:
    """The header, then each row with the path of its deepest cluster, its likeness to that one's typical member, and
    the number of its top-level group.

    A tree made from a search's buckets has no likeness, and gets no such column.
    """
    likeness = [""] * len(table.rows)
    for cluster in tree.walk():
        for row, like in zip(cluster.members, cluster.likeness, strict=False):
            likeness[row] = f"{like:.3f}"
    groups = [Number()] * len(table.rows)
    for number, members in enumerate(_groups(tree, len(table.rows)), 1):
        for row in members:
            groups[row] = Number(number)
    other = set(range(len(table.rows))).difference(*(cluster.members for cluster in tree.clusters))
    labels = msgspec.structs.replace(tree, other=list(other)).labels  # a tree from the page may leave rows unlisted
    added: dict[str, Sequence[Any]] = {"cluster": labels, "likeness": likeness, "group": groups}
    if not all(cluster.likeness for cluster in tree.clusters):
        del added["likeness"]
    for records, cells in enumerate(_as_rows(table, added)):
        yield cells
        yield from repeat([""] * len(cells), table.blanks.get(records, 0))


def unique_rows(table: Table, tree: Tree) -> Iterator[Sequence[Any]]:
    """The header, then one row for each group: its most typical, with its blanks filled from the others."""
    groups = _groups(tree, len(table.rows))
    rows = [_filled([table.rows[row] for row in members]) for members in groups]
    rows[0] = dict.fromkeys(table.columns()) | rows[0]
    ids = [table.ids[members[0]] for members in groups] if table.ids else None
    added: dict[str, Sequence[Any]] = {
        "copies": [Number(len(members)) for members in groups],
        "group": [Number(number) for number in range(1, len(groups) + 1)],
    }
    return _as_rows(replace(table, rows=rows, ids=ids), added)


def linked_rows(left: Table, right: Table, links: Iterable[tuple[int, int, float]]) -> Iterator[Sequence[Any]]:
    """The header, each left row beside its partner and their score, and then the right rows that have no partner."""
    (left_header, *lefts), (right_header, *rights) = _as_rows(left, {}), _as_rows(right, {})
    header = list(left_header)
    for name in [*right_header, "score"]:
        header.append(unused(name, header))
    yield header
    partners = {one: (other, score) for one, other, score in links}
    for row, cells in enumerate(lefts):
        other, score = partners.get(row, (None, 0))
        yield [*cells, *([""] * (len(right_header) + 1) if other is None else [*rights[other], f"{score:.3f}"])]
    taken = {other for other, _ in partners.values()}
    yield from ([*[""] * len(left_header), *cells, ""] for row, cells in enumerate(rights) if row not in taken)


def _groups(tree: Tree, count: int) -> list[list[int]]:
    """The top-level clusters' members, and each other row by itself, in the order of their first rows."""
    groups = [cluster.members for cluster in tree.clusters]
    return sorted(groups + [[row] for row in set(range(count)).difference(*groups)], key=min)


def _filled(copies: list[dict[str, Any]]) -> dict[str, Any]:
    """The first row, with the others' commonest value wherever it has only a blank or a placeholder."""
    row = dict(copies[0])
    for name in dict.fromkeys(chain.from_iterable(copies[1:])):
        if _is_blank(row.get(name)):
            values = [copy[name] for copy in copies if not _is_blank(copy.get(name))]
            counts = Counter(map(as_text, values))
            row[name] = max(values, key=lambda value: counts[as_text(value)], default=row.get(name))
    return row


def _is_blank(value: Any) -> bool:
    text = as_text(value).strip(" -?[]{}")
    return not text or is_placeholder(" ".join(tokens(text)))


def _as_rows(table: Table, added: Mapping[str, Sequence[Any]]) -> Iterator[Sequence[Any]]:
    """The table's own header and rows, with more columns after them."""
    own = table.columns()
    if (len(table.rows) + sum(table.blanks.values())) * (len(own) + 1) > MAX_CELLS:
        raise InputError(f"The export would have more than {MAX_CELLS:,} cells. Remove blank rows or unused columns.")
    columns: dict[str, Sequence[Any]] = {unused("_id", own): table.ids} if table.ids else {}
    columns |= {name: [row.get(name) for row in table.rows] for name in own}
    columns |= {unused(name, own): values for name, values in added.items()}
    return chain([[table.headings.get(name, name) for name in columns]], zip(*columns.values(), strict=True))
