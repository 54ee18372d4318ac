"""A *trial* is one state under one assignment of suits to rows. Eight are worked at once.

A table of trials has a lane for each, and the rows below. Cards go by `4 * rank + suit`.
"""

from extsearch.jit import Pointer, Word, inline, offset, u64, view
from extsearch.puzzles.gaps.lanes import TRIALS, by_suit, lane, set_lane, spread, store
from extsearch.puzzles.gaps.reach import MAX_RANKS, Position, awake_gaps, no_lead

CARDS = 4 * MAX_RANKS

# The rows that a state's trials share. They come from its Position, and have the same names.
ORIGIN = 0
ENTRIES = ORIGIN + CARDS
AWAITED = ENTRIES + 4
WAKERS = AWAITED + 4
FOLLOWER = WAKERS + 4
AWAKE_GAPS = FOLLOWER + 4
POSSIBLE_GAPS = AWAKE_GAPS + 1
NO_LEAD = POSSIBLE_GAPS + 1  # even with every possible gap
STATE_ROWS = NO_LEAD + 1

# Those of the assignment.
OWN_ROW = STATE_ROWS  # by suit, the cells of its row
PLACED = OWN_ROW + 4  # the targets of the cards that are in place
ON_CYCLES = PLACED + 1  # the cells of the cards whose detours are all paid
STATE = ON_CYCLES + 1  # its number in its group
BOUND = STATE + 1  # so far

# And what has been paid for.
PAID = BOUND + 1  # by card, the cells that it enters at no further cost
OWING = PAID + CARDS  # the targets of the cards whose return is not paid
TRIAL_ROWS = OWING + 1


@inline
def write_state_rows(words: Pointer, position: Position, possible_gaps: Word) -> None:
    for rank in range(MAX_RANKS):
        store(offset(words, ORIGIN + 4 * rank), position.origin[rank])
    store(offset(words, ENTRIES), position.entries)
    store(offset(words, AWAITED), position.awaited)
    store(offset(words, WAKERS), position.wakers)
    store(offset(words, FOLLOWER), position.follower)
    words[AWAKE_GAPS], words[POSSIBLE_GAPS] = awake_gaps(position), possible_gaps
    words[NO_LEAD] = lane(no_lead(position, spread(by_suit, possible_gaps)), 0)


@inline
def get(trials: Pointer, row: int, trial: int) -> Word:
    return view(trials, u64)[TRIALS * row + trial]


@inline
def put(trials: Pointer, row: int, trial: int, word: Word) -> None:
    set_lane(offset(trials, row), trial, word)
