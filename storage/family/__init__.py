"""Stored families: the log of patterns, and its index."""
