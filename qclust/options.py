"""Every option, declared once: its type, limits, default and help serve Python, HTTP and the command line."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta

from qclust.errors import InputError, suggest

Metric = Literal["cosine", "template", "qgram", "qgram_plain", "jaro_winkler", "levenshtein", "euclidean", "hamming"]
Linkage = Literal["average", "complete", "single"]
Name = Annotated[str, Meta(min_length=1, max_length=1_000)]
Names = Annotated[tuple[Name, ...], Meta(max_length=1_000)]

MIN_BOOST, MAX_BOOST = 0.001, 100


class Options(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    fields: Annotated[Names, Meta(description="Dotted paths to read, with optional boosts, such as title^2.")] = ()
    max_chars: Annotated[
        Annotated[int, Meta(ge=1, le=100_000)], Meta(description="Characters read from each field.")
    ] = 2_000
    metric: Annotated[
        Metric, Meta(description="cosine finds topics, template the events of a log, and the others similar records.")
    ] = "cosine"
    vector_field: Annotated[Name | None, Meta(description="Cluster on the embeddings stored in this field.")] = None
    mask_digits: Annotated[bool, Meta(description="Count all numbers as alike; for the record metrics.")] = False
    linkage: Annotated[Linkage, Meta(description="How the distance between two clusters is measured.")] = "average"
    clusters: Annotated[
        Annotated[int, Meta(ge=1, le=500)] | None,
        Meta(description="This many top-level topics, or as many as the documents allow."),
    ] = None
    threshold: Annotated[
        Annotated[float, Meta(ge=0, le=1e300)] | None,
        Meta(description="The largest distance merged into a top-level cluster. It overrides granularity there."),
    ] = None
    granularity: Annotated[
        Annotated[float, Meta(ge=0, le=10)] | None,
        Meta(description="Cut each level this many standard deviations below its top merge; higher is finer."),
    ] = None
    max_clusters: Annotated[
        Annotated[int, Meta(ge=1, le=100_000)] | None,
        Meta(description="Clusters at each level; unless given, 20 for the default topics, and otherwise any."),
    ] = None
    min_cluster_size: Annotated[
        Annotated[int, Meta(ge=1, le=100_000)] | None,
        Meta(description="Fewest documents in a cluster; unless given, 2, 1 for templates, or more for many topics."),
    ] = None
    max_depth: Annotated[Annotated[int, Meta(ge=1, le=10)], Meta(description="Levels in the tree.")] = 3
    language: Annotated[Name | None, Meta(description="ISO 639-1 code; detected unless given.")] = None
    stop_words: Annotated[Names, Meta(description="More words to ignore.")] = ()
    blocked_labels: Annotated[
        Names, Meta(description="Labels never to use; * and ? are wildcards. A topic with no other name is hidden.")
    ] = ()
    label_field: Annotated[
        Name | None,
        Meta(description="Take labels from this field: a phrase for topics, and its commonest value for records."),
    ] = None
    merge: Annotated[
        Literal["simple", "deep"], Meta(description="How siblings that match one folder of a profile are merged.")
    ] = "simple"
    folder_precision: Annotated[
        Annotated[float, Meta(gt=0, le=1)],
        Meta(description="Share of a cluster's filed or guessed documents that a folder needs to name it."),
    ] = 0.6
    folder_support: Annotated[
        Annotated[int, Meta(ge=1, le=100_000)],
        Meta(description="Fewest documents of a folder that a cluster needs to take the name."),
    ] = 2
    query: Annotated[
        Annotated[str, Meta(max_length=100_000)], Meta(description="The search's words, which make poor labels.")
    ] = ""

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Checked options. None stands for the default, and one name for a list of one."""
        known = cls.schema()
        for name in given.keys() - known.keys():
            raise InputError(f"Unknown option [{name}]. {suggest(str(name), known, 'options')}")
        # NumPy's scalars and arrays become Python's.
        values = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in given.items()}
        values = {
            name: [value] if isinstance(value, str) and known[name].get("type") == "array" else value
            for name, value in values.items()
            if value is not None
        }
        try:
            options = msgspec.convert(values, cls)
        except msgspec.ValidationError as error:
            name = re.findall(r"at `\$\.(\w+)", str(error))[-1]
            raise InputError(
                f"Option [{name}] can't be {repr(given[name])[:80]}. Give {_allowed(known[name])}."
            ) from None
        options.boosts()
        options._check_clusters()
        return options

    def _check_clusters(self) -> None:
        if not self.clusters:
            return
        if self.metric != "cosine":
            raise InputError(f"Option [clusters] needs the cosine metric. Remove it, or remove [{self.metric}].")
        if self.threshold is not None:
            raise InputError("Options [clusters] and [threshold] both say where to cut. Remove one.")
        if self.clusters > (self.max_clusters or self.clusters):
            raise InputError("Option [clusters] is above [max_clusters]. Remove [max_clusters], or raise it.")

    @classmethod
    @cache
    def schema(cls) -> dict[str, dict[str, Any]]:
        """Each option's JSON Schema, by name, with "or null" left out."""
        properties = msgspec.json.schema(cls)["$defs"][cls.__name__]["properties"]
        for schema in properties.values():
            schema.update(schema.pop("anyOf", [{}])[0])
        return properties

    def boosts(self) -> dict[str, float]:
        """`fields` as paths and their boosts."""
        return dict(map(_split_boost, self.fields))

    def cuts_top_level(self) -> bool:
        return any(given is not None for given in (self.clusters, self.threshold, self.granularity))

    def blocks(self, label: str) -> bool:
        return any(fnmatchcase(label.lower(), glob.lower().replace("[", "[[]")) for glob in self.blocked_labels)

    def named_fields(self) -> list[str]:
        """Every path that an option names."""
        return list(dict.fromkeys(filter(None, [*self.boosts(), self.vector_field, self.label_field])))


def _split_boost(field: str) -> tuple[str, float]:
    path, caret, boost = field.rpartition("^")
    if not caret:
        return field, 1.0
    if not (path and re.fullmatch(r"\d*\.?\d+", boost) and MIN_BOOST <= float(boost) <= MAX_BOOST):
        raise InputError(f"Option [fields] can't hold [{field}]. A boost is from {MIN_BOOST} to {MAX_BOOST}: title^2.")
    return path, float(boost)


def _allowed(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return f"one of: {', '.join(schema['enum'])}"
    match schema["type"]:
        case "integer" | "number" as kind:
            low = f"above {schema['exclusiveMinimum']}" if "exclusiveMinimum" in schema else f"from {schema['minimum']}"
            return f"a {'whole ' * (kind == 'integer')}number {low} up to {schema['maximum']}"
        case "object":
            return "an object"
        case "array":
            return f"a list of at most {schema['maxItems']} non-empty strings"
        case "string":
            return f"a {'non-empty ' * ('minLength' in schema)}string of at most {schema['maxLength']} characters"
    return "true or false"
