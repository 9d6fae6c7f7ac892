"""The engine side of qclust: its client, loading, profile storage and a local engine.

There are three ways to talk to the engine, one for each kind of traffic:

client                       the official client and its bulk helpers, for loading files and the demo
profiles.engine              bytes in and out under any identity, since filing must not re-encode a source
qclust_plugin.http.upstream  callers' own requests, streamed, with their targets exactly as sent
"""
