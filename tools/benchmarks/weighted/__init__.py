"""Puzzles with varied costs. A position is a size, the greatest cost, and `compiled` or `plain`."""
