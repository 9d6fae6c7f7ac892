"""The indices behind a name, and the keyword field that a bound profile has in them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import quote

from qclust import InputError
from qclust_index.engine import Engine, Json, path
from qclust_index.errors import HttpError
from qclust_index.filing.splice import ROOT

# The uuid is asked for so that an index which has none of the other parts still appears in the filtered reply.
_WANTED = f"*.aliases,*.data_stream,*.mappings.properties.{ROOT},*.settings.index.uuid"
_KEYWORD = {"type": "keyword"}
MAX_PATH = 3_000  # characters; by default the engine takes a request line of 4,096


class Index(NamedTuple):
    name: str
    aliases: Json
    stream: str | None
    fields: Json  # the mapping of each `qclust.NAME`, by NAME

    def keyword(self, name: str) -> str | None:
        """The path of a profile's field as a keyword. Where the engine has guessed its mapping, that is a sub-field."""
        mapping = self.fields.get(name, {})
        if mapping.get("type") == "keyword":
            return f"{ROOT}.{name}"
        subs = mapping.get("fields", {}) if mapping.get("type") == "text" else {}
        return next((f"{ROOT}.{name}.{sub}" for sub in subs if subs[sub].get("type") == "keyword"), None)

    def names(self) -> set[str]:
        """Every name by which a binding may refer to it."""
        return {self.name, *self.aliases, self.stream or self.name}

    def rolls_over(self) -> bool:
        """Whether it seems to be one of a series: a rollover ends the names that it makes with a number."""
        return self.name.rpartition("-")[2].isdigit()


def behind(engine: Engine, target: str) -> list[Index]:
    """The indices of one index, alias or data stream, oldest name first."""
    if "*" in target or "," in target or target.startswith("-"):
        raise InputError(f"[{target}] is a pattern. Name one index, alias or data stream.")
    return _indices(engine, f"{path(target)}?")


def behind_each(engine: Engine, names: Iterable[str]) -> dict[str, list[Index]]:
    """`behind` for many names, in few requests. A name that it can't account for, for any reason, is left out."""
    groups: list[list[str]] = [[]]
    length = 0
    for name in filter(re.compile(r"[\w.][\w.-]*").fullmatch, names):
        if (length := length + len(quote(name)) + 1) > MAX_PATH:
            groups.append([])
            length = len(quote(name))
        groups[-1].append(name)
    found = defaultdict(list)
    for group in filter(None, groups):
        with suppress(HttpError):
            for index in _indices(engine, f"/{quote(','.join(group), safe=',')}?ignore_unavailable=true&"):
                for name in index.names().intersection(group):
                    found[name].append(index)
    return dict(found)


def written_to(target: str, indices: list[Index]) -> list[Index]:
    """The indices that a write to the target may land in: its write index, or else the newest of each stream."""
    chosen = [index for index in indices if index.aliases.get(target, {}).get("is_write_index")]
    return chosen or list({index.stream or index.name: index for index in indices}.values())


def map_field(engine: Engine, target: str, name: str, mapping: Json = _KEYWORD) -> None:
    """The engine refuses a caller who may not change the index, and a field of that name with another type."""
    engine.raw("PUT", f"{path(target)}/_mapping", {"properties": {ROOT: {"properties": {name: mapping}}}})


def ensure_field(engine: Engine, target: str, indices: list[Index], name: str) -> None:
    """Map a profile's field in all of a target's indices, or refuse and name the repair.

    A mapping that is there already is sent again, since only that makes the engine check the caller's right to it.
    """
    for index in indices:
        if name in index.fields and not index.keyword(name):
            kind = index.fields[name].get("type", "object")
            raise InputError(
                f"[{index.name}] maps [{ROOT}.{name}] as [{kind}], with no keyword sub-field. "
                "Copy it to a new index with _reindex through qclust, or import the profile under another name."
            )
    mappings = {index.name: index.fields.get(name, _KEYWORD) for index in indices}
    first = next(iter(mappings.values()), _KEYWORD)
    for each, mapping in ({target: first} if all(m == first for m in mappings.values()) else mappings).items():
        map_field(engine, each, name, mapping)


def carry_fields(engine: Engine, sources: str, destination: str, bound: set[str]) -> None:
    """Before a `_reindex`, map the profiles' fields of its sources in its destination, which is made if need be.

    A field counts as a profile's if it is a keyword, or if it has the name of one of the `bound` profiles.
    """
    fields = engine.field_types(sources, [f"{ROOT}.*"]) or {}
    names = [field.removeprefix(f"{ROOT}.") for field in fields if field.count(".") == 1]
    names = [name for name in names if name in bound or "keyword" in fields[f"{ROOT}.{name}"]]
    if names and engine.send("HEAD", path(destination), b"")[0] == 404:
        status, _ = engine.send("PUT", path(destination), b"")
        if status == 400:  # its name may match the template of a data stream
            engine.send("PUT", f"/_data_stream{path(destination)}", b"")
    for name in names:
        with suppress(HttpError):  # the destination's own mapping of the field stands
            map_field(engine, destination, name)


def extend_template(engine: Engine, newest: Index, name: str) -> bool:
    """Map the field in the template that the next rollover will use, so that no write can reach an index without it.

    False if there is none, the caller may not change it, or an integration manages it.
    """
    try:
        templates = [
            each
            for each in engine.json("GET", "/_index_template", if_missing=b"{}").get("index_templates", [])
            if any(fnmatchcase(newest.stream or newest.name, glob) for glob in each["index_template"]["index_patterns"])
        ]
        chosen = max(templates, key=lambda each: each["index_template"].get("priority", 0), default=None)
        if not chosen or chosen["index_template"].get("_meta", {}).get("managed"):
            return False
        # Elasticsearch reports a template's dates, and refuses to be told them.
        template = {k: v for k, v in chosen["index_template"].items() if not k.startswith(("created_", "modified_"))}
        fields = template
        for key in ("template", "mappings", "properties", ROOT, "properties"):
            fields = fields.setdefault(key, {})
        if name not in fields:
            fields[name] = _KEYWORD
            engine.raw("PUT", f"/_index_template/{quote(chosen['name'], safe='')}", template)
    except HttpError as error:
        if error.status >= 500:
            raise
        return False
    return True


def _indices(engine: Engine, target: str) -> list[Index]:
    found = engine.json("GET", f"{target}filter_path={_WANTED}")
    return [
        Index(name, about.get("aliases", {}), about.get("data_stream"), _fields(about.get("mappings", {})))
        for name, about in sorted(found.items())
    ]


def _fields(mappings: Json) -> Json:
    return mappings.get("properties", {}).get(ROOT, {}).get("properties", {})
