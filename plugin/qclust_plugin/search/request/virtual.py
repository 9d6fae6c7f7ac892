"""`_qclust`, the field that no index has: finding it in requests, and rewriting clicks on it.

A click is a query for the keys of some buckets, as a front end sends when a user ticks a facet.
To the engine `_qclust` is an unmapped field that matches nothing, so a query on it must never be relayed.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from qclust import InputError
from qclust_index.engine import Json
from qclust_plugin.search.request.queries import ONE_FIELD, as_object, listed, rewritten, unwrapped
from qclust_plugin.search.request.query_strings import fields_in

FIELD = "_qclust"
MAX_KEYS = 256  # in all of a search's clicks, each of which becomes a list of ids

# In {KIND: {FIELD: VALUE}}, the field is the user's own, even if it is called "field" or "script".
_ONE_FIELD = {"term", "prefix", "wildcard", "regexp", "fuzzy", *ONE_FIELD}
_NAMING_KEYS = ("field", "fields", "default_field")
_NAME = re.compile(r"_qclust(?:[.^*].*)?", re.S)  # with a sub-field, a boost or a wildcard after it
_WORD = re.compile(r"(?<![\w./-])_qclust\b")
_MAY_SPELL_IT = re.compile(rb"\\u00[5-7]|\\\\")  # an escaped letter in JSON, or an escape in a query string


def names_field(request: Any) -> bool:
    """Whether a request uses `_qclust` as a field. Searching for that word doesn't."""
    stack = [request]
    while stack:
        node = stack.pop()
        if isinstance(node, list):
            stack += node
        for key, value in as_object(node).items():
            if any(map(is_field, _names(key, value))) or any(map(has_word, _code(key, value))):
                return True
            if key in _ONE_FIELD:
                stack += as_object(value).values()
            else:
                stack.append(unwrapped(value) or value if key == "wrapper" else value)
    return False


def is_field(name: Any) -> bool:
    return isinstance(name, str) and bool(_NAME.fullmatch(name))


def has_word(text: Any) -> bool:
    """Whether `_qclust` is a word of a text that qclust can't parse, and so may be a field there."""
    return isinstance(text, str) and bool(_WORD.search(text))


def _names(key: str, value: Any) -> Iterator[Any]:
    """What one member of an object may use as the name of a field."""
    yield key
    if key in _ONE_FIELD:
        yield from as_object(value)
    elif key in _NAMING_KEYS:
        yield from listed(value)
    elif key in ("query_string", "kql") and isinstance(query := as_object(value).get("query"), str):
        yield from fields_in(query, value.get("default_field"))


def _code(key: str, value: Any) -> list[Any]:
    """The texts in one member of an object that a script or a template is made from."""
    if key in ("script", "template"):
        return [value, *map(as_object(value).get, ("source", "inline"))]
    return [leaf for each in as_object(value).values() for leaf in listed(each)] if key == "params" else []


def require_only_clicks(search: Any) -> None:
    """Refuse any use of `_qclust` that `replace_clicks` would leave in."""
    if names_field(replace_clicks(search, lambda _: {})):
        raise InputError(
            f"[{FIELD}] works only in a [terms] or [cardinality] aggregation, and in a [term] or [terms] query."
        )
    if len(clicked_keys(search)) > MAX_KEYS:
        raise InputError(f"A search may select at most {MAX_KEYS} keys of [{FIELD}]. Select fewer.")


def clicked_keys(search: Any) -> list[str]:
    keys: list[str] = []

    def noted(clicked: list[str]) -> Json:
        keys.extend(clicked)
        return {}

    replace_clicks(search, noted)
    return keys


def replace_clicks(node: Any, members_of: Callable[[list[str]], Json]) -> Any:
    """A copy of a search with each click replaced by a query for its keys."""
    return rewritten(node, lambda query: None if (keys := _clicked(query)) is None else members_of(keys))


def without_clicks(node: Any) -> Any:
    """A query as it was before any click, or None if nothing else is left of it."""
    if isinstance(node, list):
        rest = [kept for item in node if (kept := without_clicks(item)) is not None]
        return rest if rest or not node else None
    if not isinstance(node, dict):
        return node
    if _clicked(node) is not None:
        return None
    kept = {key: rest for key, item in node.items() if (rest := without_clicks(item)) is not None}
    if len(kept) < len(node):  # a query that has lost its clauses goes too, along with the options for them
        if not kept.keys() - {"boost", "_name", "minimum_should_match", "tie_breaker"}:
            return None
        if "should" not in kept:
            kept.pop("minimum_should_match", None)
    return kept


def _clicked(query: Json) -> list[str] | None:
    """The keys that a query selects, if it's a click. Kibana and Searchkit may spell one as a match."""
    if len(query) != 1:
        return None
    ((kind, clause),) = query.items()
    if kind not in ("term", "terms", "match", "match_phrase") or FIELD not in as_object(clause):
        return None
    keys = clause[FIELD]
    if isinstance(keys, dict):
        keys = keys.get("value", keys.get("query"))
    if keys is None or not all(isinstance(key, str | int | float) for key in listed(keys)):
        raise InputError(f'A [{kind}] query on [{FIELD}] takes the key of a bucket: {{"term": {{"{FIELD}": "Cars"}}}}.')
    return [str(key) for key in listed(keys)]


def may_mention(body: bytes) -> bool:
    """False for nearly every request, without parsing it. Escapes can hide the name, and so can a `wrapper` query."""
    return b"qclust" in body or b'"wrapper"' in body or bool(_MAY_SPELL_IT.search(body))
