"""Prometheus metrics. Each worker writes its own file in PROMETHEUS_MULTIPROC_DIR, and a scrape adds them up."""

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

# The histograms' buckets reach from a relayed request to a clustering that uses a generous time budget.
SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

REQUESTS = Histogram(
    "qclust_request_seconds", "Time until a reply's status was known.", ["handler", "status"], buckets=SECONDS
)
CLUSTERINGS = Histogram(
    "qclust_clustering_seconds", "Time that clusterings took, waiting included.", ["outcome"], buckets=SECONDS
)
ENGINE_FAILURES = Counter("qclust_engine_failures", "Requests that got no whole reply from the engine.", ["type"])
LEARNINGS = Counter("qclust_profile_learnings", "Times that a profile's model was learned from its filings.")
WRITES = Counter("qclust_bound_writes", "Documents written to a bound index, by how filing went.", ["outcome"])


def exposition() -> bytes:
    registry = CollectorRegistry()
    MultiProcessCollector(registry)
    return generate_latest(registry)
