"""The loops are compiled once, and all of them by `warm_up`."""

import os
import subprocess
import sys

SCRIPT = """
import numba, qclust
from numba.core import event

qclust.warm_up()
with event.install_recorder("numba:compile") as recorder:
    texts = [f"{words} <b>{number}</b>" for number in range(300) for words in ("ice hockey", "der Zug", "足球比赛")]
    docs = [{"text": text, "vector": [1.0, row % 3]} for row, text in enumerate(texts)]
    profile = qclust.Profile.learn(texts[:90], ["sport", "travel", None] * 3 + [None] * 81)
    for options in (
        {"threshold": 0.1, "linkage": "single"},
        {"profile": profile, "merge": "deep"},
        {"vector_field": "vector", "label_field": "text", "fields": ["text^2"], "stop_words": ["ice"]},
        {"clusters": 5, "namer": lambda topics: ["Ice"] * len(topics)},
        {"granularity": 1},
        {"metric": "qgram"},
        {"metric": "qgram", "threshold": 1},  # one group so large that only some members judge its typical one
    ):
        qclust.cluster(docs, **options)
    qclust.cluster([])
print(sorted({found.data["dispatcher"].__name__ for _, found in recorder.buffer}))
host = {}
exec("def own(x): return x", host)  # a host program's function, which has no module
numba.njit(host["own"])(1)
"""


def test_after_warming_up_nothing_is_compiled_and_only_the_first_run_says_that_it_compiles(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_BOUNDSCHECK": "1"}
    first, second = (
        subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True) for _ in "12"
    )
    assert (first.stdout, first.stderr.count("qclust is compiling")) == ("[]\n", 1)
    assert (second.stdout, second.stderr) == ("[]\n", "")
