"""Deleting what is older than the settings keep, and that nothing present needs."""
