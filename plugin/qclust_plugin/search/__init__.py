"""The `qclust` aggregation."""


def intercept(call: object, sidecar: object) -> None:
    """The reply to a call that asks for clusters, or None for one to relay untouched."""
    return
