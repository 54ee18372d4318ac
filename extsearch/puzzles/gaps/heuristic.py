"""The `landmarks` heuristic: the least, over the assignments of suits to rows, of a lower bound.

The bound for one assignment is built in stages of rising cost, and only the assignment with the
lowest bound so far is taken a stage further.
"""

from collections.abc import Collection
from itertools import permutations

import numpy as np

from extsearch.kernels import DEAD_END, EVALUATE, GOAL, Kernel, compiled
from extsearch.puzzles.gaps.cycles import blocking_pairs, placed_and_self_blocking
from extsearch.puzzles.gaps.enhancements import ENHANCEMENTS
from extsearch.puzzles.gaps.kernels import FIXED, STANDARD
from extsearch.puzzles.gaps.landmarks import (
    NEVER,
    Ledger,
    count_ending,
    count_opening,
    open_ledger,
)
from extsearch.puzzles.gaps.lanes import gather, lane, lanes, spread, union
from extsearch.puzzles.gaps.packing import WORDS
from extsearch.puzzles.gaps.reach import (
    FIRST_COLUMN,
    MAX_RANKS,
    Position,
    explore,
    lay_out,
    open_rows,
)
from extsearch.puzzles.gaps.rules import RULES
from storage.jit import Pointer, i32, i64, inline, offset, popcount, scratch, u8, u64, view

_REACH, _CYCLES, _PAIRS, _ENDING, _OPENING, _RETURNS = (1 << n for n in range(len(ENHANCEMENTS)))
_ASSIGNMENTS = 24
_HEADER = 3  # words of data before the assignments: width, rules, enhancements


def landmarks(width: int, rules: str, without: Collection[str]) -> Kernel:
    enabled = sum(1 << n for n, name in enumerate(ENHANCEMENTS) if name not in without)
    # A word for each assignment: the row of each suit, then the suit of each row.
    orders = [[*rows, *np.argsort(rows)] for rows in permutations(range(4))]
    header = np.array([width, RULES.index(rules), enabled], np.uint64)
    data = np.concatenate([header, np.array(orders, np.uint8).view(np.uint64).ravel()])
    return compiled(_evaluate, EVALUATE, data)


def _evaluate(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    origin, reach, card_in = scratch(lanes, MAX_RANKS), scratch(lanes, MAX_RANKS), scratch(u8, 64)
    for row in range(count):
        state = offset(states, row * WORDS)
        position = lay_out(state, i64(data[0]), i64(data[1]), origin, card_in, reach)
        bound = _least_bound(data, position)
        estimates[row] = DEAD_END if bound >= NEVER else bound if bound else GOAL
    return 0


@inline
def _least_bound(data: Pointer, position: Position) -> int:
    rules, enabled = i64(data[1]), i64(data[2])
    orders = view(offset(data, _HEADER), u8)
    targets = u64(((1 << position.ranks) - 1) * FIRST_COLUMN)
    board = targets | targets << u64(1)
    possible_gaps = explore(position, position.gaps if enabled & _REACH else board)
    rows = open_rows(position)
    if rules == FIXED:
        rows &= position.entries
    if union(rows) != u64(FIRST_COLUMN):
        return NEVER
    placed, blocking = placed_and_self_blocking(position)
    if not enabled & _CYCLES:
        blocking = spread(0)

    costs = scratch(i64, 16)
    for suit in range(4):
        for row in range(4):
            cells = u64(0xFFFF) << u64(16 * row)
            cost = popcount(lane(blocking, suit) & cells) - popcount(lane(placed, suit) & cells)
            costs[4 * suit + row] = position.ranks + cost if lane(rows, suit) & cells else NEVER
    # A key is a bound, then a bit that is set until pairs are counted, then an assignment's number.
    keys, on_cycles = scratch(i32, _ASSIGNMENTS), scratch(u64, _ASSIGNMENTS)
    for number in range(_ASSIGNMENTS):
        bound = 0
        for suit in range(4):
            bound += costs[4 * suit + orders[8 * number + suit]]
        keys[number] = bound << 6 | 32 | number

    target, paid, owing = scratch(lanes, MAX_RANKS), scratch(lanes, MAX_RANKS), scratch(u64, 1)
    best = NEVER
    while True:
        key = keys[0]
        for number in range(_ASSIGNMENTS):
            key = min(key, keys[number])
        bound, number = key >> 6, key & 31
        if bound >= best:
            return best
        order = offset(orders, 8 * number)
        starts = spread(1) << (gather(order[0], order[1], order[2], order[3]) << 4)
        own_rows = (starts << 16) - starts
        in_place = union(placed & own_rows)
        misplaced = targets & ~in_place
        if key & 32:
            cells = union(blocking & own_rows)
            if enabled & _PAIRS:
                others = misplaced & ~position.gaps & ~cells
                paired = blocking_pairs(position, starts, offset(order, 4), others)
                bound += popcount(paired) >> 1
                cells |= paired
            keys[number], on_cycles[number] = bound << 6 | number, cells
            continue
        entries = position.entries if rules == STANDARD else position.entries & starts
        ledger = Ledger(entries, in_place, misplaced, target, paid, owing)
        open_ledger(position, ledger, starts, on_cycles[number])
        owing[0] = targets if enabled & _RETURNS else u64(0)
        if enabled & _ENDING:
            bound += count_ending(position, ledger, possible_gaps, best - bound)
        if enabled & _OPENING and bound < best:
            bound += count_opening(position, ledger, best - bound)
        best, keys[number] = min(best, bound), NEVER << 6
