"""Profiles in the engine.

store, entries    what users have filed, in qclust's own index
reading           the documents to file, read with their caller's rights
bindings, targets which profiles file which indices, and the field that they write
splice, bulk      writing that field into a source and into a _bulk, with every other byte left alone
apply             the same for documents that are already indexed
"""
