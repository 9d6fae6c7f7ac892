"""Documents in, a labelled tree of clusters out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qclust.errors import InputError
from qclust.options import Options
from qclust.tree import Cluster, Tree

if TYPE_CHECKING:
    from qclust.pipeline import cluster, warm_up
    from qclust.profiles.profile import Profile
    from qclust.threshold import learn_threshold

__all__ = ["Cluster", "InputError", "Options", "Profile", "Tree", "cluster", "learn_threshold", "warm_up"]

# These load Numba and SciPy, which a process that only relays has no use for. So each is imported on first use.
_LAZY = {"cluster": "pipeline", "warm_up": "pipeline", "Profile": "profiles.profile", "learn_threshold": "threshold"}
_LAZY["link"] = "records.linkage"


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'qclust' has no attribute {name!r}")
    return getattr(import_module(f"qclust.{_LAZY[name]}"), name)
