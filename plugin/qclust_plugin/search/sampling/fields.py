"""Which fields a sample may read, and the ways to ask the engine for them."""

from collections.abc import Set
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from qclust import InputError
from qclust_index.engine import Json
from qclust_index.fields import NUMBER_TYPES, VALUE_TYPES, VECTOR_TYPES, covers
from qclust_plugin.index_config import IndexRules
from qclust_plugin.search.options import AggregationOptions
from qclust_plugin.search.request.queries import Search, as_object, listed

HIGHLIGHT = "highlight."
# What `highlight.FIELD` reads: about as much text as a search page shows for a hit.
PASSAGES = {"number_of_fragments": 4, "fragment_size": 160, "no_match_size": 320, "require_field_match": False}
MAX_ANALYZED = 999_999  # the highlighter refuses longer text unless it's told to stop short of a million
MAX_DOC_VALUES = 100  # the engine's limit on `docvalue_fields`


class Fields(msgspec.Struct, frozen=True, kw_only=True):
    """The fields that the options name, and patterns for those that the library may choose among."""

    named: list[str]
    passages: list[str]  # FIELD, for each `highlight.FIELD`
    includes: list[str]
    excludes: list[str]
    parents: list[str]  # such as `title` when its sub-field `title.english` is searched
    allowed: list[list[str]]  # a field must be in each of these
    shown: "Fields | None" = None  # where every field is fetched, those of them that may make and name clusters

    @classmethod
    def of(cls, search: Search, searched: list[str], options: AggregationOptions, rules: list[IndexRules]) -> Self:
        includes, excludes = ([], []) if options.fields else _visible(search, searched)
        return cls(
            named=[name for name in options.named_fields() if not name.startswith(HIGHLIGHT)],
            passages=[name.removeprefix(HIGHLIGHT) for name in options.named_fields() if name.startswith(HIGHLIGHT)],
            includes=includes,
            excludes=excludes,
            parents=[name.rpartition(".")[0] for name in includes if "." in name.strip(".") and name in searched],
            allowed=[each.allowed_fields for each in rules if each.allowed_fields is not None],
        )

    def whole(self) -> Self:
        """Every allowed field. A kept profile needs them to give a hit the same folder in every search."""
        return self if self.keeps_all() else replace(self, includes=["*"], excludes=[], shown=self)

    def require_allowed(self) -> None:
        for name in self.named + self.passages:
            for allowed in self.allowed:
                if not covers(allowed, name):
                    raise InputError(f"Field [{name}] may not be clustered here. Choose from: {', '.join(allowed)}.")

    def by_path(self) -> dict[str, str]:
        """The engine's field for each path that the options name."""
        return {name: name for name in self.named} | {HIGHLIGHT + name: name for name in self.passages}

    def keeps(self, path: str) -> bool:
        if covers(self.named, path):
            return True
        visible = (path in self.parents or covers(self.includes, path)) and not covers(self.excludes, path)
        return visible and all(covers(allowed, path) for allowed in self.allowed)

    def keeps_all(self) -> bool:
        return "*" in self.includes and not (self.excludes or self.allowed)

    def from_source(self) -> Json:
        """The part of a search that fetches these fields in the usual way, which needs no mapping."""
        includes = self.allowed[0] if "*" in self.includes and self.allowed else self.includes + self.parents
        excludes = [pattern for pattern in self.excludes if not any(covers([pattern], name) for name in self.named)]
        source = {"includes": includes + self.named, "excludes": excludes} if includes or self.named else False
        # Any filter makes the engine parse and rewrite each document, so there is none unless it is needed.
        return {"_source": True if self.keeps_all() else source} | self._highlight({})

    def from_mapping(
        self, types: dict[str, Json], has_source: bool, cut: Set[str], options: AggregationOptions
    ) -> Json:
        """The part of a search that fetches these fields one by one, for large documents or with `_source` off.

        Fields of the types in `cut` come through the highlighter, which can return just their start.
        """
        # Embeddings can be most of a document. They are fetched only if named, and so are numbers for topics.
        unread = VECTOR_TYPES | NUMBER_TYPES if options.metric == "cosine" else VECTOR_TYPES
        kept = [name for name in self._leaves(types) if "binary" not in types[name]]
        kept = [name for name in kept if covers(self.named, name) or not unread.issuperset(types[name])]
        max_chars = options.max_chars
        whole = [name for name in kept if cut.isdisjoint(types[name])]
        start = {"highlight_query": {"match_none": {}}, "no_match_size": max_chars, "max_analyzed_offset": max_chars}
        highlight = self._highlight({name: start for name in kept if name not in whole})
        if has_source:
            return {"_source": whole or False} | highlight
        values = [
            name
            for name in whole
            if all(kind in VALUE_TYPES and caps["aggregatable"] for kind, caps in types[name].items())
        ][:MAX_DOC_VALUES]
        stored = [name for name in whole if name not in values]
        # Other indices may have a _source. Ask for all of it, since an index without one refuses a _source filter.
        return {"_source": not cut, "docvalue_fields": values, "stored_fields": stored} | highlight

    def _leaves(self, types: dict[str, Json]) -> list[str]:
        """The mapped fields to read, without objects, or sub-fields that only repeat their parent."""
        leaves = {name for name, kinds in types.items() if not kinds.keys() & {"object", "nested"}}
        own = {name for name in leaves if name.rpartition(".")[0] not in leaves}
        return sorted(name for name in own | leaves.intersection(self.named) if self.keeps(name))

    def _highlight(self, fields: Json) -> Json:
        fields = fields | {name: PASSAGES | {"max_analyzed_offset": MAX_ANALYZED} for name in self.passages}
        return {"highlight": {"pre_tags": [""], "post_tags": [""], "fields": fields}} if fields else {}


def _visible(search: Search, searched: list[str]) -> tuple[list[str], list[str]]:
    """Patterns for the fields that a search looks in or returns, and for those that it hides."""
    body = search.body
    params = {name: value.split(",") for name, value in search.params.items() if value}
    source = body.get("_source", not ("stored_fields" in body | params or body.get("script_fields")))
    if "_source" in params:
        source = {"true": True, "false": False}.get(search.params["_source"], params["_source"])
    if params.keys() & {"_source_includes", "_source_excludes"}:
        wanted = params.get("_source_includes", source if "_source" in params else [])
        source = {"includes": wanted, "excludes": params.get("_source_excludes")}
    if not isinstance(source, dict):
        source = {"includes": source}
    includes = [] if source.get("includes") is False else _names(source.get("includes", source.get("include"))) or ["*"]

    # A search of * doesn't show that the caller wants any particular field, so such patterns add none.
    highlighted = [name for each in listed(as_object(body.get("highlight")).get("fields")) for name in as_object(each)]
    stored = [name for key in ("stored_fields", "docvalue_fields") for name in _names(params.get(key, body.get(key)))]
    includes += _names(body.get("fields"))
    includes += [name for name in searched + highlighted + stored if not name.startswith("*") and name != "_none_"]
    return includes, _names(source.get("excludes", source.get("exclude")))


def _names(value: Any) -> list[str]:
    names = (as_object(item).get("field", item) for item in listed(value))
    return [name for name in names if isinstance(name, str)]
