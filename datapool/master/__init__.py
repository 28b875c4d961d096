"""MASTER, and the versions that it points at."""
