"""From a delivery to a run's versions and findings. `pipeline.stage` tells the whole way."""
