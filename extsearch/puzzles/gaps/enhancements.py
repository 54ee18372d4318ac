"""The parts of the `landmarks` heuristic that can be switched off, to measure their worth."""

ENHANCEMENTS = ("reach", "self-blocks", "pairs", "ending", "opening", "returns")
DEAD_END_RULES = ("reach", "ending", "opening")
GUIDE_DEAD_END_RULES = ("reach", "ending")
