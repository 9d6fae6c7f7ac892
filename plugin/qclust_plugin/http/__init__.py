"""HTTP plumbing, which knows nothing of clustering.

messages  a caller's request, and a reply
upstream  the connections to the engine
cors      access from other web origins
"""
