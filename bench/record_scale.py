"""How `qgram`'s time and memory grow, on generated customer lists. Each is clustered in a process of its own.

python -m bench.record_scale [ROWS ...]
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import qclust
from bench import dirty
from bench.records import docs_of, pairwise_f

LAYOUT = 34  # the seed of a list with a name and five more columns


def measure(size: int) -> tuple[float, float, float]:
    """CPU seconds, the process's peak memory in GB, and the pairwise F."""
    rows = dirty.customers(size, LAYOUT)
    rows = [row for row in rows if row["entity"] < size * size / len(rows)]
    qclust.cluster(docs_of(rows[:100]), metric="qgram")
    start = time.process_time()
    tree = qclust.cluster(docs_of(rows), metric="qgram")
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return seconds, peak, pairwise_f(rows, [cluster.members for cluster in tree.clusters])


def main(sizes: list[int]) -> None:
    print("| Rows, about | CPU seconds | Against the first | Peak GB | Pairwise F |\n|---|---|---|---|---|")
    first = 0.0
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for size, (seconds, peak, score) in zip(sizes, pool.map(measure, sizes), strict=True):
            first = first or seconds
            print(f"| {size:,} | {seconds:.1f} | {seconds / first:.1f} × | {peak:.1f} | {score:.3f} |", flush=True)


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [50_000, 500_000])
