"""The parts of the default search that can be switched off, to measure their worth."""

FIRST_BOUND_RULES = ("reach", "self-blocks", "pairs", "ending", "opening", "returns")
BOUND_RULES = (*FIRST_BOUND_RULES, "waking", "forced")
KERNEL_SWITCHES = (*BOUND_RULES, "ceiling")
REDUCTIONS = ("sleep", "floating")
ENHANCEMENTS = KERNEL_SWITCHES + REDUCTIONS
DEAD_END_RULES = ("reach", "ending", "opening", "waking", "forced")
GUIDE_DEAD_END_RULES = ("reach", "ending", "waking")

# A spec lists these where they are on, so a store that is older than one goes on without it.
LISTED_IN_SPEC = {
    "reductions": REDUCTIONS,
    "refinements": KERNEL_SWITCHES[len(FIRST_BOUND_RULES) :],
}

REACH, SELF_BLOCKS, PAIRS, ENDING, OPENING, RETURNS, WAKING, FORCED, CEILING = (
    1 << number for number in range(len(KERNEL_SWITCHES))
)
