"""The engine side of qclust: its client, loading, profile storage and a local engine."""
