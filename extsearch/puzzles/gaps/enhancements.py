"""The parts of the default search that can be switched off, to measure their worth."""

BOUND_RULES = ("reach", "self-blocks", "pairs", "ending", "opening", "returns")
REDUCTIONS = ("sleep", "floating")
ENHANCEMENTS = BOUND_RULES + REDUCTIONS
DEAD_END_RULES = ("reach", "ending", "opening")
GUIDE_DEAD_END_RULES = ("reach", "ending")
