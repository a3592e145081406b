"""Sweeps of settings, and the measuring that bench/ shares with them."""

from vatmine.experiment.measure import Measured, Stand, measure, measure_vatmine
from vatmine.experiment.results import Results, Row, Trial, alternate
from vatmine.experiment.sweep import Sweep, run_sweep

__all__ = [
    "Measured", "Results", "Row", "Stand", "Sweep", "Trial", "alternate", "measure", "measure_vatmine", "run_sweep",
]  # fmt: skip
