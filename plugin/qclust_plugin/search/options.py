"""The aggregation's options, and their defaults for each index."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from qclust import InputError, Options
from qclust.options import Name
from qclust_index.engine import Json
from qclust_plugin import encoder
from qclust_plugin.clusterer import MAX_DOCS
from qclust_plugin.index_config import IndexConfig, IndexRules

DEFAULT_SAMPLE_SIZE = 200  # enough for a tree of topics, and quick to fetch


class AggregationOptions(Options, frozen=True, kw_only=True):
    sample_size: Annotated[
        Annotated[int, Meta(ge=1, le=MAX_DOCS)], Meta(description="Hits clustered, whatever size and from are.")
    ] = DEFAULT_SAMPLE_SIZE
    scope: Annotated[
        Literal["sample", "all"], Meta(description="all carries the top-level clusters to every match, as queries.")
    ] = "sample"
    profile: Annotated[Name | None, Meta(description="One of your profiles, whose folders the tree follows.")] = None
    background_filter: Annotated[
        Json | None, Meta(description="A query for the documents to compare with. The most unusual buckets come first.")
    ] = None
    model: Annotated[bool | None, Meta(description="Whether to use the sidecar's sentence encoder, if any.")] = None

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        options = super().parse({**given, "model": None})
        options = replace(options, model=encoder.chosen(given.get("model"), options) is not None)
        if options.background_filter is not None:
            if given.get("scope") == "sample":
                raise InputError("Option [background_filter] counts every match. Remove [scope], or make it [all].")
            options = replace(options, scope="all")
        if options.scope == "all" and options.metric in ("euclidean", "hamming"):
            raise InputError(
                f"Scope [all] finds a cluster's matches by their words, and metric [{options.metric}] compares rows "
                "of a table. Use scope [sample], or a metric for text."
            )
        return options

    def for_library(self) -> dict[str, Any]:
        options = {name: getattr(self, name) for name in Options.__struct_fields__}
        options["model"] = encoder.chosen(self.model, self)
        return options | {"max_depth": 1} if self.scope == "all" else options


def load_config(path: str | None) -> IndexConfig:
    if path is None:
        return IndexConfig({})
    try:
        by_pattern = msgspec.json.decode(Path(path).read_text("utf-8-sig"), type=dict[str, IndexRules])
        for rules in by_pattern.values():
            if (defaults := AggregationOptions.parse(rules.defaults)).background_filter is not None:
                raise InputError("Option [background_filter] can't be a default, since it belongs to one search.")
            if defaults.profile:
                raise InputError("Option [profile] can't be a default, since each user has their own.")
    except (OSError, ValueError) as error:
        shape = '{"INDEX": {"defaults": {...}, "allowed_fields": [...]}}'
        raise InputError(f"Can't use the index config {path}: {error}\nIt is JSON, like {shape}.") from None
    return IndexConfig(by_pattern)


def with_defaults(given: Json, rules: list[IndexRules], query: str, usual: Json) -> AggregationOptions:
    """The options of a request. Where it gives none, the indices' defaults hold, and else the `usual` ones.

    `query` is the search's words.
    """
    merged: Json = {"query": query[:10_000]}
    for options in [usual, *(each.defaults for each in reversed(rules)), given]:
        merged |= {name: value for name, value in options.items() if value is not None}
    if given.get("background_filter") is not None:
        merged["scope"] = given.get("scope")  # which an index's default can't overrule
    return AggregationOptions.parse(merged)
