"""Kernels for sequences. `hooks` searches without bounds on time, and `timed` with them."""
