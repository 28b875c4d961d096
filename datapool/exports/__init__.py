"""Files made from MASTER: downloaded, or sent on a schedule."""
