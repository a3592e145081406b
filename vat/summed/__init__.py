"""The search that adds up sums beside counts: its driver, and the measures that rank and prune by them."""
