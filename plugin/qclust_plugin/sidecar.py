"""What a worker's handlers share."""

from dataclasses import dataclass

from qclust_plugin.clusterer import Clusterer
from qclust_plugin.filing.service import Profiles
from qclust_plugin.http.upstream import Upstream
from qclust_plugin.settings import Settings


@dataclass(frozen=True, eq=False)
class Sidecar:
    settings: Settings
    upstream: Upstream
    clusterer: Clusterer
    profiles: Profiles
