"""Adding folders to the documents of one request. Whatever goes wrong here, they stay as they were sent."""

from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from qclust import InputError
from qclust.profiles.folders import ancestry
from qclust_index.engine import Identity
from qclust_index.errors import HttpError
from qclust_index.filing import targets
from qclust_index.filing.actions import Write
from qclust_index.filing.bindings import Binding, covering
from qclust_index.filing.entries import Key
from qclust_index.filing.splice import with_folders
from qclust_plugin.budget import Budget
from qclust_plugin.errors import as_http_error, log
from qclust_plugin.filing.models import Learned, Model
from qclust_plugin.filing.service import Profiles
from qclust_plugin.http.messages import Call
from qclust_plugin.http.upstream import Upstream

# These say who a caller is. What an index's name leads to is remembered for each caller, since their rights differ.
IDENTITY_HEADERS = ("authorization", "es-security-runas-user", "opendistro_security_impersonate_as")


class Plan(NamedTuple):
    """How to file the writes to a bound index, alias or data stream."""

    lands_in: str  # a concrete index
    routing: str | None = None  # that an alias gives them
    keys: tuple[Key, ...] = ()  # the profiles that can file them
    outcome: str = "classified"  # for the metrics, if all of those succeed


class Filer:
    def __init__(
        self, call: Call, upstream: Upstream, profiles: Profiles, bindings: list[Binding], budget: Budget
    ) -> None:
        """`budget` covers all waiting for mappings and models. Classifying a batch has a time budget of its own."""
        self._profiles, self._bindings, self._budget = profiles, bindings, budget
        self._caller = upstream.as_caller(call, budget=budget)
        self.room = call.max_body_mb << 20  # bytes that the request may still take before the engine would refuse it
        self._who = hash(tuple(map(call.headers.get, IDENTITY_HEADERS)))
        self._plans: dict[str, Plan | None] = {"": None}  # by name; "" is the target of an action that names no index
        self._learned: dict[Key, Learned | None] = {}

    def file(self, writes: list[Write]) -> list[Write]:
        """The writes, with the bound ones filed and given their outcome."""
        plans = self.plans({write.target for write in writes})
        if not plans:
            return writes
        writes, rows_by_key = list(writes), defaultdict(list)
        for row, write in enumerate(writes):
            if plan := plans.get(write.target):
                outcome = {"delete": None, "update": "update"}.get(write.verb, plan.outcome)
                routing = write.routing or plan.routing
                writes[row] = replace(write, target=plan.lands_in, routing=routing, outcome=outcome)
                for key in plan.keys if outcome == plan.outcome else ():
                    rows_by_key[key].append(row)
        for key, rows in rows_by_key.items():
            for row, source in zip(rows, self._classified(key, [writes[row] for row in rows]), strict=True):
                write = writes[row]
                if source is None or (growth := len(source) - len(write.filed or write.source)) > self.room:
                    writes[row] = replace(write, outcome="failed")
                elif source != write.source:
                    # A source that has shrunk frees no room, since it may have to go again as it was.
                    writes[row], self.room = replace(write, filed=source), self.room - max(growth, 0)
        return writes

    def plans(self, names: set[str]) -> dict[str, Plan]:
        """The plans of those names that are bound. They are looked up for every request, since aliases move."""
        bound = self._profiles.bound
        new = [name for name in names - self._plans.keys() if not bound.is_unbound((name, self._who))]
        found = targets.behind_each(self._caller, new) if len(new) > 1 else {}
        for name in new:
            is_named = any(binding.index == name for binding in self._bindings)
            self._plans[name] = Plan(name, outcome="unmapped") if is_named else None
            try:
                self._plans[name] = self._plan(name, found.get(name) or self._look_up(name)) or self._plans[name]
                if not self._plans[name]:
                    bound.note_unbound((name, self._who), self._bindings)
            except Exception as error:  # not remembered: the engine may recover, or this write may create the index
                if as_http_error(error).status >= 500:
                    self._plans[name] = Plan(name, outcome="failed" if is_named else "unknown")
        return {name: plan for name in names if (plan := self._plans.get(name))}

    def _look_up(self, name: str) -> list[targets.Index]:
        """The indices behind a name, or none if neither the writer nor qclust may see their mapping."""
        try:
            return targets.behind(self._caller, name)
        except HttpError as error:
            if error.status != 403:
                raise
        # A shipper may only write. This is the one use of qclust's own credentials outside its index: it works
        # only if an operator has granted it, reads no document, and nothing of it reaches the writer.
        with suppress(HttpError):
            return targets.behind(self._profiles.store_within(self._budget).engine, name)
        return []

    def _plan(self, name: str, behind: list[targets.Index]) -> Plan | None:
        indices = targets.written_to(name, behind)
        if not (indices and (bindings := covering(self._bindings, name, indices))):
            return None
        keys = tuple(each.key for each in bindings if all(self._has_field(index, each.profile) for index in indices))
        routing = indices[-1].aliases.get(name, {}).get("index_routing")
        return Plan(indices[-1].name, routing, keys, "classified" if len(keys) == len(bindings) else "unmapped")

    def _has_field(self, index: targets.Index, name: str) -> bool:
        """Whether the field is a keyword there. An index that is newer than its binding may get it only now."""
        if name in index.fields:
            return bool(index.keyword(name))
        with suppress(HttpError):
            targets.map_field(self._caller, index.name, name)
            return True
        return False

    def _classified(self, key: Key, writes: list[Write]) -> list[bytes | None]:
        """After one failure, the rest of the request doesn't wait on that profile again."""
        models = self._profiles.models
        docs = [((write.target, write.id or "", write.routing), write.filed or write.source) for write in writes]
        try:
            if key not in self._learned:
                self._learned[key] = models.learned(key, self._budget)
            if learned := self._learned[key]:
                return models.run_on_rows(learned, filed_sources, key.name, docs)
        except Exception as error:
            self._learned[key] = None
            log.warning("Writes went unfiled by [%s]: %s", key, as_http_error(error))
        return [None] * len(writes)


def filed_sources(name: str, docs: list[tuple[Identity, bytes]], model: Model) -> list[bytes | None]:
    """Each source with its folders in it, or None where it can't be read. This runs in a clustering process."""
    readable = {row: parsed for row, (_, source) in enumerate(docs) if (parsed := _parsed(source)) is not None}
    try:
        folders = model.profile.classify(list(readable.values()))
    except InputError:  # one document that is nested too deep must not cost the others their folders
        return [filed_sources(name, [doc], model)[0] for doc in docs] if len(docs) > 1 else [None]
    sources: list[bytes | None] = [None] * len(docs)
    for (row, parsed), guess in zip(readable.items(), folders, strict=True):
        identity, source = docs[row]
        sources[row] = with_folders(source, parsed, name, ancestry(model.filed.get(identity, guess)))
    return sources


def _parsed(source: bytes) -> dict[str, Any] | None:
    try:
        return msgspec.json.decode(source, type=dict)
    except (ValueError, RecursionError):
        return None
