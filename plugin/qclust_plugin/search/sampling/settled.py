"""Keeping a facet's sample the same while its index grows, so that a click finds the tree that was shown.

A random draw takes in its share of each new batch of documents, and even a few can reshape the clusters. So the newest
writes are left out, from a round sequence number on. That number moves only now and then, as the index grows by about
a tenth. The newest documents are still counted, by the clusters' queries.
"""

from collections import defaultdict

from qclust_index.engine import Hit, decoded

NEWEST = 0.1  # the largest share of an index's hits that is left out


def settled_rows(hits: list[Hit]) -> list[int]:
    """The hits to cluster, out of a random draw that is sorted by score and sequence number."""
    if not all(hit.sort for hit in hits):  # the index has no sequence numbers, or the search can't be sorted
        return list(range(len(hits)))
    numbers = [int(decoded(hit.sort, list)[-1]) for hit in hits]
    by_index = defaultdict(list)
    for hit, number in zip(hits, numbers, strict=True):
        by_index[hit.index].append(number)
    limits = {index: _roundest(_last_of_the_old(own), max(own)) for index, own in by_index.items()}
    # New documents push old ones off the end of the draw, so only a fixed number of the first are taken.
    rows = [row for row, hit in enumerate(hits) if numbers[row] <= limits[hit.index]]
    return rows[: len(hits) - int(NEWEST * len(hits))]


def _last_of_the_old(numbers: list[int]) -> int:
    return sorted(numbers)[-1 - int(NEWEST * len(numbers))]


def _roundest(low: int, high: int) -> int:
    """The number above `low`, and at most `high`, that ends in the most zeros in binary. If they are equal, that."""
    zeros = max((low ^ high).bit_length() - 1, 0)
    return high >> zeros << zeros
