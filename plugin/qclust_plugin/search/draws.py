"""Adding to the sample of a log, so that rare events surface.

The first draws leave out the lines of the templates that are familiar by then. If that leaves room, a last one looks
for events that hide among those: in all of them if they fit, and otherwise under the loosest filters.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate

from qclust_index.engine import Json
from qclust_index.errors import HttpError
from qclust_index.queries.dsl import any_of, clauses_in, none_of
from qclust_plugin.clusterer import MAX_DOCS, MAX_SAMPLE_BYTES
from qclust_plugin.search.buckets import Buckets
from qclust_plugin.search.request.queries import Search
from qclust_plugin.search.sampling.sample import Sample, Wanted, fetched_sample
from qclust_plugin.search.selection import Selector
from qclust_plugin.search.session import Session
from qclust_plugin.search.task import Task

DRAW_SIZE = 2_500  # hits; four draws fill the largest sample


@dataclass
class Draws:
    session: Session
    search: Search
    filters: list[Json]
    wanted: Wanted
    task: Task
    cluster: Callable[[Sample, Task], Buckets]
    sample: Sample  # all the hits so far,
    buckets: Buckets  # and their templates

    def exhausted(self) -> tuple[Selector, Buckets]:
        """The hits and their buckets, once no line is left to draw, the sample is full, or time is short."""
        total = self.sample.page.total
        last_start = time.monotonic() + self.session.budget.left / 2  # so that the last draw can finish
        with suppress(HttpError):  # if a draw fails, the buckets so far are still right
            is_left = total > len(self.sample.page.hits)
            while is_left and time.monotonic() < last_start:
                is_left = self._draw(none_of(self._affordable(self.buckets.familiar)), DRAW_SIZE)
            if total > len(self.sample.page.hits) and time.monotonic() < last_start:
                self._draw(none_of([]) if total <= MAX_DOCS else any_of(self._affordable(self.buckets.loose)), MAX_DOCS)
        return self._selector(), self.buckets

    def _draw(self, query: Json, size: int) -> bool:
        """Add up to `size` new matches of a query, and cluster again. Returns whether that left any out."""
        held = len(self.sample.page.hits)
        room = min(MAX_DOCS, held * MAX_SAMPLE_BYTES // len(self.sample.reply)) - held
        if room <= 0:
            return False
        filters = [*self.filters, query, none_of([self._selector().everything().filter])]
        given = self.wanted.given | {"sample_size": None}  # so that a draw yields to the index's result window
        wanted = self.wanted._replace(given=given, size=min(size, room))
        with fetched_sample(self.session, self.search, filters, wanted) as draw:
            if draw.page.hits:
                grown = self.sample.joined(draw)
                self.buckets = self.cluster(grown, self.task._replace(size=len(grown.page.hits)))
                self.sample = grown
            return 0 < len(draw.page.hits) < draw.page.total

    def _affordable(self, queries: list[Json]) -> list[Json]:
        """The first of these, which are the commonest templates', as far as the clauses go."""
        spent = accumulate(map(clauses_in, queries))
        return [query for query, total in zip(queries, spent, strict=True) if total <= self.task.clauses]

    def _selector(self) -> Selector:
        return Selector([hit.identity() for hit in self.sample.page.hits], self.search.indices)
