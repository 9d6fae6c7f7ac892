"""Which columns of two tables say the same thing, whatever their names and their order."""

import numpy as np

from qclust.fields import Columns
from qclust.options import Options
from qclust.records.folding import tokens
from qclust.records.neighbours import nearest_pairs
from qclust.records.qgram import QGram
from qclust.records.sparse import pair_products

PAIRS_READ = 200
MIN_OVERLAP = 0.3  # the share of a column's text that another must hold, in the rows that are most alike

Column = tuple[int, str]  # a table, 0 or 1, and a column's name


def align(left: Columns, right: Columns) -> list[list[Column]]:
    """The fields that both tables have, each as its columns. One table's name may be the other's first and last name.

    Columns of one name belong together. Any other joins the column that it is most like, in the rows that are most
    alike when each is read as one text. One that is like none could not be compared, and is left out.
    """
    tables = (left, right)
    columns = [(side, name) for side, table in enumerate(tables) for name in table]
    twins = [(a, b) for a in columns for b in columns if a[0] < b[0] and tokens(a[1]) == tokens(b[1])]
    partners = dict(twins) | {b: a for a, b in twins}
    if len(partners) < len(columns):
        rows = _most_alike(left, right)
        grams = {(side, name): [_grams(tables[side][name][row]) for row in rows[side]] for side, name in columns}
        for column in [column for column in columns if column not in partners]:
            scores = {other: _overlap(grams[column], grams[other]) for other in columns if other[0] != column[0]}
            if fitting := [other for other, (_, held) in scores.items() if held > MIN_OVERLAP]:
                partners[column] = max(fitting, key=scores.__getitem__)
    fields = {column: {column} for column in columns}
    for column, partner in partners.items():
        joined = fields[column] | fields[partner]
        fields |= dict.fromkeys(joined, joined)
    found = {tuple(sorted(field, key=columns.index)) for field in fields.values() if len(field) > 1}
    return [list(field) for field in sorted(found)]


def sides_of(metric: QGram, left_rows: int) -> np.ndarray:
    """(points,) the table of each, given how many rows the first has. A point in both has a side of its own."""
    points = np.arange(len(metric.records))
    in_left, in_right = (np.isin(points, rows) for rows in np.split(metric.points.of_row, [left_rows]))
    return np.where(in_left & in_right, 2 + points, in_right)


def _most_alike(left: Columns, right: Columns) -> tuple[list[int], list[int]]:
    """Rows of the left table, and their partners in the right one: the closer half of those that chose each other."""
    texts = [[" ".join(row) for row in zip(*table.values(), strict=True)] for table in (left, right)]
    metric, count = QGram({"text": texts[0] + texts[1]}, sum(map(len, texts)), Options()), len(texts[0])
    if not metric.records:
        return [], []
    sides = sides_of(metric, count)
    pairs = nearest_pairs(metric.vectors, metric.vocabulary.vectors, sides)
    closest = pairs.take(np.argsort(-pair_products(metric.vectors, *pairs), kind="stable"))
    firsts = np.unique(np.column_stack(closest), return_index=True)[1] // 2  # each point's closest pair
    mutual = closest.take(np.flatnonzero(np.bincount(firsts) == 2))
    rows = metric.points.rows()
    found = [rows[point] for point in np.flatnonzero(sides > 1)]
    found += [rows[one] + rows[other] for one, other in zip(*mutual, strict=True)]
    found = found[: min(len(found) // 2 + 1, PAIRS_READ)]
    return [min(both) for both in found], [max(both) - count for both in found]


def _grams(value: str) -> set[str]:
    text = "".join(tokens(value))
    return {text[at : at + 3] for at in range(max(len(text) - 2, bool(text)))}


def _overlap(own: list[set[str]], other: list[set[str]]) -> tuple[float, float]:
    """Two columns' mean Dice similarity, and the mean share of the first's grams that the second holds."""
    filled = [(len(a & b), len(a), len(b)) for a, b in zip(own, other, strict=True) if a and b]
    count = len(filled) + 1  # one more, so that a column that is seldom filled doesn't win by luck
    return sum(2 * both / (a + b) for both, a, b in filled) / count, sum(both / a for both, a, _ in filled) / count
