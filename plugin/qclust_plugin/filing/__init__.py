"""Profiles over HTTP.

service   what a worker shares: the store, its learned models and the bindings
callers   who is asking, and the engine as they may use it
routes    /_qclust/profiles
writes    filing the documents that pass through on their way to a bound index
"""
