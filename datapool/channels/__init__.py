"""Setting up channels: their samples, the versions of their plans, and whose records are whose."""
