"""What the name of an index, alias or data stream stands for, as far as a caller who may only read can find out."""

from collections.abc import Iterable
from contextlib import suppress

from qclust_index.engine import Engine, Json, path
from qclust_index.errors import HttpError

# For each name, the concrete indices behind it, and the routing that it gives the documents of each.
Resolved = dict[str, dict[str, str | None]]


def resolve(engine: Engine, names: Iterable[str]) -> Resolved:
    """A name that no longer exists stands for no index. One that the caller may not look up is left out."""
    resolved: Resolved = {}
    for name in set(names):
        if (found := _look_up(engine, name)) is not None:
            aliases = (_aliases(engine, name) if found.get("aliases") else None) or {}
            indices = [each["name"] for each in found.get("indices", ())]
            indices += [index for alias in found.get("aliases", ()) for index in alias["indices"]]
            indices += [index for stream in found.get("data_streams", ()) for index in stream["backing_indices"]]
            resolved[name] = {index: aliases.get(index, {}).get(name, {}).get("index_routing") for index in indices}
    return resolved


def safe_to_sample(engine: Engine, name: str) -> bool:
    """Whether a sample may be drawn from the `_index` of a document that a caller has filed.

    A hit names its concrete index even if it was found through an alias. If any alias shows only a part of that index,
    the caller may be a tenant who must not be given the rest.
    """
    if not (found := _look_up(engine, name)) or not any(found.values()):
        return False
    for index in found.get("indices", ()):
        if index.get("aliases") or index.get("data_stream"):
            aliases = _aliases(engine, index.get("data_stream") or index["name"])
            definitions = [definition for each in (aliases or {}).values() for definition in each.values()]
            if aliases is None or any(each.keys() & {"filter", "search_routing"} for each in definitions):
                return False
    return True


def _look_up(engine: Engine, name: str) -> Json | None:
    try:
        return engine.json("GET", f"/_resolve/index{path(name)}", if_missing=b"{}")
    except HttpError as error:
        if error.status >= 500:
            raise
        return None


def _aliases(engine: Engine, name: str) -> dict[str, Json] | None:
    """The definitions of the aliases of each index behind a name, or None if the caller may not see them."""
    with suppress(HttpError):
        return {index: about["aliases"] for index, about in engine.json("GET", f"{path(name)}/_alias").items()}
    return None
