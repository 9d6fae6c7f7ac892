"""The engine's side of qclust, which needs no HTTP server.

engine   the client through which qclust makes its own requests, with its `address`, `errors` and `fields`
loading  indexing rows in bulk
filing   profiles as the engine stores them, and filing an index's documents
queries  clusters as queries, for `scope: all`
demo     the demo's corpus, and a local engine
"""
