"""A provision's life: intake, its turn in the lane, staging, review and publication."""
