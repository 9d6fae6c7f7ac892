"""The indices behind a name, and the keyword field that a bound profile has in them."""

from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import quote

from qclust import InputError
from qclust_index.errors import HttpError
from qclust_index.profiles.engine import Engine, Json, path
from qclust_index.profiles.splice import ROOT

_WANTED = f"*.aliases,*.data_stream,*.mappings.properties.{ROOT},*.settings.index.uuid"
_KEYWORD = {"type": "keyword"}


class Index(NamedTuple):
    name: str
    aliases: Json
    stream: str | None
    keywords: set[str]  # the profile names whose field is mapped

    def names(self) -> set[str]:
        """All that a binding may call it."""
        return {self.name, *self.aliases, self.stream or self.name}

    def rolls_over(self) -> bool:
        """Rollover numbers the indices that it makes."""
        return self.name.rpartition("-")[2].isdigit()


def behind(engine: Engine, target: str) -> list[Index]:
    """The indices of one index, alias or data stream, oldest name first."""
    if "*" in target or "," in target or target.startswith("-"):
        raise InputError(f"[{target}] is a pattern. Name one index, alias or data stream.")
    found = engine.json("GET", f"{path(target)}?filter_path={_WANTED}")
    return [
        Index(name, about.get("aliases", {}), about.get("data_stream"), _keywords(about.get("mappings", {})))
        for name, about in sorted(found.items())
    ]


def written_to(target: str, indices: list[Index]) -> list[Index]:
    """Those that a write to the target may land in."""
    chosen = [index for index in indices if index.aliases.get(target, {}).get("is_write_index")]
    return chosen or list({index.stream or index.name: index for index in indices}.values())


def map_field(engine: Engine, target: str, name: str) -> None:
    """The engine refuses a caller who may not change the index, and a field of that name with another type."""
    engine.raw("PUT", f"{path(target)}/_mapping", {"properties": {ROOT: {"properties": {name: _KEYWORD}}}})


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


def _keywords(mappings: Json) -> set[str]:
    fields = mappings.get("properties", {}).get(ROOT, {}).get("properties", {})
    return {name for name, mapping in fields.items() if mapping.get("type") == "keyword"}
