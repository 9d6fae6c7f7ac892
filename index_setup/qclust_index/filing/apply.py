"""Filing the documents that an index already holds, one batch of a scroll at a time.

`_update` would respell numbers. Both it and a write with `if_seq_no` raise the version, which an external system may
own, and that system's next write would be refused. So each source is spliced, and indexed again under the version that
it has, with `external_gte`, which loses to any newer write or delete. Two such writes would not conflict with each
other, so runs take turns: each holds a lock on the index from its last look at a batch until it has written it.
"""

import re
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby

import msgspec

from qclust import InputError
from qclust_index.engine import Engine, Hit, Identity, Json, Page, path
from qclust_index.errors import HttpError
from qclust_index.filing import targets
from qclust_index.filing.bindings import Binding, covering
from qclust_index.filing.entries import Key
from qclust_index.filing.locks import locked
from qclust_index.filing.reading import current
from qclust_index.filing.splice import ROOT
from qclust_index.filing.store import Store

KEEP_ALIVE = "5m"  # of the scroll, from one batch to the next
MIN_TOMBSTONE_SECONDS = 30  # the engine must remember a delete from our last look at a document until our write
SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400}

# Settings under which `_source` is rebuilt from the index, or lacks vectors.
REBUILT = {
    "index.mode": ("logsdb", "time_series"),
    "index.mapping.source.mode": ("synthetic", "disabled"),
    "index.mapping.exclude_source_vectors": ("true",),
    "index.derived_source.enabled": ("true",),
    "index.knn.derived_source.enabled": ("true",),
}
# Field types whose embeddings the engine asks a model for on every write: Elasticsearch's, and OpenSearch's.
INFERRED = {"semantic_text", "semantic"}

# Gives each source with its folders in it, or None where it can't be read.
File = Callable[[list[tuple[Identity, bytes]]], list[bytes | None]]


class Progress(msgspec.Struct):
    total: int  # in the whole slice
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0  # written or deleted since the scan began, or unreadable
    failures: list[str] = []
    cursor: str | None = None


def prepare(engine: Engine, target: str, key: Key, bindings: list[Binding]) -> None:
    """Refuse an index that isn't bound, or whose documents could not be written back as they are. Map the field."""
    indices = targets.behind(engine, target)
    if not all(key in [binding.key for binding in covering(bindings, target, [index])] for index in indices):
        raise InputError(f"Profile [{key}] is not bound to [{target}]. Bind it first.")
    for name, about in engine.json("GET", f"{path(target)}?flat_settings=true&include_defaults=true").items():
        settings = about.get("defaults", {}) | about["settings"]
        if hazard := _hazard(settings, about["mappings"]) or _hidden_fields(engine, name):
            raise InputError(f"Applying a profile could damage [{name}]: {hazard}. Write its documents again instead.")
    for index in indices:
        if not index.keyword(key.name):
            targets.ensure_field(engine, index.name, [index], key.name)


def start(engine: Engine, target: str, size: int, part: int, parts: int) -> Page:
    _refresh(engine, target)
    body: Json = {"size": size, "sort": ["_doc"], "version": True, "seq_no_primary_term": True}
    if parts > 1:
        body["slice"] = {"id": part, "max": parts}
    return engine.search(f"{path(target)}/_search?scroll={KEEP_ALIVE}", body)


def resume(engine: Engine, cursor: str) -> Page:
    return engine.search("/_search/scroll", {"scroll": KEEP_ALIVE, "scroll_id": cursor})


def step(engine: Engine, store: Store, target: str, page: Page, file: File) -> Progress:
    """Write back those of a page's documents that `file` changes."""
    hits, progress = page.hits, Progress(page.total)
    if not hits:
        with suppress(HttpError):  # OpenSearch's stock rights don't include this, and the scroll soon expires anyway
            engine.raw("DELETE", "/_search/scroll", {"scroll_id": page.scroll_id})
        _refresh(engine, target)
        return progress
    progress.cursor = page.scroll_id
    changed, progress.unchanged = _filed(hits, file)
    for index, group in groupby(sorted(changed, key=lambda each: each[0].index), lambda each: each[0].index):
        with locked(store, index):
            results = _write_back(engine, list(group), file)
        for result in results:
            if "error" not in result:
                progress.updated += 1
            elif result["status"] != 409:
                progress.failures.append(f"[{result['_index']}] [{result['_id']}]: {result['error'].get('reason')}")
    progress.skipped = len(hits) - progress.updated - progress.unchanged - len(progress.failures)
    return progress


def _filed(hits: list[Hit], file: File) -> tuple[list[tuple[Hit, bytes]], int]:
    """The hits whose source changes, each with the new one, and how many need no change."""
    sources = file([(hit.identity(), bytes(hit.source)) for hit in hits]) if hits else []
    changed = [(hit, new) for hit, new in zip(hits, sources, strict=True) if new and new != bytes(hit.source)]
    return changed, len(hits) - len(changed) - sources.count(None)


def _write_back(engine: Engine, changed: list[tuple[Hit, bytes]], file: File) -> list[Json]:
    """Write the new sources of those documents that nobody has edited since the scan began, which may be hours ago."""
    looked, writes, filed_by_others = time.monotonic(), [], []
    for (hit, source), now in zip(changed, current(engine, [hit for hit, _ in changed]), strict=True):
        if not now.source:
            continue
        if (now.seq_no, now.primary_term) == (hit.seq_no, hit.primary_term):
            writes.append((now, source))
        elif _without_folders(now) == _without_folders(hit):
            filed_by_others.append(now)
        elif now.version == hit.version:
            reason = (
                f"[{hit.index}] [{hit.id}] was edited without a new version, so another such edit could be "
                "overwritten. Pause whatever writes there with [external_gte], and apply the profile again."
            )
            raise HttpError(409, "unversioned_write_exception", reason)
    writes += _filed(filed_by_others, file)[0]
    if not writes or time.monotonic() - looked > MIN_TOMBSTONE_SECONDS:
        return []
    actions = (({"index": _in_place(hit)}, source.replace(b"\n", b" ")) for hit, source in writes)
    return list(engine.bulk("/_bulk?pipeline=_none", actions))


def _without_folders(hit: Hit) -> Json | None:
    with suppress(ValueError, RecursionError):
        return {key: value for key, value in msgspec.json.decode(hit.source).items() if key.split(".")[0] != ROOT}
    return None


def _in_place(hit: Hit) -> Json:
    action: Json = {"_index": hit.index, "_id": hit.id} | ({"routing": hit.routing} if hit.routing else {})
    if hit.index.startswith(".ds-"):  # a data stream takes no other kind of overwrite, and has no external versions
        return action | {"if_seq_no": hit.seq_no, "if_primary_term": hit.primary_term}
    return action | {"version": hit.version, "version_type": "external_gte"}


def _hazard(settings: Json, mappings: Json) -> str | None:
    """Why an index's documents can't safely be written back, if they can't."""
    source = mappings.get("_source", {})
    if source.get("enabled") is False or source.get("mode") == "synthetic" or source.keys() & {"includes", "excludes"}:
        return "its mapping keeps only part of [_source]"
    kinds = set(re.findall(r'"type":"(\w+)"', msgspec.json.encode(mappings).decode()))
    for kind in kinds & INFERRED:
        return f"the engine would run paid inference again for each of its [{kind}] fields"
    has_vectors = any("vector" in kind for kind in kinds)
    for name, values in REBUILT.items():
        if str(settings.get(name)).lower() in values and (has_vectors or not re.search("vector|knn", name)):
            return f"with [{name}], its [_source] is not what was written"
    if settings.get("index.disable_sequence_numbers") == "true":
        return "with [index.disable_sequence_numbers], the engine can't say whether a document has changed"
    for name in ("index.final_pipeline", "index.search.default_pipeline"):
        if settings.get(name, "_none") != "_none":
            return f"its [{name}] would change each document"
    kept = re.fullmatch(r"(\d+)([smhd])", settings.get("index.gc_deletes", "60s"))
    if not kept or int(kept[1]) * SECONDS[kept[2]] < MIN_TOMBSTONE_SECONDS:
        return f"with [index.gc_deletes] under {MIN_TOMBSTONE_SECONDS}s, a deleted document could come back"
    return None


def _hidden_fields(engine: Engine, index: str) -> str | None:
    """Field-level security hides part of each source, which writing it back would delete.

    Both engines deny updates to such users. So try to update a missing document: only other users get a 404.
    """
    status, reply = engine.send("POST", f"{path(index)}/_update/{uuid.uuid4().hex}?routing=0", b'{"doc": {}}')
    if status == 404:
        return None
    return f"you may not update it, or may not see all of it ({HttpError.from_reply(status, reply)})"


def _refresh(engine: Engine, target: str) -> None:
    with suppress(HttpError):  # it takes a right that writers may lack, and the engine soon refreshes by itself
        engine.raw("POST", f"{path(target)}/_refresh")
