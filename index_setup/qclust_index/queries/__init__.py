"""`"scope": "all"`: turning the clusters of a sample into queries, with which the engine counts every match.

targets (the indexed fields) → vocabulary (their words) → topics and weights, or records → rules

A log's `templates` are made of `conditions` on the same targets.

`dsl` is light. The others load the library's text code, so only a clustering process imports them.
"""
