"""The assignments of suits to rows that are still open in a state, as a queue by lowest bound."""

from collections.abc import Collection
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from extsearch.jit import Pointer, Word, i32, i64, inline, offset, popcount, scratch, u8, u64, view
from extsearch.puzzles.gaps.cycles import blocking_pairs, placed_and_self_blocking
from extsearch.puzzles.gaps.enhancements import BOUND_RULES
from extsearch.puzzles.gaps.kernels import FIRST_COLUMN, FIXED, STANDARD
from extsearch.puzzles.gaps.lanes import Lanes, gather, lane, spread, union
from extsearch.puzzles.gaps.reach import Position, awake_gaps, explore, open_rows
from extsearch.puzzles.gaps.rules import RULES

REACH, SELF_BLOCKS, PAIRS, ENDING, OPENING, RETURNS = (1 << n for n in range(len(BOUND_RULES)))
ASSIGNMENTS = 24
NEVER = 1000  # a bound that means: no solution
_HEADER = 3  # words of data before the assignments
# A byte for the row of each suit, then one for the suit of each row.
_ORDERS = np.array(
    [[*rows, *map(rows.index, range(4))] for rows in permutations(range(4))], np.uint8
).view(np.uint64)[:, 0]


def kernel_data(width: int, rules: str, without: Collection[str]) -> NDArray[np.uint64]:
    """The width, the rules, a bit for each enhancement in use, and a word for each assignment."""
    enabled = sum(1 << n for n, name in enumerate(BOUND_RULES) if name not in without)
    header = np.array([width, RULES.index(rules), enabled], np.uint64)
    return np.concatenate([header, _ORDERS])


class Queue(NamedTuple):
    possible_gaps: Word
    placed: Lanes  # these two as `placed_and_self_blocking` gives them
    self_blocking: Lanes
    keys: Pointer  # for each assignment, 32 * its bound + its number


class Assignment(NamedTuple):
    starts: Lanes  # the first cell of each suit's row
    suit_in: Pointer  # a byte for each row
    entries: Lanes  # the cells that each 2 may move to without losing the game
    placed: Word  # the targets of the cards that are in place
    misplaced: Word  # and of the others
    self_blocking: Word


@inline
def fill_queue(data: Pointer, position: Position, keys: Pointer) -> Queue:
    """Bound each assignment by its misplaced and self-blocking cards, or rule it out."""
    rules, enabled = i64(data[1]), i64(data[2])
    board = u64(((2 << position.ranks) - 1) * FIRST_COLUMN)
    possible_gaps = explore(position, awake_gaps(position) if enabled & REACH else board)
    rows = open_rows(position) if enabled & REACH else spread(FIRST_COLUMN)
    if rules == FIXED:
        rows &= position.entries
    if union(rows) != u64(FIRST_COLUMN):  # the usual dead end, so worth a short cut
        for number in range(ASSIGNMENTS):
            keys[number] = NEVER << 5
        return Queue(possible_gaps, spread(0), spread(0), keys)

    placed, blocking = placed_and_self_blocking(position)
    if not enabled & SELF_BLOCKS:
        blocking = spread(0)
    costs, orders = scratch(i64, 16), view(offset(data, _HEADER), u8)
    for suit in range(4):
        for row in range(4):
            cells = u64(0xFFFF) << u64(16 * row)
            cost = popcount(lane(blocking, suit) & cells) - popcount(lane(placed, suit) & cells)
            costs[4 * suit + row] = position.ranks + cost if lane(rows, suit) & cells else NEVER
    for number in range(ASSIGNMENTS):
        bound = 0
        for suit in range(4):
            bound += costs[4 * suit + orders[8 * number + suit]]
        keys[number] = bound << 5 | number
    return Queue(possible_gaps, placed, blocking, keys)


@inline
def lowest(queue: Queue) -> tuple[int, int]:
    """The lowest bound, and the number of its assignment."""
    first, second, third = queue.keys[0], queue.keys[1], queue.keys[2]
    for number in range(3, ASSIGNMENTS, 3):  # three chains of comparisons run side by side
        first = min(first, queue.keys[number])
        second = min(second, queue.keys[number + 1])
        third = min(third, queue.keys[number + 2])
    key = i32(min(first, second, third))
    return key >> 5, key & 31


@inline
def raise_bound(queue: Queue, number: int, bound: int) -> None:
    queue.keys[number] = bound << 5 | number


@inline
def look_up(data: Pointer, position: Position, queue: Queue, number: int) -> Assignment:
    order = view(offset(data, _HEADER + number), u8)
    starts = spread(1) << (gather(order[0], order[1], order[2], order[3]) << 4)
    own_rows = (starts << 16) - starts
    placed = union(queue.placed & own_rows)
    misplaced = u64(((1 << position.ranks) - 1) * FIRST_COLUMN) & ~placed
    blocking = union(queue.self_blocking & own_rows)
    entries = position.entries if i64(data[1]) == STANDARD else position.entries & starts
    return Assignment(starts, offset(order, 4), entries, placed, misplaced, blocking)


@inline
def paired_cells(data: Pointer, position: Position, assignment: Assignment) -> Word:
    """The cells of the cards that block each other in pairs."""
    if not i64(data[2]) & PAIRS:
        return u64(0)
    cells = assignment.misplaced & ~position.gaps & ~assignment.self_blocking
    return blocking_pairs(position, assignment.starts, assignment.suit_in, cells)
