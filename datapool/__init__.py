"""An open supplier data pool."""
