"""Fetching the hits to cluster.

matches    which hits: the searches that are derived from the caller's
fields     which of their fields, and how to ask for those
sample     the fetch itself, with its fallbacks
documents  what the library is given of each hit
"""
