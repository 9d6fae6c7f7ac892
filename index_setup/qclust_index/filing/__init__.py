"""Profiles in the engine, and filing an index's documents by them.

entries, store         what a profile holds, and qclust's own index that keeps it
owners                 whose profile it is
names, reading         finding and reading the documents that a user files
bindings, targets      which profiles file which indices, and the field that they write there
splice, actions, bulk  putting that field into a source and into a _bulk, with every other byte left alone
apply, locks           the same for documents that are already indexed
"""
