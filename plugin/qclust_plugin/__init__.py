"""The qclust sidecar and its command line."""
