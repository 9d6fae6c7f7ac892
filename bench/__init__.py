"""Measurements of qclust. Each is run as `python -m bench.NAME SHARED`, where SHARED holds `data/` and `tools/`."""
