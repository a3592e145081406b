"""Kernels for sequences. `plain` searches without bounds on time, and `timed` with them."""
