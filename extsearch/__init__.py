"""A disk-backed A* engine."""
