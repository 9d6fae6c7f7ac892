"""Reading users' documents, always with the rights of the user who asks."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Raw

import qclust
from qclust import InputError
from qclust_index.engine import Engine, Hit, Json, decoded, path
from qclust_index.errors import HttpError
from qclust_index.fields import FLOAT_TYPES, VECTOR_TYPES
from qclust_index.filing.entries import MAX_FILINGS, Address, Entry, check_size, cut
from qclust_index.queries.dsl import BY_LUCENE_ID, BY_SEQ_NO, all_of

SAMPLE_SIZES = (1_000, 100, 10)  # the later ones are for indices of huge documents, or with a small result window
MAX_EXCLUDES = 100  # fields in a `_source` filter; the engine refuses one that is too complex
SAME_COPIES = "preference=qclust"  # sends each request to the same copy of a shard


class Found(msgspec.Struct):
    docs: list[Hit]


def current(engine: Engine, docs: Sequence[Hit]) -> list[Hit]:
    """The documents as they are now, refreshed or not. Each source is exactly what was written, or else empty."""
    reply, position = engine.raw("POST", "/_mget", _to_get(docs)), 0
    hits = decoded(reply, Found).docs
    for hit in hits:
        if (found := reply.find(bytes(hit.source), position)) < 0:  # decoding repaired it, so it is not the original
            hit.source = Raw()
        position = max(found, position)
    return hits


def matching(engine: Engine, index: str, query: Json) -> list[Hit]:
    """All that a query matches, if a profile can hold that many."""
    target, body = f"{path(index)}/_search?{SAME_COPIES}", {"query": {"bool": {"filter": query}}}
    total = engine.search(target, body | {"size": 0, "track_total_hits": MAX_FILINGS + 1}).total
    check_size(total)
    return engine.search(target, body | {"size": total} | _text_only(engine, index)).hits if total else []


def named(engine: Engine, through: str, docs: Sequence[Address]) -> list[Hit]:
    """These documents, which have the same `_index`, read through a name. Raises a 404 if one is missing.

    They are searched for, because a get would ignore the filter of an alias.
    """
    query: Json = {"ids": {"values": [doc.id for doc in docs]}}
    if through != docs[0].index:
        query = all_of([query, {"term": {"_index": docs[0].index}}])

    def find() -> dict[Address, list[Hit]]:
        by_id = defaultdict(list)
        for hit in matching(engine, through, query):
            by_id[hit.id].append(hit)
        return {doc: doc.among(by_id[doc.id]) for doc in docs}

    found = find()
    if missing := [doc for doc in docs if not found[doc]]:
        # They may be too new for a search to see. A get can refresh their shards, and needs only read rights.
        with suppress(HttpError):
            engine.raw("POST", f"/_mget?_source=false&refresh=true&realtime=false&{SAME_COPIES}", _to_get(missing))
        found = find()
    for doc in docs:
        if not found[doc]:
            reason = f"[{through}] has no document [{doc.id}] that you may read. Nothing was filed."
            raise HttpError(404, "document_missing_exception", reason)
    return [hit for hits in found.values() for hit in hits]


def sample(engine: Engine, index: str) -> list[Hit]:
    """Documents drawn at random, from which a profile learns what is ordinary in an index."""
    sizes, shuffle, fetch = list(SAMPLE_SIZES), BY_SEQ_NO, _text_only(engine, index)
    while sizes:
        try:
            body = {"size": sizes[0], "query": {"function_score": shuffle}} | fetch
            return [hit for hit in engine.search(f"{path(index)}/_search", body).hits if hit.source]
        except HttpError as error:
            if "_seq_no" in error.reason and shuffle is BY_SEQ_NO:
                shuffle = BY_LUCENE_ID
            elif error.status in (400, 413):
                del sizes[0]
            else:
                raise
    return []


def as_entries(hits: list[Hit], folder: str | None, names: set[str]) -> list[Entry]:
    """What a profile keeps of each hit, which was read through `names`. This runs in a clustering process."""
    if not all(hit.source for hit in hits):
        raise InputError("A profile learns from [_source], and this index has it turned off.")
    return [
        Entry(
            index=hit.index,
            id=hit.id,
            routing=hit.routing,
            names=tuple(sorted(names - {hit.index})),
            folder=folder,
            text=_text(hit.source),
        )
        for hit in hits
    ]


def _text_only(engine: Engine, index: str) -> Json:
    """The part of a search that leaves out embeddings, which a profile doesn't read and can be most of a document."""
    try:
        types = engine.field_types(index, ["*"]) or {}
    except HttpError:  # a user who may search an index may still be denied its field types
        return {}
    unread = [name for kinds in (VECTOR_TYPES, FLOAT_TYPES) for name in types if kinds.issuperset(types[name])]
    return {"_source": {"excludes": unread[:MAX_EXCLUDES]}} if unread else {}


def _to_get(docs: Sequence[Address | Hit]) -> Json:
    return {"docs": [{"_index": d.index, "_id": d.id} | ({"routing": d.routing} if d.routing else {}) for d in docs]}


def _text(source: Raw) -> dict[str, str]:
    try:
        return cut(qclust.Profile.read(msgspec.json.decode(source)))
    except (ValueError, RecursionError):  # the engine keeps some JSON that we can't hold, such as 1e999
        return {}
