"""Running a batch of positions against a store, and resuming it."""
