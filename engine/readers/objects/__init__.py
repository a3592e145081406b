"""Records given as Python objects."""
