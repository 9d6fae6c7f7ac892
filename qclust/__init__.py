"""Documents in, a labelled tree of clusters out."""

from typing import TYPE_CHECKING

from qclust.errors import InputError
from qclust.options import Options
from qclust.pipeline import cluster
from qclust.threshold import learn_threshold
from qclust.tree import Cluster, Tree

if TYPE_CHECKING:
    from qclust.profiles import Profile

__all__ = ["Cluster", "InputError", "Options", "Profile", "Tree", "cluster", "learn_threshold"]


def __getattr__(name: str) -> type["Profile"]:
    """`Profile` brings the text libraries with it, so it's imported on first use."""
    if name != "Profile":
        raise AttributeError(f"module 'qclust' has no attribute {name!r}")
    from qclust.profiles import Profile

    return Profile
