"""Transfer plans: how the rows of a supplier's file become entries."""
