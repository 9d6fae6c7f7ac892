"""The bodies that the profile routes take."""

from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from qclust import InputError
from qclust.options import Metric
from qclust_index.filing.entries import MAX_FILINGS, Address, Name

T = TypeVar("T")

Docs = Annotated[list[Address], Meta(max_length=MAX_FILINGS)]


class Body(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """Each body's docstring is an example of it, which its errors show."""


class File(Body):
    """{"folder": "sport", "index": "news", "docs": [{"_index": "news", "_id": "17"}]}, or with a "filter" query"""

    folder: str
    docs: Docs | None = None
    index: str | None = None
    filter: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        if (self.docs is None) == (self.filter is None) or (self.docs is None and self.index is None):
            raise ValueError("Give either [docs], or [index] and [filter]")


class Adopt(msgspec.Struct, kw_only=True):
    """{"index": "tickets", "query": {"term": {"team": "billing"}}, "clusters": 30}, with any options for topics"""

    index: Name
    query: dict[str, Any] | None = None


class Documents(Body):
    """{"docs": [{"_index": "news", "_id": "17"}]}"""

    docs: Docs


class Resample(Body):
    """{"index": "news"}, or {}"""

    index: str | None = None


class Folder(Body):
    """{"folder": "sport/hockey"}"""

    folder: str


class Move(Folder):
    """{"folder": "hockey", "to": "sport/hockey"}"""

    to: str


class SetThreshold(Body):
    """{"threshold": 0.42, "metric": "qgram"}"""

    threshold: Annotated[float, Meta(ge=0, le=1e300)] | None
    metric: Metric = "qgram"


class Target(Body):
    """{"index": "news"}"""

    index: Name


class Apply(Target):
    """{"index": "news", "slice": 0, "slices": 4, "size": 500, "cursor": null}"""

    slice: Annotated[int, Meta(ge=0)] = 0
    slices: Annotated[int, Meta(ge=1, le=64)] = 1
    size: Annotated[int, Meta(ge=1, le=1_000)] = 500
    cursor: str | None = None


class Condition(msgspec.Struct, kw_only=True):
    """?if_version=12-3f9a61c07e"""

    if_version: str | None = None


class Importing(Condition):
    """?replace=true&if_version=12-3f9a61c07e"""

    replace: bool = False


class Listing(Body):
    """?folder=sport&from=0&size=100"""

    folder: str | None = None
    start: Annotated[int, Meta(ge=0, le=MAX_FILINGS)] = msgspec.field(name="from", default=0)
    size: Annotated[int, Meta(ge=0, le=1_000)] = 100


def checked(value: Any, shape: type[T], *, strict: bool = True) -> T:
    try:
        return msgspec.convert(value, shape, strict=strict)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}. A request is like {shape.__doc__}.") from None
