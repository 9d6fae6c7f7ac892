"""Reading query DSL: the words and fields that a search looks for, and whether it ranks its hits.

The engine judges whether a query is valid, so everything here takes any JSON and skips what it doesn't recognise.
"""

import base64
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from qclust_index.engine import Json

SELECTING = ("query", "knn", "retriever", "sub_searches")  # where a search body says what it looks for

# Queries shaped like {"match": {FIELD: WORDS}} or {"match": {FIELD: {"query": WORDS}}}.
ONE_FIELD = {"match", "match_phrase", "match_phrase_prefix", "match_bool_prefix", "span_term", "neural"}
# Queries shaped like {"multi_match": {"query": WORDS, "fields": [FIELD, ...]}}.
MANY_FIELDS = {"multi_match", "combined_fields", "query_string", "simple_query_string", "semantic", "more_like_this"}
# These often look for a code or a tenant rather than for words, so their fields don't count as searched text.
EXACT = {"term", "prefix", "wildcard", "fuzzy"}
# Queries that give all their matches in a shard the same score.
UNRANKED = {"match_all", "match_none", "constant_score", "term", "terms", "ids", "range", "exists", "prefix"}
UNRANKED |= {"wildcard", "regexp", "script", "geo_distance", "geo_bounding_box", "geo_shape"}

# In a query string: a negated clause, the name of a field, and the other syntax between its words.
_NEGATED = re.compile(r'(?<![^\s(])(?:NOT\s+|[-!])(?:[\w.]+:)?(?:"[^"]*"|\([^()]*\)|\S+)')
_FIELD = re.compile(r"(?<![^\s(+])([\w.@]+):")
_SYNTAX = re.compile(r'\b(?:AND|OR|TO)\b|[~^][\d.]*|[()\[\]{}"*?+|&]')


class Search(NamedTuple):
    """One search, by whichever route it came."""

    indices: str  # as in a URL's path, decoded; empty for all indices or a point in time
    params: dict[str, str]
    body: Json


class Sought(NamedTuple):
    words: str
    fields: list[str]


def listed(value: Any) -> list[Any]:
    """The DSL takes one item wherever it takes a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def rewritten(node: Any, change: Callable[[Json], Json | None]) -> Any:
    """A copy of some JSON, with each object replaced by what `change` gives for it, unless that is None."""
    if isinstance(node, list):
        return [rewritten(item, change) for item in node]
    if not isinstance(node, dict):
        return node
    changed = change(node)
    return {key: rewritten(item, change) for key, item in node.items()} if changed is None else changed


def unwrapped(wrapper: Any) -> Any:
    """The query inside a `wrapper` query, or None."""
    try:
        return msgspec.json.decode(base64.b64decode(wrapper["query"]))
    except (TypeError, KeyError, ValueError, RecursionError):
        return None


def sought(body: Json, filters: Sequence[Any] = ()) -> Sought:
    """What a search body looks for, in its query, retriever or vector search. Negated clauses don't count."""
    found = list(_clauses([*map(body.get, SELECTING), *filters]))
    words = dict.fromkeys(word for clause in found for word in clause.words.split())
    return Sought(" ".join(words), sorted({field for clause in found for field in clause.fields}))


def _clauses(queries: list[Any]) -> Iterator[Sought]:
    stack = queries[::-1]
    while stack:
        node = stack.pop()
        inner = list(node) if isinstance(node, list) else []
        for kind, clause in as_object(node).items():
            if kind == "match" and isinstance(as_object(clause).get("query"), str):  # a rule of `intervals`
                yield Sought(_text(clause), [])
            elif kind in ONE_FIELD or kind in EXACT:
                for field, value in as_object(clause).items():
                    if field not in ("_index", "_routing"):  # these come from a bucket's filter, not from the user
                        yield Sought(_text(value), [field] * (kind in ONE_FIELD))
            elif kind in MANY_FIELDS:
                yield _many_fields(kind, as_object(clause))
            elif kind in ("model_text", "inference_text"):
                yield Sought(_text(clause), [])
            elif kind == "function_score" and _is_weighted(as_object(clause)):
                continue  # this is a bucket's filter, whose words must stay free to label its subtopics
            elif kind not in ("must_not", "negative", "exclude", "functions", "script", "query_vector"):
                inner.append(unwrapped(clause) if kind == "wrapper" else clause)
        stack += reversed(inner)


def _many_fields(kind: str, clause: Json) -> Sought:
    text = _text(clause.get("query", clause.get("like")))
    names = [*listed(clause.get("fields")), clause.get("default_field"), clause.get("field")]
    if kind.endswith("query_string"):
        text = _NEGATED.sub(" ", text)
        names += _FIELD.findall(text)
        text = _SYNTAX.sub(" ", _FIELD.sub(" ", text))
    return Sought(text, [name.partition("^")[0] for name in names if isinstance(name, str)])


def _text(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("query", value.get("value", value.get("query_text")))
    return value[:10_000] if isinstance(value, str) else ""


def ranks(query: Any) -> bool:
    """Whether a query makes some matches more relevant than others."""
    for kind, clause in as_object(query).items():
        clause = as_object(clause)
        if kind == "bool":
            must, should = listed(clause.get("must")), listed(clause.get("should"))
            # A `should` lifts its matches above the rest, unless it's the only way to match.
            lifts = bool(should) and bool(should[1:] or must or clause.get("filter"))
            return lifts or any(map(ranks, must + should))
        if kind in ("query_string", "simple_query_string"):
            return _text(clause).strip() not in ("", "*", "*:*")
        return kind not in UNRANKED
    return False


def _is_weighted(clause: Json) -> bool:
    """Whether a `function_score` is one that `dsl.weighted` wrote."""
    should = listed(as_object(as_object(clause.get("query")).get("bool")).get("should"))
    return "min_score" in clause and bool(should) and all("constant_score" in as_object(each) for each in should)
