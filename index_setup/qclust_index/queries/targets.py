"""Where the engine has indexed each field that was clustered, as far as `_field_caps` tells."""

from typing import NamedTuple

from qclust import InputError
from qclust.documents import paths_in, values_at
from qclust_index.engine import Json
from qclust_index.fields import KEYWORD_TYPES, STRING_TYPES, TEXT_TYPES, covers

ANALYZED_TYPES = TEXT_TYPES - {"semantic_text"}  # which matches by meaning, not by words


class Target(NamedTuple):
    """A field that a query can look in."""

    name: str
    analyzed: bool  # text, as against a keyword
    nested: str | None  # the path of the nested object that it's in

    def reach(self, query: Json) -> Json:
        """A query on this field, as one on whole documents."""
        return {"nested": {"path": self.nested, "query": query, "ignore_unmapped": True}} if self.nested else query


def read_targets(
    docs: list[Json], read: list[str], named: dict[str, str], types: dict[str, Json]
) -> dict[Target, list[list[str]]]:
    """Each document's strings for every target, uncut, since the engine has indexed them uncut.

    `read` are the paths that were clustered. `named` has the engine's field for each path that the options name.
    """
    found: dict[Target, list[list[str]]] = {}
    lost: dict[str, int] = {}  # characters that no query can reach
    total = 0
    for path in paths_in(docs):
        name = named.get(path, path)
        if not covers(read, path):
            continue
        values = [_strings(doc, path) for doc in docs]
        size = sum(len(value) for strings in values for value in strings)
        if target := target_of(name, types, ANALYZED_TYPES, KEYWORD_TYPES):
            found.setdefault(target, values)
        elif name in types and STRING_TYPES.isdisjoint(types[name]):
            continue  # a date or a number, written as a string
        elif size:
            lost[name] = size
        total += size
    asked = [name for name in lost if name in named.values()]
    if asked or not found or 2 * sum(lost.values()) > total:
        raise not_indexed(asked or list(lost) or read)
    return found


def not_indexed(names: list[str]) -> InputError:
    return InputError(
        f"Scope [all] searches for each cluster's words, but [{', '.join(names)}] is not indexed "
        "as text or keyword, or not alike in every index. Name other [fields], or use scope [sample]."
    )


def _strings(doc: Json, path: str) -> list[str]:
    value = doc.get(path)
    return [value] if isinstance(value, str) else [each for each in values_at(doc, path) if isinstance(each, str)]


def target_of(name: str, types: dict[str, Json], *preferred: set[str]) -> Target | None:
    """The field itself or one of its sub-fields, whichever has a type from the earliest of these sets."""
    above = [name[:dot] for dot, character in enumerate(name) if character == "."]
    nested = [path for path in above if "nested" in types.get(path, ())]
    if any("object" in types[path] for path in nested):
        return None
    choices = [name, *sorted(other for other in types if other.rpartition(".")[0] == name)]
    for kinds in preferred:
        for choice in choices:
            mapped = types.get(choice, {})
            if mapped and all(kind in kinds and caps["searchable"] for kind, caps in mapped.items()):
                return Target(choice, kinds is ANALYZED_TYPES, nested[-1] if nested else None)
    return None
