"""Matplotlib plots for notebooks and papers. Each draws on `ax`, or else on a new figure, and returns the axes."""

from vatmine.plots.charts import plot_family, plot_lattice, plot_pattern, plot_rules

__all__ = ["plot_family", "plot_lattice", "plot_pattern", "plot_rules"]
