"""Kernels for sequences. `hooks` has a driver for searches without bounds on time, and one for those with them."""
