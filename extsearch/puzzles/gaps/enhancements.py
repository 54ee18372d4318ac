"""The parts of the `landmarks` heuristic that can be switched off, to measure what each is worth."""

ENHANCEMENTS = ("reach", "self-blocks", "pairs", "ending", "opening", "returns")
DEAD_END_RULES = ("reach", "ending", "opening")
