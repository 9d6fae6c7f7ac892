"""Taking qclust's aggregations, in either spelling, out of a search."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from qclust import InputError
from qclust_index.engine import Json
from qclust_plugin.search.options import AggregationOptions
from qclust_plugin.search.request.queries import as_object, listed
from qclust_plugin.search.request.virtual import FIELD, names_field

MAX_AGGREGATIONS = 10  # in one search; each costs a sample and a clustering
AGGS = ("aggs", "aggregations")
BUCKET_KEYS = {
    "terms": ("key", "doc_count"),
    "qclust": ("key", "label", "label_coverage", "terms", "doc_count", "filter", "examples", "folder", "buckets"),
}
COMPARED_KEYS = ("bg_count", "score", "significant")  # that buckets gain from a background

Order = dict[Literal["_count", "_key"], Literal["asc", "desc"]]


class Terms(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The parameters of a `terms` aggregation that mean something for clusters."""

    field: str
    size: Annotated[int, Meta(ge=1)] | None = None
    min_doc_count: Annotated[int, Meta(ge=0)] = 1
    order: Order | list[Order] = []
    include: str | list[str] | None = None  # a regular expression, or keys
    exclude: str | list[str] | None = None
    missing: str | None = None  # the key for the matches that are in no cluster

    def ordering(self) -> list[tuple[str, bool]]:
        """What to sort by and whether it descends, most significant first."""
        given = [(by, way == "desc") for order in listed(self.order) for by, way in order.items()]
        return [*(given or [("_count", True)]), ("_key", False)]


# These tune how the engine would collect terms, and change no bucket.
TERMS_HINTS = ("shard_size", "shard_min_doc_count", "collect_mode", "execution_hint", "value_type")
HINTS = {"terms": TERMS_HINTS, "cardinality": ("precision_threshold", "execution_hint")}


class Aggregation(msgspec.Struct, frozen=True, kw_only=True):
    name: str = ""
    parents: tuple[str, ...] = ()  # the names of the `filter` aggregations around it, outermost first
    filters: list[Any] = []  # and their queries
    options: Json = {}
    kind: str = "terms"  # or qclust, or cardinality
    terms: Terms = Terms(FIELD)
    subs: Json = {}
    meta: Json | None = None


def take_aggregations(body: Json) -> tuple[list[Aggregation], Json]:
    """qclust's aggregations, and the search without them."""
    found: list[Aggregation] = []

    def strip(holder: Json, place: Aggregation, obstacle: str | None) -> Json:
        """`holder` without ours. `obstacle` is the nearest aggregation around it that ours can't be under."""
        kept = dict(holder)
        for key in AGGS:
            if not isinstance(holder.get(key), dict):
                continue
            kept[key] = {}
            for name, definition in holder[key].items():
                if not isinstance(definition, dict):
                    kept[key][name] = definition
                elif kind := _our_kind(definition):
                    if obstacle is not None:
                        raise InputError(
                            f"Aggregation [{name}] can't be clustered under [{obstacle}]. "
                            "Put it at the top level, or under [filter] aggregations only."
                        )
                    strip(definition, place, name)  # only to refuse one of ours below it
                    found.append(_read(name, kind, definition, place))
                    if len(found) > MAX_AGGREGATIONS:
                        raise InputError(f"A search may hold at most {MAX_AGGREGATIONS} qclust aggregations.")
                elif "filter" in definition:
                    inside = Aggregation(parents=(*place.parents, name), filters=[*place.filters, definition["filter"]])
                    kept[key][name] = strip(definition, inside, obstacle)
                else:
                    kept[key][name] = strip(definition, place, name)
        return kept

    return found, strip(body, Aggregation(), None)


def _our_kind(definition: Json) -> str | None:
    standard = (kind for kind in HINTS if as_object(definition.get(kind)).get("field") == FIELD)
    return "qclust" if "qclust" in definition else next(standard, None)


def _read(name: str, kind: str, definition: Json, place: Aggregation) -> Aggregation:
    if not name or set(name) & set("[]>"):
        raise InputError(f"An aggregation can't be named [{name}]. Use any characters but [, ] and >.")
    for key, value in definition.items():
        if key not in (kind, "meta", *AGGS):
            raise InputError(f"Aggregation [{name}] has [{key}] beside [{kind}]. Options go inside [{kind}].")
        if not isinstance(value, dict):
            raise InputError(f'[{key}] in aggregation [{name}] must be an object, such as "{key}": {{}}.')
    subs = {sub: body for key in AGGS for sub, body in definition.get(key, {}).items()}
    for sub, body in subs.items():
        if kind == "cardinality":
            raise InputError(f"Aggregation [{name}] is a [cardinality], which takes no sub-aggregations.")
        if sub in BUCKET_KEYS[kind] or (sub in COMPARED_KEYS and "background_filter" in definition[kind]):
            raise InputError(f"Sub-aggregation [{sub}] of [{name}] is named like a key of each bucket. Rename it.")
        for pipeline in as_object(body).keys() & {"bucket_sort", "bucket_selector"}:
            raise InputError(f"[{pipeline}] can't reorder or drop the clusters of [{name}]. Do that in the client.")
    if kind == "qclust" and names_field(AggregationOptions.parse(definition[kind]).background_filter):
        raise InputError(f"[{FIELD}] can't be used in [background_filter]. Give a bucket's [filter] in its place.")
    return Aggregation(
        name=name,
        parents=place.parents,
        filters=place.filters,
        options=definition.get("qclust", {}),
        kind=kind,
        terms=Terms(FIELD) if kind == "qclust" else _terms(name, kind, definition[kind]),
        subs=subs,
        meta=definition.get("meta"),
    )


def _terms(name: str, kind: str, given: Json) -> Terms:
    try:
        return msgspec.convert({key: given[key] for key in given if key not in HINTS[kind]}, Terms, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(
            f"Aggregation [{name}] can't be used: {error}. [terms] on [{FIELD}] takes size, min_doc_count, "
            "include, exclude, missing, and an order by _count or _key. For more, use the [qclust] aggregation."
        ) from None
