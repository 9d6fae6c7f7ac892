"""Profiles in a running sidecar. Their routes are in `api.profiles`, and their storage in `qclust_index.filing`.

service  what a worker shares: the store, the learned models and the bindings
models   learning a profile, and running a job with it
intake   reading the documents that a user files
writes   the engine's write routes, whose documents `filer` gives their folders
"""
