"""The search: the miner, its frontier, its plan and its checkpoints, and the two other strategies."""
