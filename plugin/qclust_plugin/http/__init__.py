"""HTTP plumbing, which knows nothing of clustering.

messages  a caller's request, and a reply
upstream  the connections to the engine, with `responses` and `sockets`
tls       serving HTTPS
raw_json  changing part of a JSON reply
cors      access from other web origins
views     what a Flask view needs of these
"""
