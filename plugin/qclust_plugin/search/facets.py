"""One search's clusters: what the engine is asked instead, and what is added to its reply."""

from typing import Any

import msgspec
from msgspec.structs import replace

from qclust_plugin.search.buckets import OTHER, SEPARATOR, Selection, walk
from qclust_plugin.search.clustering import Counts, Outcome, cluster_search, count, counted
from qclust_plugin.search.reply import as_terms, as_tree, terms_buckets
from qclust_plugin.search.request.aggregations import Aggregation, Terms
from qclust_plugin.search.request.queries import SELECTING, Json, any_of, none_of
from qclust_plugin.search.request.virtual import FIELD, names_field, replace_clicks, require_only_clicks, without_clicks
from qclust_plugin.search.sampling.fields import HIGHLIGHT
from qclust_plugin.search.sampling.matches import normalized
from qclust_plugin.search.session import Engine, Search

Answer = tuple[list[str], Json]  # a path in the reply, and the aggregation's result that goes there


class Facets:
    """Takes a search from which `aggregations` were taken out, and resolves its clicks. Then `body` can be sent."""

    def __init__(self, engine: Engine, search: Search, aggregations: list[Aggregation]) -> None:
        require_only_clicks([search.body, [each.subs for each in aggregations]])
        self._engine, self._aggregations = engine, aggregations
        self._outcomes: dict[bytes, Outcome] = {}
        self._search = normalized(search)
        self.warning: str | None = None
        self.body: Json = self._resolved(search.body)
        self._clicked = normalized(search._replace(body=self.body))

    def answers(self) -> list[Answer]:
        typed = self._search.params.get("typed_keys", "false") != "false"
        answers = []
        for each in self._aggregations:
            steps = [*(("filter", name) for name in each.parents), ("sterms" if each.terms else "qclust", each.name)]
            path = ["aggregations", *(f"{kind}#{name}" if typed else name for kind, name in steps)]
            answers.append((path, self._top_level(each, each.terms) if each.terms else self._tree(each)))
        return answers

    def _tree(self, aggregation: Aggregation) -> Json:
        outcome = self._cluster(self._clicked, self._resolved(aggregation.filters), aggregation.options)
        selections = {bucket.key: bucket.members for bucket in walk(outcome.buckets.top)}
        selections[OTHER] = outcome.buckets.other
        counts = Counts({}, outcome.total, {})
        if outcome.everywhere:
            counts = self._count(aggregation, selections, among=None)
            outcome = counted(outcome, counts)
        elif aggregation.subs:
            counts = self._count(aggregation, selections, outcome.sampled.filter)
        return as_tree(outcome, counts, aggregation.meta)

    def _top_level(self, aggregation: Aggregation, terms: Terms) -> Json:
        """Like a facet on a real field, the `terms` spelling keeps its keys after a click. Only its counts narrow."""
        outcome = self._before_clicks(aggregation)
        selections = {bucket.key: bucket.members for bucket in outcome.buckets.top}
        clicked = names_field([*map(self._search.body.get, SELECTING), aggregation.filters])
        if selections and (clicked or outcome.everywhere):
            rest = {OTHER: outcome.buckets.other} if outcome.everywhere else {}
            counts = self._count(aggregation, selections | rest, among=None)
            if not clicked:
                counts = counts._replace(total=counted(outcome, counts).total)
        elif selections and aggregation.subs:
            counts = self._count(aggregation, selections, outcome.sampled.filter)._replace(total=outcome.total)
        else:
            counts = Counts({key: {"doc_count": each.doc_count} for key, each in selections.items()}, outcome.total, {})
        buckets = terms_buckets(terms, counts)
        outside, notes = counts.total - sum(bucket["doc_count"] for bucket in buckets), counts.notes
        if OTHER in counts.by_key:  # these buckets overlap, so their counts can't be taken from the total
            shown = {bucket["key"]: selections[bucket["key"]] for bucket in buckets}
            if any(counts.by_key[key]["doc_count"] for key in selections.keys() - shown.keys()):
                others = Selection(0, none_of([each.filter for each in shown.values()]))
                counts = self._count(replace(aggregation, subs={}), shown | {OTHER: others}, among=None)
            outside = counts.by_key[OTHER]["doc_count"] if counts.by_key else max(outside, 0)
        return as_terms(buckets, outside, notes | counts.notes | outcome.notes, aggregation.meta)

    def _count(self, aggregation: Aggregation, selections: dict[str, Selection], among: Json | None) -> Counts:
        filters, subs = self._resolved([aggregation.filters, aggregation.subs])
        return count(self._engine, self._clicked, filters, selections, subs, among)

    def _resolved(self, node: Any) -> Any:
        return replace_clicks(node, self._members)

    def _members(self, keys: list[str]) -> Json:
        """The query for a click, from the tree that showed its keys. A key that has gone selects by its words."""
        facet = min(self._aggregations, key=lambda each: each.terms is None, default=Aggregation())
        buckets, _, _, notes, _ = self._before_clicks(facet)
        if "error" in notes:
            self.warning = f"[{FIELD}] selected by the words of its label, after a {notes['error']['type']}"
        known = {bucket.key: bucket.members.filter for bucket in walk(buckets.top)}
        fields = [name.removeprefix(HIGHLIGHT) for name in buckets.fields] or ["*"]
        words = {"fields": fields, "type": "cross_fields", "operator": "and", "lenient": True}
        selected = [known.get(key) or {"multi_match": {"query": key.split(SEPARATOR)[-1], **words}} for key in keys]
        return {"constant_score": {"filter": any_of(selected)}}

    def _before_clicks(self, aggregation: Aggregation) -> Outcome:
        body = {key: without_clicks(value) if key in SELECTING else value for key, value in self._search.body.items()}
        search = self._search._replace(body={key: value for key, value in body.items() if value is not None})
        return self._cluster(search, without_clicks(aggregation.filters) or [], aggregation.options)

    def _cluster(self, search: Search, filters: list[Json], options: Json) -> Outcome:
        """A click and the facet that it was made on share one clustering."""
        same = msgspec.json.encode([*map(search.body.get, SELECTING), filters, options])
        if same not in self._outcomes:
            self._outcomes[same] = cluster_search(self._engine, search, filters, options)
        return self._outcomes[same]
