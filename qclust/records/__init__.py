"""Grouping near-duplicate records and the rows of tables (Daniels, 2006).

metric, grouping        what a metric supplies, the list of metrics, and the stages that use one
qgram, strings, tables  the metrics, with `folding` and `grams` as their tools
linking, labels         the dendrogram, and the groups' names
"""
