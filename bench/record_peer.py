"""Splink, configured by hand for the two sets of people, beside `qgram` with no options.

python -m bench.record_peer SHARED_FOLDER PYTHON

PYTHON is the interpreter of an environment that has Splink 5 and pandas. Splink gets the best of several thresholds.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

from bench.data import read
from bench.records import docs_of, pairwise_f, print_header, print_row, table_score


def main(shared: str, python: str) -> None:
    print_header("Set", "Splink's F", "Splink's CPU seconds", "qclust's F", "qclust's CPU seconds")
    for name in ("people", "people_50k"):
        rows = read(shared, f"records/{name}")
        command = [python, Path(__file__).with_name("splink_people.py")]
        done = subprocess.run(command, input=json.dumps(docs_of(rows)), stdout=subprocess.PIPE, text=True, check=True)
        seconds, groupings = json.loads(done.stdout)
        start = time.process_time()
        ours = table_score(rows), time.process_time() - start
        print_row(name, max(pairwise_f(rows, groups) for groups in groupings), seconds, *ours)


if __name__ == "__main__":
    main(*sys.argv[1:])
