"""`_qclust`, the field that no index has: finding it in requests, and rewriting clicks on it.

To the engine it's an unmapped field that matches nothing, so a query on it must never be relayed.
"""

import re
from collections.abc import Callable
from typing import Any

from qclust import InputError
from qclust_plugin.search.request.queries import Json, as_object, listed, unwrapped

FIELD = "_qclust"
MAX_KEYS = 256  # in all of a search's clicks, each of which becomes a list of ids

_NAME = re.compile(r"_qclust(?:\.\w+)?(?:\^[\d.]+)?")
_IN_QUERY_STRING = re.compile(r"(?<![\w.])_qclust(?:\.\w+)?\s*:|_exists_\s*:\s*_qclust\b")
_QUOTED = re.compile(r'\\.|"(?:[^"\\]|\\.)*+"')
_ESCAPED_LETTER = re.compile(rb"\\u00[5-7]")


def names_field(request: Any) -> bool:
    """Whether a request uses `_qclust` as a field. Searching for that word doesn't."""
    stack = [request]
    while stack:
        node = stack.pop()
        if isinstance(node, list):
            stack += node
        for key, value in as_object(node).items():
            names = [key, *listed(value)] if key in ("field", "fields", "default_field") else [key]
            if (
                any(isinstance(name, str) and _NAME.fullmatch(name) for name in names)
                or (key == "query_string" and in_query_string(as_object(value).get("query")))
                or (key == "source" and isinstance(value, str) and FIELD in value)  # a template or a script
            ):
                return True
            stack.append(unwrapped(value) or value if key == "wrapper" else value)
    return False


def in_query_string(text: Any) -> bool:
    return isinstance(text, str) and FIELD in text and bool(_IN_QUERY_STRING.search(_QUOTED.sub(" ", text)))


def require_only_clicks(search: Any) -> None:
    """Refuse any use of `_qclust` that `replace_clicks` would leave in."""
    keys: list[str] = []

    def counted(clicked: list[str]) -> Json:
        keys.extend(clicked)
        return {}

    if names_field(replace_clicks(search, counted)):
        raise InputError(f"[{FIELD}] works only in a [terms] aggregation, and in a [term] or [terms] query.")
    if len(keys) > MAX_KEYS:
        raise InputError(f"A search may select at most {MAX_KEYS} keys of [{FIELD}]. Select fewer.")


def replace_clicks(node: Any, members_of: Callable[[list[str]], Json]) -> Any:
    """A copy of a search with each click replaced by a query for its keys."""
    if isinstance(node, list):
        return [replace_clicks(item, members_of) for item in node]
    if not isinstance(node, dict):
        return node
    if (keys := _clicked(node)) is not None:
        return members_of(keys)
    return {key: replace_clicks(item, members_of) for key, item in node.items()}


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
    if len(kept) < len(node):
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
    """Clears nearly every request unparsed. JSON may escape a letter, and a `wrapper` query hides them all."""
    return b"qclust" in body or b'"wrapper"' in body or (b"\\u00" in body and bool(_ESCAPED_LETTER.search(body)))
