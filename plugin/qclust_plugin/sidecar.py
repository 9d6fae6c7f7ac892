"""What a worker's handlers share."""

from dataclasses import dataclass

from qclust_plugin.clusterer import Clusterer
from qclust_plugin.profiles.service import Profiles
from qclust_plugin.settings import Settings
from qclust_plugin.upstream import Upstream


@dataclass(frozen=True, eq=False)
class Sidecar:
    settings: Settings
    upstream: Upstream
    clusterer: Clusterer
    profiles: Profiles
