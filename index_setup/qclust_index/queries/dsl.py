"""Writing query DSL, within the engine's limit on clauses."""

import re
from collections.abc import Iterable
from typing import Any

from qclust_index.engine import Json, encoded

ENGINE_CLAUSES = 1_024  # in one query, unless an operator has allowed more
MIN_CLAUSES = 4  # a cluster gets a query only if this many clauses are free for it
# The share of the free clauses that the clusters' words may take. A bucket's filter also holds its rivals' best words,
# and with this share all the filters together still fit in one query.
WORDS_SHARE = 0.52

# Score functions that give a seeded random order. `_seq_no` is the same in every replica. The script, which is for
# indices that have no sequence numbers, uses Lucene's ids, which change when segments merge.
BY_SEQ_NO: Json = {"random_score": {"seed": 1, "field": "_seq_no"}}
BY_LUCENE_ID: Json = {"script_score": {"script": "randomScore(1)"}}


def terms(field: str, values: Iterable[str]) -> Json:
    return {"terms": {field: sorted(set(values))}}


def all_of(filters: list[Any]) -> Json:
    return {"bool": {"filter": filters}}


def none_of(queries: list[Json]) -> Json:
    return {"bool": {"must_not": queries}} if queries else {"match_all": {}}


def any_of(queries: list[Json]) -> Json:
    return {"bool": {"should": queries}} if len(queries) > 1 else queries[0] if queries else {"match_none": {}}


def weighted(weights: Iterable[tuple[Json, int]], threshold: int) -> Json:
    """Matches where the weights of the queries that match add up to `threshold`."""
    should = [{"constant_score": {"filter": query, "boost": weight}} for query, weight in weights]
    return {"function_score": {"query": {"bool": {"should": should}}, "min_score": threshold}}


def clauses_in(query: Any) -> int:
    """OpenSearch may run `terms` or `regexp` on a keyword's index or on its doc values, and counts both ways."""
    text = encoded(query)
    single = re.findall(rb'"(?:match|match_phrase|term|wildcard|exists|ids)":', text)
    return len(single) + 2 * len(re.findall(rb'"(?:terms|regexp)":', text))


def clause_budget(search: Any) -> int:
    """How many clauses the words of all clusters may take, beside those that a search has already."""
    return max(int(WORDS_SHARE * (ENGINE_CLAUSES - clauses_in(search))), 10 * MIN_CLAUSES)
