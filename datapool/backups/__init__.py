"""The whole pool in one file, and back."""
