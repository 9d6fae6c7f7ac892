"""Filing documents on their way to a bound index. Whatever goes wrong here, the write goes on as it was sent."""

import logging
from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from qclust import InputError
from qclust.profiles import ancestry
from qclust_index.errors import HttpError
from qclust_index.profiles import bulk, targets
from qclust_index.profiles.bindings import Binding, covering
from qclust_index.profiles.bulk import Write
from qclust_index.profiles.entries import Key
from qclust_index.profiles.splice import with_folders
from qclust_plugin import metrics
from qclust_plugin.errors import trace
from qclust_plugin.http.messages import Call
from qclust_plugin.profiles.models import Learned, Model
from qclust_plugin.sidecar import Sidecar

log = logging.getLogger("qclust")

MAX_LOOKUPS = 100  # for one request, of names that aren't bound themselves but may be an alias of one that is


class Plan(NamedTuple):
    """How to file writes to one target."""

    lands_in: str = ""
    keys: tuple[Key, ...] = ()
    unmapped: bool = False  # it is bound, but some profile's field isn't known to be a keyword there


def with_filing(call: Call, sidecar: Sidecar) -> Call:
    """The call to relay: this one, unless it writes documents to a bound index."""
    if call.method not in ("POST", "PUT") or "json" not in call.headers.get("content-type", "").lower():
        return call
    match call.path:
        case [*named, "_bulk"] if len(named) < 2:
            target, doc_id, many = "".join(named), None, True
        case [target, "_doc" | "_create", *ids] if len(ids) < 2:
            doc_id, many = next(iter(ids), None), False
        case _:
            return call
    if not (bindings := sidecar.profiles.bound.bindings()):
        return call

    filer = Filer(call, sidecar, bindings)
    if many and call.length and not call.chunked and "content-encoding" not in call.headers:
        filer.room -= call.length
        return call.with_body(bulk.rewritten(call.raw_body(), target, filer.file)) if filer.room >= 0 else call
    if not many and filer.plan(target) == Plan():
        return call
    try:
        body = call.body()  # only the whole of it tells how much may be added
    except HttpError:
        return call
    filer.room -= len(body)
    filed = b"".join(bulk.rewritten([body], target, filer.file) if many else filer.file([Write(target, doc_id, body)]))
    return call if filed == body else call.with_body(iter([filed]), len(filed))


class Filer:
    """Files one request's documents, and raises nothing."""

    def __init__(self, call: Call, sidecar: Sidecar, bindings: list[Binding]) -> None:
        self._profiles, self._bindings = sidecar.profiles, bindings
        self._caller = sidecar.profiles.caller(call)
        self._who = hash((call.headers.get("authorization"), call.headers.get("es-security-runas-user")))
        self._plans: dict[str, Plan] = {}
        self._learned: dict[Key, Learned | None] = {}
        self._lookups = 0
        self.room = sidecar.settings.max_body_mb << 20  # past it, the engine would refuse the request

    def file(self, writes: list[Write]) -> list[bytes]:
        sources = [write.source for write in writes]
        plans = [self.plan(write.target) for write in writes]
        rows_by_key = defaultdict(list)
        for row, plan in enumerate(plans):
            for key in plan.keys:
                rows_by_key[key].append(row)
        if unmapped := sum(plan.unmapped for plan in plans):
            metrics.WRITES.labels("unmapped").inc(unmapped)
        for key, rows in rows_by_key.items():
            filed = self._classified(key, [Write(plans[row].lands_in, writes[row].id, sources[row]) for row in rows])
            done = 0
            for row, source in zip(rows, filed, strict=True):
                if source is not None and (growth := len(source) - len(sources[row])) <= self.room:
                    sources[row], self.room, done = source, self.room - growth, done + 1
            metrics.WRITES.labels("classified").inc(done)
            metrics.WRITES.labels("failed").inc(len(rows) - done)
        return sources

    def plan(self, target: str) -> Plan:
        """A bound target is looked up for every request, since it may have rolled over or been made anew."""
        if target not in self._plans:
            bound, named = self._profiles.bound, any(binding.index == target for binding in self._bindings)
            self._plans[target] = Plan(unmapped=named)
            if named or (target and self._lookups < MAX_LOOKUPS and not bound.is_unbound((target, self._who))):
                self._lookups += 1
                try:
                    self._plans[target] = self._look_up(target) or self._plans[target]
                    if self._plans[target] == Plan():
                        bound.note_unbound((target, self._who), self._bindings)
                except (HttpError, InputError):
                    pass  # not remembered: the engine may recover, or this very write may create the index
                except Exception as error:
                    log.error("Filing failed\n%s", trace(error))
        return self._plans[target]

    def _look_up(self, target: str) -> Plan | None:
        """None if neither the writer nor qclust may see the target's mapping."""
        try:
            indices = targets.behind(self._caller, target)
        except HttpError as error:
            if error.status != 403:
                raise
            # A shipper may only write. This is the one use of qclust's own credentials outside its index: it works
            # only if an operator has granted it, reads no document, and nothing of it reaches the writer.
            try:
                indices = targets.behind(self._profiles.store.engine, target)
            except HttpError:
                return None
        indices = targets.written_to(target, indices)
        bindings = covering(self._bindings, target, indices) if indices else []
        keys = tuple(binding.key for binding in bindings if all(self._maps(each, binding.profile) for each in indices))
        return Plan(indices[-1].name, keys, len(keys) < len(bindings)) if bindings else Plan()

    def _maps(self, index: targets.Index, name: str) -> bool:
        """Whether the field is a keyword there. An index that is newer than its binding may get it only now."""
        with suppress(HttpError):
            if name not in index.keywords:
                targets.map_field(self._caller, index.name, name)
            return True
        return False

    def _classified(self, key: Key, writes: list[Write]) -> list[bytes | None]:
        """After one failure, the rest of the request doesn't wait on that profile again."""
        models = self._profiles.models
        try:
            if key not in self._learned:
                self._learned[key] = models.learned(key)
            if learned := self._learned[key]:
                return models.run_on_rows(learned, filed_sources, writes, key.name)
        except Exception as error:
            self._learned[key] = None
            log.warning("Writes went unfiled by [%s]: %s", key, error if isinstance(error, HttpError) else trace(error))
        return [None] * len(writes)


def filed_sources(writes: list[Write], name: str, model: Model) -> list[bytes | None]:
    """Each source with its folders in it, or None where it can't be read. This runs in a clustering process."""
    docs = {row: doc for row, write in enumerate(writes) if (doc := _parsed(write.source)) is not None}
    try:
        folders = model.profile.classify(list(docs.values()))
    except InputError:  # one document that is nested too deep must not cost the others their folders
        return [filed_sources([write], name, model)[0] for write in writes] if len(writes) > 1 else [None]
    sources: list[bytes | None] = [None] * len(writes)
    for (row, doc), guess in zip(docs.items(), folders, strict=True):
        index, doc_id, source = writes[row]
        sources[row] = with_folders(source, doc, name, ancestry(model.filed.get((index, doc_id), guess)))
    return sources


def _parsed(source: bytes) -> dict[str, Any] | None:
    try:
        return msgspec.json.decode(source, type=dict)
    except (ValueError, RecursionError):
        return None
