"""Clusters as queries."""
