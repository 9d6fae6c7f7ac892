"""Documents in, a labelled tree of clusters out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qclust.errors import InputError
from qclust.options import Options
from qclust.pipeline import cluster
from qclust.tree import Cluster, Tree

if TYPE_CHECKING:
    from qclust.profiles import Profile
    from qclust.threshold import learn_threshold

__all__ = ["Cluster", "InputError", "Options", "Profile", "Tree", "cluster", "learn_threshold"]

# Each of these brings libraries with it that most callers never need, so it's imported on first use.
_LAZY = {"Profile": "qclust.profiles", "learn_threshold": "qclust.threshold"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'qclust' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
