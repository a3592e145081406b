"""Kernels for rooted trees: embedded or induced, ordered or unordered. `layout` describes the data that they share."""
