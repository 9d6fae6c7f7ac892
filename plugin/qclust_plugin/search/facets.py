"""One search's clusters: the search that the engine gets in its place, and the results to add to the reply."""

import re
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from qclust_index.engine import Json, encoded
from qclust_index.errors import HttpError
from qclust_index.queries.dsl import any_of, none_of
from qclust_plugin.errors import bad_request
from qclust_plugin.search.buckets import OTHER, SEPARATOR
from qclust_plugin.search.clustering import Clustering, cluster_search
from qclust_plugin.search.counting import Counts, count
from qclust_plugin.search.reply import as_terms, as_tree, terms_buckets
from qclust_plugin.search.request.aggregations import Aggregation, Terms
from qclust_plugin.search.request.queries import SELECTING, Search
from qclust_plugin.search.request.virtual import FIELD, clicked_keys, names_field, replace_clicks, without_clicks
from qclust_plugin.search.sampling.fields import HIGHLIGHT
from qclust_plugin.search.sampling.matches import normalized, with_query
from qclust_plugin.search.selection import Selection
from qclust_plugin.search.session import Session

Answer = tuple[list[str], Json]  # a path in the reply, and the aggregation's result that goes there

FEW_GONE_KEYS = 8  # clicked keys that the tree no longer has; with more, we first ask which match any document


class Facets:
    """A search, and the qclust aggregations that were taken out of it."""

    def __init__(self, session: Session, search: Search, aggregations: list[Aggregation]) -> None:
        self._session, self._aggregations = session, aggregations
        self._given, self._search = search, normalized(search)
        self._clusterings: dict[bytes, Clustering] = {}
        self.warning: str | None = None  # set if a click could not be resolved exactly

    @cached_property
    def for_engine(self) -> Search:
        """The search with its clicks resolved. If it has any, that takes a clustering."""
        return self._given._replace(body=self._resolved(self._given.body))

    def explained(self, error: bytes) -> HttpError | None:
        """A clearer error than the engine's own for the search, if the clicks caused that."""
        if self.for_engine != self._given and re.search(rb"too_many_(nested_)?clauses", error):
            return bad_request(f"The keys of [{FIELD}] that this search selects take too many clauses. Select fewer.")
        return None

    def answers(self) -> list[Answer]:
        typed = self._search.params.get("typed_keys", "false") != "false"
        answers = []
        for each in self._aggregations:
            steps = [*(("filter", name) for name in each.parents), ("sterms" if each.terms else "qclust", each.name)]
            path = ["aggregations", *(f"{kind}#{name}" if typed else name for kind, name in steps)]
            answers.append((path, self._top_level(each, each.terms) if each.terms else self._tree(each)))
        return answers

    def _tree(self, aggregation: Aggregation) -> Json:
        found = self._cluster(normalized(self.for_engine), self._resolved(aggregation.filters), aggregation.options)
        counts = Counts({}, found.total, {})
        if found.scope_all:
            counts = self._count(aggregation, found.buckets.members, among=None)
            found = found.counted(counts)
        elif aggregation.subs:
            counts = self._count(aggregation, found.buckets.members, found.sample.everything().filter)
        return as_tree(found, counts, aggregation.meta)

    def _top_level(self, aggregation: Aggregation, terms: Terms) -> Json:
        """The top level as a `terms` result. As in a real facet, a click narrows the counts and keeps the keys."""
        found = self._before_clicks(aggregation)
        selections = {bucket.key: found.buckets.members[bucket.key] for bucket in found.buckets.top}
        clicked = names_field([*map(self._search.body.get, SELECTING), aggregation.filters])
        if selections and (clicked or found.scope_all):
            counts = self._count(aggregation, found.buckets.members if found.scope_all else selections, among=None)
            if not clicked:
                counts = counts._replace(total=found.counted(counts).total)
        elif selections and aggregation.subs:
            counts = self._count(aggregation, selections, found.sample.everything().filter)._replace(total=found.total)
        else:
            counts = Counts({key: {"doc_count": each.doc_count} for key, each in selections.items()}, found.total, {})
        buckets = terms_buckets(terms, counts)
        outside, notes = counts.total - sum(bucket["doc_count"] for bucket in buckets), counts.notes
        if OTHER in counts.by_key:  # these buckets overlap, so their counts can't be subtracted from the total
            shown = {bucket["key"]: selections[bucket["key"]] for bucket in buckets}
            if any(counts.by_key[key]["doc_count"] for key in selections.keys() - shown.keys()):
                others = Selection(0, none_of([each.filter for each in shown.values()]))
                counts = self._count(replace(aggregation, subs={}), shown | {OTHER: others}, among=None)
            outside = counts.by_key[OTHER]["doc_count"] if counts.by_key else max(outside, 0)
        return as_terms(buckets, outside, notes | counts.notes | found.notes, aggregation.meta)

    def _count(self, aggregation: Aggregation, selections: dict[str, Selection], among: Json | None) -> Counts:
        filters, subs = self._resolved([aggregation.filters, aggregation.subs])
        return count(self._session, normalized(self.for_engine), filters, selections, subs, among)

    def _resolved(self, node: Any) -> Any:
        return replace_clicks(node, self._members)

    def _members(self, keys: list[str]) -> Json:
        """The query for a click, from the tree that showed its keys."""
        found, gone = self._clicked_tree
        members = [found.buckets.members[key] for key in keys if key != OTHER and key in found.buckets.members]
        if members and not found.scope_all:  # one filter for them all takes fewer clauses
            members = [found.sample.select(sorted({row for each in members for row in each.rows}))]
        queries = [each.filter for each in members] + [gone[key] for key in keys if key in gone]
        return {"constant_score": {"filter": any_of(queries)}}

    @cached_property
    def _clicked_tree(self) -> tuple[Clustering, dict[str, Json]]:
        """The tree that the clicks were made on, and for each key that it lacks, a query for its label's words."""
        facet = min(self._aggregations, key=lambda each: each.terms is None, default=Aggregation())
        found = self._before_clicks(facet)
        if "error" in found.notes:
            self.warning = f"[{FIELD}] selected by the words of its label, after a {found.notes['error']['type']}"
        fields = [name.removeprefix(HIGHLIGHT) for name in found.buckets.fields] or ["*"]
        words = {"fields": fields, "type": "cross_fields", "operator": "and", "lenient": True}
        keys = clicked_keys([self._given.body, [each.subs for each in self._aggregations]])
        labels = {key: key.split(SEPARATOR)[-1] for key in keys if key not in found.buckets.members}
        gone = {key: {"multi_match": {"query": label, **words}} for key, label in labels.items()}
        # Each takes a clause for every word in every field. So of many, those that select nothing are dropped.
        if len(gone) > FEW_GONE_KEYS:
            selections = {key: Selection(0, query) for key, query in gone.items()}
            counts = count(self._session, with_query(self._search, none_of([])), [], selections, {}, among=None)
            gone = {key: gone[key] for key in gone if counts.notes or counts.by_key.get(key, {}).get("doc_count")}
        return found, gone

    def _before_clicks(self, aggregation: Aggregation) -> Clustering:
        body = {key: without_clicks(value) if key in SELECTING else value for key, value in self._search.body.items()}
        search = self._search._replace(body={key: value for key, value in body.items() if value is not None})
        return self._cluster(search, without_clicks(aggregation.filters) or [], aggregation.options)

    def _cluster(self, search: Search, filters: list[Json], options: Json) -> Clustering:
        """Each distinct clustering is made once, so a click and the facet that it was made on share theirs."""
        same = encoded([*map(search.body.get, SELECTING), filters, options])
        if same not in self._clusterings:
            self._clusterings[same] = cluster_search(self._session, search, filters, options)
        return self._clusterings[same]
