"""Reading a request: its aggregations, its query, and its uses of `_qclust`."""
