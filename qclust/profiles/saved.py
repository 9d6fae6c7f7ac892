"""The saved form of a profile. It holds the filings and no model, so that every later release can open it."""

from typing import Annotated, Any

import msgspec

from qclust.options import Metric

FORMAT = 1
MAX_UNFILED = 2_000


class Threshold(msgspec.Struct, frozen=True):
    metric: Metric
    threshold: Annotated[float, msgspec.Meta(ge=0, le=1e300)]


class SavedProfile(msgspec.Struct, frozen=True, kw_only=True):
    qclust_profile: int  # the format's version
    options: dict[str, Any] = {}
    threshold: Threshold | None = None
    kept: bool = False  # whether its folders were adopted from a tree, and so never depend on the other hits
    docs: list[dict[str, str]]  # each document's text, by field
    folders: list[str | None]  # each document's folder, or None where it isn't filed
