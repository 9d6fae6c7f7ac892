"""What a click selects when its key has gone, because the index has changed since the facet was shown."""

from qclust.tree import SEPARATOR, walk
from qclust_index.engine import Page, decoded
from qclust_plugin.search.buckets import Buckets
from qclust_plugin.search.sampling.documents import documents, readable
from qclust_plugin.search.task import Task

PLAINLY = 0.3  # the least share of a successor's members that hold the old label; a new label needs a little more


def successors(reply: bytes, task: Task, buckets: Buckets, gone: list[str]) -> dict[str, str]:
    """For each key that has one, the key of the bucket that it most plainly was. This runs in a clustering process.

    That bucket has the best (members of which the old label is true)² / members.
    """
    from qclust.topics.holding import holding  # a worker imports this module, but must not load that one

    docs = documents([readable(hit) for hit in decoded(reply, Page).hits[: task.size]], task.fields)
    labels = [key.rpartition(SEPARATOR)[2] for key in gone]
    members = {bucket.key: rows for bucket in walk(buckets.top) if (rows := buckets.members[bucket.key].rows)}
    found = {}
    for old, holds in zip(gone, holding(docs, labels, buckets.fields, task.options), strict=True):
        shares = {key: share for key, rows in members.items() if (share := holds[rows].mean()) >= PLAINLY}
        if shares:
            found[old] = max(shares, key=lambda key: shares[key] ** 2 * len(members[key]))
    return found
