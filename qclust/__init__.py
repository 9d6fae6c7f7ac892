"""Documents in, a labelled tree of clusters out."""

from qclust.errors import InputError
from qclust.options import Options
from qclust.pipeline import cluster
from qclust.threshold import learn_threshold
from qclust.tree import Cluster, Tree

__all__ = ["Cluster", "InputError", "Options", "Tree", "cluster", "learn_threshold"]
