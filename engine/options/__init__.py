"""Every option, defined once. Nothing here imports NumPy, so that `--help` is quick."""
