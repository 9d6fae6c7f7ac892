"""What the keys that a search has clicked on select."""

from collections.abc import Container
from typing import NamedTuple

from qclust.tree import SEPARATOR
from qclust_index.engine import Json
from qclust_index.queries.dsl import any_of, clauses_in, none_of
from qclust_plugin.search.buckets import OTHER
from qclust_plugin.search.clustering import Clustering
from qclust_plugin.search.counting import count
from qclust_plugin.search.request.queries import Search
from qclust_plugin.search.request.virtual import FIELD
from qclust_plugin.search.sampling.fields import HIGHLIGHT
from qclust_plugin.search.sampling.matches import with_query
from qclust_plugin.search.selection import Selection
from qclust_plugin.search.session import Session

FEW_LOST_KEYS = 8  # with more, we first ask which of them match any document


class Clicks(NamedTuple):
    tree: Clustering  # that showed the keys
    gone: dict[str, str | None]  # the keys that it lacks, each with the key that it is now, if any
    missing: set[str | None]  # the keys that stand for the matches in no cluster
    by_words: dict[str, Json]  # the queries for the keys that have gone and have no successor

    def query(self, keys: list[str]) -> Json:
        present, known = dict.fromkeys(self.gone.get(key, key) for key in keys), self.tree.buckets.members
        members = [known[key] for key in present if key and key in known]
        if members and not self.tree.scope_all:  # one filter for them all takes fewer clauses
            members = [self.tree.sample.select(sorted({row for each in members for row in each.rows}))]
        queries = [each.filter for each in members] + [self.by_words[key] for key in keys if key in self.by_words]
        if self.missing.intersection(keys):
            queries.append(self._unclustered(present))
        return {"constant_score": {"filter": any_of(queries)}}

    def _unclustered(self, beside: Container[str | None]) -> Json:
        """The matches in no cluster. The clusters `beside` are selected anyway, so no clauses are spent on them."""
        top = self.tree.top_level()
        other = top.pop(OTHER).filter
        rest = none_of([own.filter for key, own in top.items() if key not in beside])
        return min(other, rest, key=clauses_in) if self.tree.scope_all else other

    def warning(self) -> str | None:
        if None not in self.gone.values():
            return None
        cause = f"after a {self.tree.failure.kind}" if self.tree.failure else "since no cluster has that key any more"
        return f"[{FIELD}] selected by the words of its label, {cause}"


def resolve(session: Session, search: Search, tree: Clustering, keys: list[str], missing: set[str | None]) -> Clicks:
    """`missing` has the keys that the search's facets give to the matches in no cluster."""
    absent = [key for key in keys if key not in tree.buckets.members]
    unclustered = missing.intersection(absent) if tree.top_level()[OTHER].filter else set()
    gone = {key: tree.successors.get(key) for key in absent if key not in unclustered}
    return Clicks(tree, gone, unclustered, _by_words(session, search, tree, [key for key in gone if not gone[key]]))


def _by_words(session: Session, search: Search, tree: Clustering, keys: list[str]) -> dict[str, Json]:
    fields = [name.removeprefix(HIGHLIGHT) for name in tree.buckets.fields] or ["*"]
    words = {"fields": fields, "type": "cross_fields", "operator": "and", "lenient": True}
    queries = {key: {"multi_match": {"query": key.split(SEPARATOR)[-1], **words}} for key in keys}
    if len(queries) <= FEW_LOST_KEYS:
        return queries
    # Each takes a clause for every word in every field. So of many, those that select nothing are dropped.
    selections = {key: Selection(0, query) for key, query in queries.items()}
    counts = count(session, with_query(search, none_of([])), [], selections, {}, among=None)
    return {key: queries[key] for key in queries if counts.notes or counts.by_key.get(key, {}).get("doc_count")}
