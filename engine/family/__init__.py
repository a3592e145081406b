"""Families: the stored patterns of a run, and lazy queries on them."""
