"""The explorer: its page, the routes that cluster and export a file, and the static HTML report."""
