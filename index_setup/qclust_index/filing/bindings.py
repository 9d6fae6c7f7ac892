"""Which profiles file which indices. All bindings are one stored document, which a worker checks with one get."""

from collections.abc import Callable, Iterable

import msgspec

from qclust import InputError
from qclust_index.engine import Engine
from qclust_index.errors import HttpError
from qclust_index.filing import targets
from qclust_index.filing.entries import FORMAT, Key, check_format
from qclust_index.filing.splice import ROOT
from qclust_index.filing.store import Store

MAX_PER_INDEX = 8  # each classifies every document that is written there
MAX_BINDINGS = 1_000  # every worker that handles writes reads them all once a second


class Binding(msgspec.Struct, frozen=True):
    owner: str
    profile: str
    index: str  # or alias, or data stream

    @property
    def key(self) -> Key:
        return Key(self.owner, self.profile)


def stored(store: Store) -> list[Binding]:
    return _read(store)[0]


def covering(bindings: Iterable[Binding], target: str, indices: list[targets.Index]) -> list[Binding]:
    """The bindings of a target and of the indices behind it. Of two profiles with one name, the first counts."""
    names = {target}.union(*(index.names() for index in indices))
    first: dict[str, Binding] = {}
    for binding in bindings:
        if binding.index in names:
            first.setdefault(binding.profile, binding)
    return list(first.values())


def bind(store: Store, caller: Engine, key: Key, target: str) -> tuple[str, str]:
    """Map the profile's field with the caller's rights, and record the binding.

    Returns the keyword field to aggregate on, and what else the caller should know.
    """
    indices, binding, field = targets.behind(caller, target), Binding(*key, target), f"{ROOT}.{key}"

    def added(bindings: list[Binding]) -> list[Binding]:
        others = [each for each in covering(bindings, target, indices) if each.key != key]
        if any(each.profile == key.name for each in others):
            reason = f"Another user's profile writes [{field}] in [{target}]. Import yours under another name."
            raise HttpError(409, "binding_conflict_exception", reason)
        if binding not in bindings and (len(others) >= MAX_PER_INDEX or len(bindings) >= MAX_BINDINGS):
            raise InputError(f"An index takes {MAX_PER_INDEX} bindings, and a cluster {MAX_BINDINGS:,}. Unbind one.")
        return list(dict.fromkeys([*bindings, binding]))

    added(stored(store))  # refuse before the mapping is touched
    targets.ensure_field(caller, target, indices, key.name)
    mapped = targets.written_to(target, targets.behind(caller, target))
    keywords = [index.keyword(key.name) for index in mapped]
    if not keywords or not all(keywords):
        raise InputError(f"The mapping of [{target}] can't hold [{field}] as a keyword in an object.")
    notice = f"Everyone who can read [{target}] will see this profile's folder names in [{field}]."
    newest, keyword = mapped[-1], keywords[-1] or field
    if newest.name != target and newest.rolls_over() and not targets.extend_template(caller, newest, key.name):
        notice += f" If [{target}] rolls over, map [{field}] as a keyword in its index template: qclust could not."
    if keyword != field:
        notice += f" It is text there, so aggregate on [{keyword}], or copy the index with _reindex through qclust."
    _change(store, added)
    return keyword, notice


def unbind(store: Store, key: Key, target: str | None = None) -> bool:
    """Remove one of a profile's bindings, or all. False if there was none."""
    return _change(store, lambda bindings: [b for b in bindings if b.key != key or target not in (None, b.index)])


def _read(store: Store) -> tuple[list[Binding], str]:
    """The bindings, and the URL parameters that make a write of them fail if they have changed since."""
    found = store.engine.json("GET", f"{store.path}/_doc/bindings", if_missing=b"{}")
    if not found.get("found"):
        return [], "op_type=create"
    check_format(found["_source"]["format"])
    unchanged = f"if_seq_no={found['_seq_no']}&if_primary_term={found['_primary_term']}"
    return msgspec.convert(found["_source"]["bindings"], list[Binding]), unchanged


def _change(store: Store, change: Callable[[list[Binding]], list[Binding]]) -> bool:
    while True:
        old, condition = _read(store)
        if (new := change(old)) == old:
            return False
        try:
            store.create()
            store.engine.raw("PUT", f"{store.path}/_doc/bindings?{condition}", {"format": FORMAT, "bindings": new})
            return True
        except HttpError as error:
            if error.status != 409:
                raise
