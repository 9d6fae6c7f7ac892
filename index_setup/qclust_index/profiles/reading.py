"""Reading users' documents, always with the rights of the user who asks."""

from collections.abc import Sequence

import msgspec
from msgspec import Raw, field

from qclust import InputError
from qclust.profiles import Profile
from qclust_index.errors import HttpError
from qclust_index.profiles.engine import Engine, Json, decoded, path, require_whole
from qclust_index.profiles.entries import MAX_FILINGS, Address, Entry, check_size, cut

SAMPLE_SIZES = (1_000, 100, 10)  # the later ones are for indices of huge documents, or with a small result window


class Hit(msgspec.Struct, kw_only=True):
    index: str = field(name="_index")
    id: str = field(name="_id")
    routing: str | None = field(name="_routing", default=None)
    source: Raw = field(name="_source", default=Raw())
    version: int | None = field(name="_version", default=None)
    seq_no: int | None = field(name="_seq_no", default=None)
    primary_term: int | None = field(name="_primary_term", default=None)
    found: bool = False  # only in a reply to _mget


class Hits(msgspec.Struct):
    hits: list[Hit]
    total: Json = {}


class Page(msgspec.Struct):
    hits: Hits
    shards: Json = field(name="_shards", default={})
    scroll_id: str | None = field(name="_scroll_id", default=None)


class Found(msgspec.Struct):
    docs: list[Hit]


def search(engine: Engine, target: str, body: Json) -> Page:
    page = decoded(engine.raw("POST", target, body), Page)
    require_whole(page.shards)
    return page


def current(engine: Engine, docs: Sequence[Address | Hit], *, source: bool) -> list[Hit]:
    """The documents as they are now, refreshed or not."""
    wanted = [{"_index": d.index, "_id": d.id} | ({"routing": d.routing} if d.routing else {}) for d in docs]
    target = f"/_mget?_source={str(source).lower()}"
    return decoded(engine.raw("POST", target, {"docs": wanted}), Found).docs if docs else []


def matching(engine: Engine, index: str, query: Json) -> list[Hit]:
    """All that a query matches, if a profile can hold that many."""
    target, body = f"{path(index)}/_search", {"query": {"bool": {"filter": query}}}
    total = search(engine, target, body | {"size": 0, "track_total_hits": MAX_FILINGS + 1}).hits.total["value"]
    check_size(total)
    return search(engine, target, body | {"size": total}).hits.hits if total else []


def named(engine: Engine, docs: Sequence[Address]) -> list[Hit]:
    """Every one of these documents, or a 404. A search needs no routing, and only a get sees the newest writes."""
    hits = []
    for index in {doc.index for doc in docs}:
        wanted = {doc.id: doc for doc in docs if doc.index == index}
        found = matching(engine, index, {"ids": {"values": list(wanted)}})
        found = [hit for hit in found if wanted[hit.id].routing in (None, hit.routing)]  # routings may share an id
        missing = wanted.keys() - {hit.id for hit in found}
        found += [hit for hit in current(engine, [wanted[id] for id in missing], source=True) if hit.found]
        for id in sorted(missing - {hit.id for hit in found}):
            reason = f"[{index}] has no document [{id}] that you may read. Nothing was filed."
            raise HttpError(404, "document_missing_exception", reason)
        hits += found
    return hits


def sample(engine: Engine, index: str) -> list[Hit]:
    """Documents drawn at random, from which a profile learns what is ordinary in an index."""
    query = {"function_score": {"random_score": {"seed": 1, "field": "_seq_no"}}}
    for size in SAMPLE_SIZES:
        try:
            page = search(engine, f"{path(index)}/_search", {"size": size, "query": query})
            return [hit for hit in page.hits.hits if hit.source]
        except HttpError as error:
            if error.status not in (400, 413):
                raise
    return []


def portable(hits: list[Hit]) -> bytes:
    """For `as_entries`, which is slow enough to want another process."""
    if not all(hit.source for hit in hits):
        raise InputError("A profile learns from [_source], and this index has it turned off.")
    return msgspec.json.encode(hits)


def as_entries(hits: bytes, folder: str | None) -> list[Entry]:
    return [
        Entry(index=hit.index, id=hit.id, routing=hit.routing, folder=folder, text=_text(hit.source))
        for hit in msgspec.json.decode(hits, type=list[Hit])
    ]


def _text(source: Raw) -> dict[str, str]:
    try:
        return cut(Profile.read(msgspec.json.decode(source)))
    except (ValueError, RecursionError):  # the engine keeps some JSON that we can't hold, such as 1e999
        return {}
