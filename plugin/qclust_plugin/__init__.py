"""The sidecar, and the `qclust` command.

`server` runs `app`, which gives each call to one of these:

api       qclust's own routes, under /_qclust/, among them those of the `explorer`
search    a search that asks for clusters
filing    a write to an index that is bound to a profile
http      everything else, which is relayed untouched

Those run in gunicorn's workers, which never load the clustering code. They hand their jobs to the `clusterer`, which
runs each in a `child` process. `cli` is the command line.
"""
