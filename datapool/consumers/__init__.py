"""Reading MASTER."""
