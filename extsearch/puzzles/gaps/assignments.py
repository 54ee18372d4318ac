"""The 24 assignments of suits to rows, a lane for each, and their queue by lowest bound."""

from collections.abc import Collection
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from extsearch.jit import Pointer, Word, i64, inline, offset, scratch, u64
from extsearch.puzzles.gaps.cycles import Chains, blocking_pairs
from extsearch.puzzles.gaps.enhancements import KERNEL_SWITCHES, REACH, SELF_BLOCKS
from extsearch.puzzles.gaps.kernels import FIRST_COLUMN, FIXED
from extsearch.puzzles.gaps.lanes import (
    ASSIGNMENT_LANES,
    Lanes,
    by_assignment,
    by_suit,
    gather,
    lane,
    least,
    load,
    nonzero,
    spread,
)
from extsearch.puzzles.gaps.reach import Position, awake_gaps, explore, open_rows, targets, uses
from extsearch.puzzles.gaps.rules import RULES

NEVER = 1024  # a bound that means: no solution
_NUMBER_BITS = 5  # a key in the queue is a bound, and then its assignment's number
EMPTY_QUEUE = NEVER << _NUMBER_BITS
_NUMBERS, _ROWS = 3, 3 + ASSIGNMENT_LANES  # places in the kernel's data


def _lane_table() -> NDArray[np.uint64]:
    """Each lane's number, then for each suit the cells of its row. A spare lane has none."""
    table = np.zeros((5, ASSIGNMENT_LANES), np.uint64)
    table[0] = range(ASSIGNMENT_LANES)
    for number, rows in enumerate(permutations(range(4))):
        table[1:, number] = [0xFFFF << 16 * row for row in rows]
    return table.ravel()


_LANE_TABLE = _lane_table()


def kernel_data(width: int, rules: str, without: Collection[str]) -> NDArray[np.uint64]:
    """The width, the rules, a bit for each enhancement in use, and the assignments."""
    enabled = sum(1 << n for n, name in enumerate(KERNEL_SWITCHES) if name not in without)
    return np.concatenate([np.array([width, RULES.index(rules), enabled], np.uint64), _LANE_TABLE])


@inline
def possible_gaps_and_rows(data: Pointer, position: Position) -> tuple[Word, Lanes]:
    """The cells that could ever be gaps, and the first cell of each row that a suit could fill."""
    board = targets(position.ranks + 1)
    possible_gaps = explore(position, awake_gaps(position) if uses(data, REACH) else board)
    rows = open_rows(position) if uses(data, REACH) else spread(by_suit, FIRST_COLUMN)
    return possible_gaps, rows & position.entries if i64(data[1]) == FIXED else rows


@inline
def self_blocking_cells(data: Pointer, chains: Chains) -> Lanes:
    return chains.self_blocking if uses(data, SELF_BLOCKS) else spread(by_suit, 0)


@inline
def _row_of(data: Pointer, suit: int) -> Lanes:
    return load(by_assignment, offset(data, _ROWS + ASSIGNMENT_LANES * suit))


@inline
def rows_under(data: Pointer, number: int) -> Lanes:
    """By suit, the cells of its row under one assignment."""
    rows, step = offset(data, _ROWS + number), ASSIGNMENT_LANES
    return gather(rows[0], rows[step], rows[2 * step], rows[3 * step])


@inline
def in_own_rows(data: Pointer, cells: Lanes) -> Lanes:
    """Given cells by suit, gives by assignment those that lie in their suit's row."""
    found = spread(by_assignment, 0)
    for suit in range(4):
        found |= _row_of(data, suit) & lane(cells, suit)
    return found


@inline
def paired_cells(data: Pointer, position: Position, chains: Chains, cells: Lanes) -> Lanes:
    """By assignment, those of `cells` whose cards block each other in pairs."""
    row_of, suit_in = scratch(by_assignment, 4), scratch(by_assignment, 4)
    for suit in range(4):
        row_of[suit] = _row_of(data, suit)
    for row in range(4):
        suit_in[row] = spread(by_assignment, 0)
        for suit in range(4):
            suit_in[row] |= nonzero(row_of[suit] & 1 << 16 * row) & lane(chains.cells, suit)
    return blocking_pairs(position, chains, row_of, suit_in, cells)


@inline
def queue_of(data: Pointer, rows: Lanes, bounds: Lanes) -> Lanes:
    """Each assignment's key. One that gives a suit a row outside its `rows` is ruled out."""
    ruled_out = nonzero(in_own_rows(data, rows) ^ u64(FIRST_COLUMN))
    numbers = load(by_assignment, offset(data, _NUMBERS))
    return bounds << _NUMBER_BITS | numbers | ruled_out & EMPTY_QUEUE


@inline
def pop_key(queue: Pointer) -> int:
    key = least(queue[0])
    queue[0] |= ~nonzero(queue[0] ^ key) & EMPTY_QUEUE
    return key


@inline
def bound_and_number(key: int) -> tuple[int, int]:
    return key >> _NUMBER_BITS, key & (1 << _NUMBER_BITS) - 1
