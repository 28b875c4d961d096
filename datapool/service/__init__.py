"""Running the pool: its processes, their jobs, and the demo."""
