"""A run: one batch of positions and its store. Begin with batch.py, then position.py."""
