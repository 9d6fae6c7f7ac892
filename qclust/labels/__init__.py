"""Naming topics. A label is a name, it is true of its cluster, and a cluster that has no such name is not shown.

descriptiveness  a cluster's terms, and how well each describes it
candidates       the few of its phrases that are worth weighing
scoring          which of those, or of the broad subjects, are fit to be its label
wording          how a candidate is written
naming           the labels of a whole tree, and what becomes of a cluster that has none
"""
