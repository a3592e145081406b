"""Families: the stored patterns of a run, and lazy queries on them."""

from vatmine.family.columns import Found, stored_columns
from vatmine.family.family import Family
from vatmine.family.figures import count_into
from vatmine.family.selection import select
from vatmine.family.summary import Summary

__all__ = ["Family", "Found", "Summary", "count_into", "select", "stored_columns"]
