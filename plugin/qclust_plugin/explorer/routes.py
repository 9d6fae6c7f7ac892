"""The explorer's page, and the routes behind its uploads and exports."""

from flask import Blueprint

from qclust_plugin.sidecar import Sidecar


def explorer_routes(sidecar: Sidecar) -> Blueprint:
    return Blueprint("explorer", __name__, url_prefix="/_qclust")
