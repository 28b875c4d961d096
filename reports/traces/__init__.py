"""What each published provision did to a record, and from what source. For the supplier and the operator."""
