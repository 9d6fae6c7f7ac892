"""qclust's own API, under /_qclust/.

routes    the Flask app, with the routes for clustering, health and metrics. It takes in the explorer's too.
profiles  the routes under /_qclust/profiles, whose `bodies` are checked by type
openapi   the description of all the routes

To add a route, write its view in `routes` or `profiles`, and give it a line in `openapi.routes`. A test fails until
both are there. To have it cluster or read documents, pass a function to `sidecar.clusterer.run`.
"""
