"""The `qclust` aggregation. A search goes through these in order:

parse    `routes` finds the searches in a call, and `request` takes qclust's parts out of each
fetch    `sampling` gets the hits to cluster
cluster  `clustering` has a clustering process turn them into `buckets`, each with its `selection`
         For a log's templates under `scope: all`, further `draws` add to the sample, which is then clustered again.
count    `counting` has the engine count and sub-aggregate the buckets, if that is needed
reply    `reply` shapes the results, and `routes` puts them into the engine's reply to the caller's own search

`facets` runs the middle steps for each aggregation and each click, and `session` is their way to the engine.
"""
