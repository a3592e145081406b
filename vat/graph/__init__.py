"""Kernels for connected subgraphs: paths, free trees, DAGs, cliques and graphs in general."""
