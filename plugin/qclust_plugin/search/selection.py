"""Filters that select exactly some of a sample's hits. An id is unique only in one index, under one routing."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec

from qclust_index.engine import Identity, Json
from qclust_index.queries.dsl import all_of, any_of, none_of

NO_FILTER: Json = {}  # for an `other` whose filter would pass the engine's limit on clauses


class Selection(msgspec.Struct, frozen=True):
    """Some of a search's matches."""

    doc_count: int
    filter: Json
    rows: list[int] = []  # of its members in the sample, the most typical first


class Selector(msgspec.Struct, frozen=True):
    hits: list[Identity]
    indices: str  # as the search named them
    by_routing: bool = False

    def select(self, rows: Iterable[int]) -> Selection:
        rows, ids = list(rows), defaultdict(list)
        for index, doc_id, routing in map(self.hits.__getitem__, rows):
            ids[index, (routing or "") if self.by_routing else ""].append(doc_id)
        clauses = [self._clause(*place, ids[place]) for place in sorted(ids)]
        return Selection(len(rows), any_of(clauses) if clauses else {"ids": {"values": []}}, rows)

    def everything(self) -> Selection:
        return self.select(range(len(self.hits)))

    def _clause(self, index: str, routing: str, ids: list[str]) -> Json:
        in_index, by_id = {"term": {"_index": index}}, {"ids": {"values": ids}}
        if not self.by_routing:
            return by_id if index == self.indices else all_of([in_index, by_id])
        routed = {"term": {"_routing": routing}} if routing else none_of([{"exists": {"field": "_routing"}}])
        return all_of([in_index, by_id, routed])
