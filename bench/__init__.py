"""Measure vatmine beside its peers: `python -m bench --help`."""
