"""The channels' pages, and the editor for their transfer plans."""
