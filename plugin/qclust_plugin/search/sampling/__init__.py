"""Fetching the hits to cluster, with the fields that may be read."""
