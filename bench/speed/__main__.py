"""python -m bench.speed SHARED [PART ...], where a PART is one of those below."""

import sys

from bench.speed import http, local

PARTS = {
    "library": local.library,
    "commands": local.commands,
    "searches": http.searches,
    "model": http.model,
    "writes": http.writes,
    "scope": http.scope,
    "memory": http.memory,
}

shared, *chosen = sys.argv[1:]
print("| What | Measured | Beside | Ratio |\n|---|---|---|---|")
for part in chosen or PARTS:
    for row in PARTS[part](shared):
        print(row, flush=True)
