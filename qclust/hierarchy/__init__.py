"""From distances to a tree of groups, whatever the metric."""
