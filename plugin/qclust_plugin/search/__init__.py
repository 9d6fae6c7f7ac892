"""The `qclust` aggregation.

routes → aggregations (taken out of the search) → facets → sample → buckets → shapes (put into the reply)
"""

from qclust_plugin.search.options import load_config
from qclust_plugin.search.routes import intercept
from qclust_plugin.settings import Settings

__all__ = ["check", "intercept"]


def check(settings: Settings) -> None:
    """Raise InputError for a bad index config, before the server starts."""
    load_config(settings.index_config)
