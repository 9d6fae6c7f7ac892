"""One search's clusters: the search that the engine gets in its place, and the results to add to the reply."""

import re
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from qclust_index.engine import Json
from qclust_index.errors import HttpError
from qclust_index.queries.dsl import none_of
from qclust_plugin.errors import bad_request
from qclust_plugin.search.background import ranked
from qclust_plugin.search.buckets import OTHER
from qclust_plugin.search.clicks import Clicks, resolve
from qclust_plugin.search.clustering import Clustering
from qclust_plugin.search.counting import Counts, count, included
from qclust_plugin.search.reply import as_standard, as_tree, terms_buckets
from qclust_plugin.search.request.aggregations import Aggregation
from qclust_plugin.search.request.queries import Search
from qclust_plugin.search.request.virtual import FIELD, clicked_keys, replace_clicks
from qclust_plugin.search.sampling.matches import normalized
from qclust_plugin.search.selection import Selection
from qclust_plugin.search.session import Session
from qclust_plugin.search.trees import Trees

Answer = tuple[list[str], Json]  # a path in the reply, and the aggregation's result that goes there

TYPED_KINDS = {"qclust": "qclust", "terms": "sterms", "cardinality": "cardinality"}  # for `typed_keys`


class Facets:
    """A search, and the qclust aggregations that were taken out of it."""

    def __init__(self, session: Session, search: Search, aggregations: list[Aggregation]) -> None:
        self._session, self._aggregations = session, aggregations
        self._given, self._search = search, normalized(search)
        self._clicked = clicked_keys([search.body, [each.subs for each in aggregations]])
        self._trees = Trees(session, self._search, self._clicked)

    @cached_property
    def for_engine(self) -> Search:
        """The search with its clicks resolved. If it has any, that takes a clustering."""
        return self._given._replace(body=self._resolved(self._given.body))

    @property
    def warning(self) -> str | None:
        """Set if a click selected no cluster."""
        return self._clicks.warning() if self._clicked else None

    def explained(self, error: bytes) -> HttpError | None:
        """A clearer error than the engine's own for the search, if the clicks caused that."""
        if self.for_engine != self._given and re.search(rb"too_many_(nested_)?clauses", error):
            return bad_request(f"The keys of [{FIELD}] that this search selects take too many clauses. Select fewer.")
        return None

    def answers(self) -> list[Answer]:
        typed = self._search.params.get("typed_keys", "false") != "false"
        answers = []
        for each in self._aggregations:
            steps = [*(("filter", name) for name in each.parents), (TYPED_KINDS[each.kind], each.name)]
            path = ["aggregations", *(f"{kind}#{name}" if typed else name for kind, name in steps)]
            answers.append((path, self._tree(each) if each.kind == "qclust" else self._standard(each)))
        return answers

    def _tree(self, aggregation: Aggregation) -> Json:
        search, filters = normalized(self.for_engine), self._resolved(aggregation.filters)
        found = self._trees.of(search, filters, aggregation.options)
        counts = Counts({}, found.total, {})
        if found.scope_all:
            counts = self._count(aggregation, found.buckets.members, among=None)
            found = found.counted(counts)
            if counts.by_key and (background := aggregation.options.get("background_filter")) is not None:
                buckets, counts = ranked(self._session, search, filters, background, found.buckets, counts)
                found = found._replace(buckets=buckets)
        elif aggregation.subs:
            counts = self._count(aggregation, found.buckets.members, found.sample.everything().filter)
        return as_tree(found._replace(notes=found.notes | self._notes()), counts, aggregation.meta)

    def _standard(self, aggregation: Aggregation) -> Json:
        """The top level as a `terms` result, or its size. As in a real facet, a click narrows the counts."""
        terms, (found, counts) = aggregation.terms, self._trees.before_clicks(aggregation)
        selections = found.top_level()
        if found.buckets.top and self._trees.is_narrowed(aggregation):
            counts = self._count(aggregation, selections, among=None)
        elif not counts and found.buckets.top and aggregation.subs:
            among = None if terms.missing is not None else found.sample.everything().filter
            counts = self._count(aggregation, selections, among)
            counts.by_key.get(OTHER, {})["doc_count"] = selections[OTHER].doc_count  # also those outside the sample
        elif not counts:
            counts = Counts({key: {"doc_count": own.doc_count} for key, own in selections.items()}, found.total, {})

        by_key = {key: own for key, own in counts.by_key.items() if key != OTHER}
        if terms.missing is not None and OTHER in counts.by_key:
            by_key.setdefault(terms.missing, counts.by_key[OTHER])
        keys = included(self._session, self._search, terms, list(by_key))
        buckets = terms_buckets(terms, {key: by_key[key] for key in keys})
        notes = counts.notes | found.notes | self._notes()
        if aggregation.kind == "cardinality":
            return as_standard({"value": len(buckets)}, notes, aggregation.meta)
        outside = self._outside(aggregation, found, counts, {bucket["key"] for bucket in buckets})
        result = {"doc_count_error_upper_bound": 0, "sum_other_doc_count": outside, "buckets": buckets}
        return as_standard(result, notes, aggregation.meta)

    def _outside(self, aggregation: Aggregation, found: Clustering, counts: Counts, keys: set[str]) -> int:
        """How many matches are in none of the buckets with these keys."""
        if not counts.by_key:
            return found.total
        sizes = {key: own["doc_count"] for key, own in counts.by_key.items()}
        shown = {key: own for key, own in found.top_level().items() if key in keys and key != OTHER}
        outside = sum(size for key, size in sizes.items() if key not in shown)
        if found.scope_all and outside > sizes[OTHER]:  # the hidden buckets may overlap the shown ones
            rest = Selection(0, none_of([own.filter for own in shown.values()]))
            again = self._count(replace(aggregation, subs={}), shown | {OTHER: rest}, among=None)
            outside = again.by_key[OTHER]["doc_count"] if again.by_key else outside
        return outside - sizes[OTHER] if keys - shown.keys() else outside  # `missing` shows those that are in none

    def _count(self, aggregation: Aggregation, selections: dict[str, Selection], among: Json | None) -> Counts:
        filters, subs = self._resolved([aggregation.filters, aggregation.subs])
        return count(self._session, normalized(self.for_engine), filters, selections, subs, among)

    def _resolved(self, node: Any) -> Any:
        return replace_clicks(node, lambda keys: self._clicks.query(keys))

    def _notes(self) -> Json:
        return {"gone": self._clicks.gone} if self._clicked and self._clicks.gone else {}

    @cached_property
    def _clicks(self) -> Clicks:
        shown = min(self._aggregations, key=lambda each: each.kind == "qclust", default=Aggregation())
        missing = {each.terms.missing for each in self._aggregations}
        return resolve(self._session, self._search, self._trees.before_clicks(shown)[0], self._clicked, missing)
