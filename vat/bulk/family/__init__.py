"""Kernels that read, order, match and write the patterns of a family, whatever their kind."""
