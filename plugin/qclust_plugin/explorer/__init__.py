"""The explorer: its page, the routes that read and export a file, and the static HTML report."""
