"""Grouping near-duplicate records and the rows of tables (Daniels, 2006), and linking two tables.

stages, linkage         the pipelines of `cluster` and of `link`
metric, grouping        what a metric supplies, the list of metrics, and the stages that use a distance
qgram, strings, tables  the metrics, with `folding`, `grams`, `words`, `sparse` and `copies` as their tools
linking, labels         the dendrogram, and the groups' names

With no threshold, `qgram` decides by evidence:

neighbours              the pairs of records that are worth comparing
agreement, conflicts    what such a pair shares and lacks, by field and by word
evidence                the probability that it is one entity
merging, entities       groups from those probabilities, and the pairs that are most in doubt
decisions               a user's answers on such pairs
alignment               which columns of two tables correspond
"""
