"""Kernels for walks in directed multigraphs whose edges have times."""
