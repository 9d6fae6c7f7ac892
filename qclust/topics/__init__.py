"""Topics: weighted-cosine clusters of prose, labelled with phrases."""
