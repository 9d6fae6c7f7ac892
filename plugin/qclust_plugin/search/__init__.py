"""The `qclust` aggregation.

routes → request (our part is taken out) → facets → sampling → buckets → scope → outcome (the counts) → reply
"""

from qclust_plugin.search.options import load_config
from qclust_plugin.search.routes import intercept
from qclust_plugin.settings import Settings

__all__ = ["check", "intercept"]


def check(settings: Settings) -> None:
    """Raise InputError for a bad index config, before the server starts."""
    load_config(settings.index_config)
