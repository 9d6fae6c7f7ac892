"""Documents in, a labelled tree of clusters out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qclust.errors import InputError
from qclust.options import Options
from qclust.progress import progress_bars
from qclust.tree import Cluster, Tree

if TYPE_CHECKING:
    from qclust.namers.chat import ChatNamer
    from qclust.pipeline import cluster, warm_up
    from qclust.profiles.profile import Profile
    from qclust.records.linkage import link
    from qclust.threshold import learn_threshold

__all__ = [
    "ChatNamer",
    "Cluster",
    "InputError",
    "Options",
    "Profile",
    "Tree",
    "cluster",
    "learn_threshold",
    "link",
    "progress_bars",
    "warm_up",
]

# These load Numba and SciPy, which a process that only relays has no use for. So each is imported on first use.
_LAZY = {
    "ChatNamer": "namers.chat",
    "Profile": "profiles.profile",
    "cluster": "pipeline",
    "learn_threshold": "threshold",
    "link": "records.linkage",
    "warm_up": "pipeline",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'qclust' has no attribute {name!r}")
    return getattr(import_module(f"qclust.{_LAZY[name]}"), name)
