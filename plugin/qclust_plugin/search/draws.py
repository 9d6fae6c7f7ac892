"""Sampling a log again and again, each time without its familiar lines, so that rare events surface."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

import msgspec

from qclust_index.engine import Json, Page, decoded, encoded
from qclust_index.errors import HttpError
from qclust_index.queries.dsl import clauses_in, none_of
from qclust_plugin.clusterer import MAX_DOCS, MAX_SAMPLE_BYTES
from qclust_plugin.search.buckets import Buckets, Task
from qclust_plugin.search.request.queries import Search
from qclust_plugin.search.sampling.sample import Sample, fetched_sample
from qclust_plugin.search.selection import Selector
from qclust_plugin.search.session import Session

DRAW_SIZE = 2_500  # hits; four draws fill the largest sample


class Draws(NamedTuple):
    session: Session
    search: Search
    filters: list[Json]
    given: Json  # the options
    task: Task
    cluster: Callable[[Sample, Task], Buckets]

    def extend(self, sample: Sample, buckets: Buckets) -> tuple[Selector, Buckets]:
        """The hits and buckets of a sample that has grown until no line is left, it is full, or time is short."""
        # No draw starts after half of the time, so that the last one can finish.
        last_start = time.monotonic() + self.session.budget.left / 2
        drawn = sample.page
        with suppress(HttpError):  # if a draw fails, the buckets so far are still right
            while len(drawn.hits) < drawn.total and _room(sample) and time.monotonic() < last_start:
                filters = [*self.filters, self._unfamiliar(sample, buckets)]
                given = self.given | {"sample_size": None}  # so that a draw yields to the index's result window
                with fetched_sample(self.session, self.search, filters, given, _room(sample)) as draw:
                    if not (drawn := draw.page).hits:
                        break
                    grown = _joined(sample, draw)
                    buckets, sample = self.cluster(grown, self.task._replace(size=len(grown.page.hits))), grown
        return self._selector(sample), buckets

    def _unfamiliar(self, sample: Sample, buckets: Buckets) -> Json:
        """The lines that are neither in the sample nor familiar. The commonest templates get the clauses there are."""
        queries = [self._selector(sample).everything().filter, *buckets.familiar]
        spent = accumulate(map(clauses_in, queries))
        return none_of([query for query, total in zip(queries, spent, strict=True) if total <= self.task.clauses])

    def _selector(self, sample: Sample) -> Selector:
        return Selector([hit.identity() for hit in sample.page.hits], self.search.indices)


def _room(sample: Sample) -> int:
    """The size of the next draw, which keeps the sample within its limits on hits and bytes."""
    hits = len(sample.page.hits)
    most = min(MAX_DOCS, hits * MAX_SAMPLE_BYTES // len(sample.reply))
    return max(0, min(DRAW_SIZE, most - hits))


class _Hits(msgspec.Struct):
    hits: list[msgspec.Raw]


class _Reply(msgspec.Struct):
    hits: _Hits


def _joined(sample: Sample, draw: Sample) -> Sample:
    hits = [hit for each in (sample, draw) for hit in decoded(each.reply, _Reply).hits.hits]
    reply = encoded(_Reply(_Hits(hits)))
    return sample._replace(page=decoded(reply, Page), reply=reply)
