"""From distances to a tree of groups, whatever the metric.

points       documents with the same content, counted once
dendrogram   every merge, from single points up to the whole list
extraction   the few of its nodes that are worth showing
rows         those nodes as clusters of documents
"""
