"""What a worker's handlers share."""

from dataclasses import dataclass

from qclust_index.address import tls_context
from qclust_plugin.clusterer import Clusterer
from qclust_plugin.filing.service import Profiles
from qclust_plugin.http.upstream import Upstream
from qclust_plugin.index_config import IndexConfig
from qclust_plugin.settings import Settings


@dataclass(frozen=True, eq=False)
class Sidecar:
    settings: Settings
    upstream: Upstream
    clusterer: Clusterer
    profiles: Profiles
    index_config: IndexConfig


def start(settings: Settings, index_config: IndexConfig) -> Sidecar:
    """Make a worker's parts, and start its clustering processes."""
    upstream = Upstream(settings, tls_context(settings.ca_cert))
    clusterer = Clusterer(settings.clusterings, settings.time_budget)
    clusterer.start()
    return Sidecar(settings, upstream, clusterer, Profiles(settings, upstream, clusterer), index_config)
