"""The `qclust` aggregation. A search goes through these in order:

parse    `routes` finds the searches in a call, and `request` takes qclust's parts out of each
fetch    `sampling` gets the hits to cluster
cluster  `clustering` has a clustering process turn them into `buckets`, each with its `selection`
         For a log's templates under `scope: all`, further `draws` add to the sample, which is then clustered again.
         Under `scope: all`, `carrying` gives each bucket a query. `successors` finds the keys of old clicks.
count    `counting` has the engine count and sub-aggregate the buckets, if that is needed
         `background` counts them in other documents too, and ranks them by `significance`.
reply    `reply` shapes the results, and `routes` puts them into the engine's reply to the caller's own search

`facets` runs the middle steps for each aggregation, with the `trees` that those and the `clicks` share.
`session` is their way to the engine.
"""
