"""What a clustering process is told about a search."""

from typing import NamedTuple

from qclust_index.engine import Json
from qclust_plugin.search.options import AggregationOptions
from qclust_plugin.search.sampling.fields import Fields


class Task(NamedTuple):
    """All that a tree depends on, beside the hits and a profile."""

    indices: str
    size: int  # how many of the hits to cluster
    by_routing: bool  # whether filters must name routings
    fields: Fields
    options: AggregationOptions
    types: dict[str, Json]  # for `scope: all`: the fields' capabilities,
    clauses: int  # and how many clauses the buckets' queries may take
    foreground: int = 0  # if the later hits are from a background, how many come before them
