"""What is built on `solve` and the plain rules: hints, checks, replays and comparisons."""
