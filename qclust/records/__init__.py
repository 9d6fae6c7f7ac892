"""Grouping near-duplicate records and the rows of tables (Daniels, 2006)."""
