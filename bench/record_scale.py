"""How `qgram`'s time and memory grow with the rows. Each list is clustered in a process of its own.

python -m bench.record_scale SHARED_FOLDER [COPIES ...]

A list is so many copies of people_50k, each with its letters and digits swapped in a way of its own.
"""

import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from string import ascii_lowercase, digits

from bench.data import read
from bench.records import print_header, table_score


def enciphered(rows: list[dict], seed: int) -> list[dict]:
    rng = random.Random(seed)
    cipher = str.maketrans(ascii_lowercase + digits, "".join(rng.sample(ascii_lowercase, 26) + rng.sample(digits, 10)))
    return [
        {
            "entity": (seed, row["entity"]),
            "fields": {key: text.translate(cipher) for key, text in row["fields"].items()},
        }
        for row in rows
    ]


def measure(shared: str, copies: int) -> tuple[int, float, float, float]:
    """The rows, the CPU seconds, the process's peak memory in GB, and the pairwise F."""
    people = read(shared, "records/people_50k")
    rows = people + [row for seed in range(1, copies) for row in enciphered(people, seed)]
    table_score(rows[:1_000])
    start = time.process_time()
    score = table_score(rows)
    return len(rows), time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, score


def main(shared: str, *copies: str) -> None:
    print_header("Rows", "CPU seconds", "Against the first", "Peak GB", "Pairwise F")
    first = 0.0
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for rows, seconds, peak, score in pool.map(partial(measure, shared), map(int, copies or (1, 10))):
            first = first or seconds
            print(f"| {rows:,} | {seconds:.1f} | {seconds / first:.1f} × | {peak:.1f} | {score:.3f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
