"""The sidecar, and the `qclust` command.

server → app, which gives each call to one of
    api       qclust's own routes, with those of explorer and profiles
    search    a search that asks for clusters
    http      the relay, by way of profiles if the call writes to a bound index

The clusterer runs the library for all of them. cli and files are the command line, and the files that it reads.
"""
