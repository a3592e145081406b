"""Kernels that draw synthetic records and write them as text. Their arithmetic is on integers, and never overflows."""
