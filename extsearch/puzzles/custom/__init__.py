"""Users' own puzzles and heuristics."""
