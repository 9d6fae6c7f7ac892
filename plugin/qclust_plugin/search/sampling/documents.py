"""The engine's reply to a sample, and the documents in it."""

from collections.abc import Callable
from functools import cache
from typing import Any, Self

import msgspec
from msgspec import Raw, field

from qclust import InputError
from qclust.documents import leaves, values_at
from qclust_plugin.search.request.queries import Json
from qclust_plugin.search.sampling.fields import HIGHLIGHT, Fields


class Hit(msgspec.Struct):
    index: str = field(name="_index")
    id: str = field(name="_id")
    routing: str | None = field(name="_routing", default=None)
    source: Raw = field(name="_source", default=Raw())  # parsed only in the clustering process
    fields: Raw = Raw()
    highlight: Raw = Raw()

    def address(self) -> Json:
        return {"_index": self.index, "_id": self.id} | ({"_routing": self.routing} if self.routing else {})

    def readable(self) -> Self:
        """This hit, with an empty source if the library would refuse its nesting. It then joins no cluster."""
        try:
            list(leaves(_parsed(self.source)))
        except InputError:
            return msgspec.structs.replace(self, source=Raw())
        return self

    def document(self, fields: Fields) -> Json:
        """All that was fetched, under the names that the options use."""
        document = _parsed(self.source)
        for name, values in _parsed(self.fields).items():
            if not any(value is not None for value in values_at(document, name)):
                document[name] = values
        for name, passages in _parsed(self.highlight).items():
            document[HIGHLIGHT + name if name in fields.passages else name] = passages
        return document


class Total(msgspec.Struct):
    value: int = 0


class Hits(msgspec.Struct):
    total: Total = field(default_factory=Total)
    hits: list[Hit] = []


class Page(msgspec.Struct):
    """A reply to one of qclust's own searches."""

    hits: Hits
    aggregations: dict[str, Raw] = {}
    shards: Json = field(name="_shards", default={})
    clusters: Json = field(name="_clusters", default={})
    timed_out: bool = False
    terminated_early: bool = False

    def shortfalls(self) -> Json:
        """How the reply is incomplete, in the engine's own words."""
        remote = any(self.clusters.get(state) for state in ("skipped", "partial", "failed"))
        reported = {
            "_shards": self.shards.get("failed") and self.shards,
            "_clusters": remote and self.clusters,
            "timed_out": self.timed_out,
            "terminated_early": self.terminated_early,
        }
        return {key: value for key, value in reported.items() if value}


def absent_fields(hits: list[Hit], fields: Fields) -> list[str]:
    """The named fields that no hit has. The first hit usually settles it."""
    absent = fields.named + [HIGHLIGHT + name for name in fields.passages]
    for hit in hits:
        if not absent:
            break
        document = hit.readable().document(fields)
        absent = [name for name in absent if not values_at(document, name)]
    return absent


def documents(hits: list[Hit], fields: Fields) -> list[Json]:
    """What the library is given: each hit with only the fields that may be read."""
    found = [hit.document(fields) for hit in hits]
    if fields.keeps_all():
        return found
    passages = {HIGHLIGHT + name for name in fields.passages}
    keeps = cache(lambda path: path in passages or fields.keeps(path))
    return [_pruned(document, "", keeps) or {} for document in found]


def _pruned(value: Any, path: str, keeps: Callable[[str], bool]) -> Any:
    if isinstance(value, dict):
        members = ((key, _pruned(item, f"{path}.{key}" if path else key, keeps)) for key, item in value.items())
        return {key: item for key, item in members if item is not None} or None
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        return [kept for item in value if (kept := _pruned(item, path, keeps)) is not None] or None
    return value if keeps(path) else None


def _parsed(raw: Raw) -> Json:
    """The engine keeps some JSON that we can't hold, such as 1e999. That hit joins no cluster."""
    try:
        return msgspec.json.decode(raw) if raw else {}
    except (ValueError, RecursionError):
        return {}
