"""Puzzles in the compiled form. Each file uses only what a user's own can, and may be copied."""
