"""What steers `--search any`: a cheap score that may overestimate, with sound dead ends.

It scores one assignment of suits to rows: the most promising that is not a dead end.
"""

from collections.abc import Collection

from extsearch.domain.kernels import DEAD_END, EVALUATE, GOAL, Kernel, compiled
from extsearch.jit import Pointer, Word, i64, inline, offset, popcount, scratch, trailing_zeros, u64
from extsearch.puzzles.gaps.assignments import (
    NEVER,
    bound_and_number,
    in_own_rows,
    kernel_data,
    pop_key,
    possible_gaps_and_rows,
    queue_of,
    rows_under,
    self_blocking_cells,
)
from extsearch.puzzles.gaps.cycles import Chains, blocking_pairs, find_chains
from extsearch.puzzles.gaps.enhancements import ENDING, PAIRS
from extsearch.puzzles.gaps.kernels import FIRST_COLUMN, STANDARD
from extsearch.puzzles.gaps.landmarks import in_order, take_back
from extsearch.puzzles.gaps.lanes import (
    Lanes,
    by_assignment,
    by_suit,
    lane,
    nonzero,
    popcounts,
    spread,
    union,
)
from extsearch.puzzles.gaps.packing import WORDS
from extsearch.puzzles.gaps.reach import (
    MAX_RANKS,
    POSITION_SIZE,
    Position,
    lay_out,
    no_lead,
    targets,
    uses,
)

# The eighths of a move that each of these counts, tuned on numbered deals.
_MISPLACED, _OUTSIDE_RUN, _SELF_BLOCK, _PAIR = 4, 4, 8, 6


def guide(width: int, rules: str, without: Collection[str]) -> Kernel:
    return compiled(_evaluate, EVALUATE, kernel_data(width, rules, without))


def _evaluate(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    space = scratch(by_suit, POSITION_SIZE)
    for row in range(count):
        estimates[row] = _estimate(data, lay_out(data, offset(states, row * WORDS), space))
    return 0


@inline
def _estimate(data: Pointer, position: Position) -> int:
    possible_gaps, rows = possible_gaps_and_rows(data, position)
    if union(rows) != u64(FIRST_COLUMN):  # the usual dead end, so worth a short cut
        return DEAD_END
    chains, queue = find_chains(position, scratch(by_suit, MAX_RANKS)), scratch(by_assignment, 1)
    misplaced = ~in_own_rows(data, chains.placed) & targets(position.ranks)
    blocking = in_own_rows(data, self_blocking_cells(data, chains))
    queue[0] = queue_of(data, rows, popcounts(misplaced) + popcounts(blocking))
    while True:
        bound, number = bound_and_number(pop_key(queue))
        if bound >= NEVER or not bound:
            return DEAD_END if bound else GOAL
        own_rows = rows_under(data, number)
        placed = union(chains.placed & own_rows)
        if not uses(data, ENDING) or _can_end(data, position, own_rows, placed, possible_gaps):
            return _score(data, position, chains, own_rows, placed)


@inline
def _can_end(
    data: Pointer, position: Position, own_rows: Lanes, placed: Word, possible_gaps: Word
) -> bool:
    """Whether all last moves can be taken back: the `ending` rule, with every move paid."""
    reach, late_reach = scratch(by_suit, MAX_RANKS), scratch(by_suit, MAX_RANKS)
    starts, misplaced = own_rows & FIRST_COLUMN, targets(position.ranks) & ~placed
    behind = position.entries if i64(data[1]) == STANDARD else position.entries & starts
    behind_late, leads = behind, ~no_lead(position, spread(by_suit, possible_gaps))
    for rank in range(MAX_RANKS):
        origin, entered = position.origin[rank], behind & possible_gaps
        late = behind_late & possible_gaps | position.reach[rank] & nonzero(origin & starts << rank)
        reach[rank], late_reach[rank] = origin | entered, late
        behind, behind_late = (origin & leads | entered) << 1, late << 1
    empty, any_time = u64(FIRST_COLUMN << position.ranks), placed
    while misplaced & ~empty:
        taken = take_back(_reaching(starts, reach, empty), empty, misplaced, any_time)
        empty |= taken
        if not taken:
            must_return = misplaced & ~(empty | any_time | in_order(empty, misplaced))
            returners = must_return & _reaching(starts, late_reach, empty)
            if not returners:
                return False
            any_time |= returners
    return True


@inline
def _reaching(starts: Lanes, reach: Pointer, cells: Word) -> Word:
    """The targets of the cards that reach one of `cells`."""
    found = spread(by_suit, 0)
    for rank in range(MAX_RANKS):
        found |= starts << rank & nonzero(reach[rank] & cells)
    return union(found)


@inline
def _score(data: Pointer, position: Position, chains: Chains, own_rows: Lanes, placed: Word) -> int:
    misplaced = targets(position.ranks) & ~placed
    blocking = union(self_blocking_cells(data, chains) & own_rows)
    in_runs = placed & ~(placed + u64(FIRST_COLUMN))  # placed, like every card to their left
    row_of, suit_in = scratch(u64, 4), scratch(u64, 4)
    for suit in range(4):
        row_of[suit] = lane(own_rows, suit)
        suit_in[trailing_zeros(row_of[suit]) >> 4] = lane(chains.cells, suit)
    cells = misplaced & ~position.gaps & ~blocking if uses(data, PAIRS) else u64(0)
    total = (
        _MISPLACED * popcount(misplaced)
        + _OUTSIDE_RUN * (4 * position.ranks - popcount(in_runs))
        + _SELF_BLOCK * popcount(blocking)
        + _PAIR * (popcount(blocking_pairs(position, chains, row_of, suit_in, cells)) // 2)
    )
    return (total + 7) // 8
