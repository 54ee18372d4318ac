"""The built-in puzzles, and users' own."""
