"""Record linkage: pairing the rows of two tables that describe the same things."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from qclust.documents import Document, as_documents, paths_in, require_fields
from qclust.errors import InputError
from qclust.fields import Columns, record_columns, without_bookkeeping
from qclust.options import Options
from qclust.records.alignment import align, sides_of
from qclust.records.evidence import Evidence
from qclust.records.qgram import QGram

# This is below one half, since a pair whose rows have found no better partner is likelier than it looks by itself.
MIN_SCORE = 0.25


class Link(NamedTuple):
    left: int  # row numbers
    right: int
    score: float  # the probability that the two are one entity


def link(
    left: Iterable[str | Document | None], right: Iterable[str | Document | None], *, fields: Iterable[str] = ()
) -> list[Link]:
    """The pairs of rows that describe the same thing, in the order of `left`. A row is in at most one.

    The tables' columns may differ in name and order. `fields` names those to compare, of both tables.
    """
    options, tables = Options.parse({"fields": fields}), (as_documents(left), as_documents(right))
    if not all(tables):
        return []
    require_fields(tables[0] + tables[1], options.named_fields())
    columns = [_columns(docs, options) for docs in tables]
    joined: Columns = {}
    for field in align(*columns) if all(columns) else ():
        parts = ([columns[table][name] for side, name in field if side == table] for table in (0, 1))
        joined[str(field)] = [" ".join(values) for part in parts for values in zip(*part, strict=True)]
    metric = QGram(joined, sum(map(len, tables)), Options(fields=tuple(joined)))
    return sorted(_one_to_one(metric, len(tables[0]))) if metric.records else []


def _columns(docs: list[Document], options: Options) -> Columns:
    if not options.fields:
        return without_bookkeeping(record_columns(docs, [], options.max_chars))
    if set(options.boosts().values()) != {1}:
        raise InputError("Linking takes no boosts, since fields earn their weight. Give [fields] as plain names.")
    known = paths_in(docs)
    own = [name for name in options.boosts() if any(f"{path}.".startswith(f"{name}.") for path in known)]
    if not own:
        raise InputError(f"[fields] names no column of the table with {', '.join(known[:5])}. Name some of both.")
    return record_columns(docs, own, options.max_chars)


def _one_to_one(metric: QGram, left_rows: int) -> list[Link]:
    """Identical rows pair off first, and then the likeliest of those that are still free."""
    sides = sides_of(metric, left_rows)
    evidence = Evidence(metric, sides)
    scores = evidence.probabilities(evidence.pairs)
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > MIN_SCORE)]
    candidates = [(point, point, 1.0) for point in np.flatnonzero(sides > 1).tolist()]
    candidates += zip(*evidence.pairs.take(order), scores[order].round(4).tolist(), strict=True)
    rows = metric.points.rows()
    free_left = [[row for row in reversed(own) if row < left_rows] for own in rows]
    free_right = [[row - left_rows for row in reversed(own) if row >= left_rows] for own in rows]
    links = []
    for one, other, score in candidates:
        for lefts, rights in ((free_left[one], free_right[other]), (free_left[other], free_right[one])):
            while lefts and rights:
                links.append(Link(lefts.pop(), rights.pop(), score))
    return links
