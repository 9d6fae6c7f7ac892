"""qclust's own API, under /_qclust/. The explorer and the profiles add their routes to it.

routes   the Flask app
views    what every view needs
openapi  the description of all the routes
"""
