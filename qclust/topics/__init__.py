"""Topics: prose compared by weighted cosine.

reading    the texts to cluster, and any embeddings that they bring
features   each document as a vector
linking    their dendrogram, after each is blended with its neighbours
cut        the top level, and the rule for the levels below
membership the strays that a labelled topic adopts, and the order of its members
"""
