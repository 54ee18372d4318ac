"""The rules of Gaps as batch kernels, with the `zero` and `misplaced` heuristics.

Every Gaps kernel's data starts with the board's width and the number of its rule set.
"""

from functools import cache

import numpy as np

from extsearch.kernels import EVALUATE, EXPAND, GOAL, Kernel, compiled
from extsearch.puzzles.gaps import packing
from extsearch.puzzles.gaps.packing import WORDS
from extsearch.puzzles.gaps.rules import RULES
from storage.jit import Pointer, i64, inline, offset, scratch, trailing_zeros, u8, u64, view

STANDARD, LOCKED, FIXED = range(len(RULES))
_FIRST_COLUMN = 0x0001_0001_0001_0001

slot = inline(packing.slot)


@cache
def make_kernel(function: object, signature: object, width: int, rules: str) -> Kernel:
    data = np.array([width, RULES.index(rules)], np.uint64)
    return compiled(function, signature, data)  # type: ignore[arg-type]


def expander(width: int, rules: str) -> Kernel:
    return make_kernel(_expand, EXPAND, width, rules)


def zero(width: int, rules: str) -> Kernel:
    return make_kernel(_zero, EVALUATE, width, rules)


def misplaced(width: int, rules: str) -> Kernel:
    return make_kernel(_misplaced, EVALUATE, width, rules)


@inline
def _write_child(child: Pointer, state: Pointer, card: int, cell: int) -> None:
    for word in range(WORDS):
        child[word] = state[word]
    view(child, u8)[card] = cell


def _expand(
    data: Pointer, states: Pointer, count: int, children: Pointer, parents: Pointer, costs: Pointer
) -> int:
    width, rules = i64(data[0]), i64(data[1])
    all_cells = u64(((1 << width) - 1) * _FIRST_COLUMN)
    rank_in = scratch(u8, 64)  # for each cell, its card's slot ^ 4: 4 a rank, from the top rank
    total = 0
    for parent in range(count):
        state = offset(states, parent * WORDS)
        cells = view(state, u8)
        occupied = u64(0)
        for rank in range(width - 1):
            for suit in range(4):
                cell = cells[4 * (rank ^ 1) + suit]
                rank_in[cell] = 4 * rank + suit
                occupied |= u64(1) << u64(cell)
        first = total
        gaps = all_cells & ~occupied
        after_a_card = gaps & (occupied << u64(1))
        while after_a_card:
            gap = trailing_zeros(after_a_card)
            after_a_card &= after_a_card - u64(1)
            left = i64(rank_in[gap - 1])
            # Written even behind a top card, and then not counted: that is faster than a branch.
            _write_child(offset(children, total * WORDS), state, max(left - 4, 0) ^ 4, gap)
            total += left >= 4
        row_starts = gaps & u64(_FIRST_COLUMN)
        while row_starts:
            gap = trailing_zeros(row_starts)
            row_starts &= row_starts - u64(1)
            for suit in range(4):
                two = slot(0, suit, width)
                if rules == FIXED and suit != gap >> 4:
                    continue
                if rules != LOCKED or cells[two] & 15:
                    _write_child(offset(children, total * WORDS), state, two, gap)
                    total += 1
        for child in range(first, total):
            parents[child], costs[child] = parent, 1
    return total


@inline
def placed_counts(state: Pointer, width: int, suit: int) -> int:
    """A byte for each row: how many of the suit's cards stand there in their own column."""
    cells, counts = view(state, u8), 0
    for column in range(width - 1):
        cell = i64(cells[slot(column, suit, width)])
        counts += i64(cell & 15 == column) << (cell >> 4 << 3)
    return counts


@inline
def _best_pair(first: int, second: int, row: int, other: int) -> int:
    """The most cards in place when two suits share two rows."""
    one_way = (first >> 8 * row & 255) + (second >> 8 * other & 255)
    return max(one_way, (first >> 8 * other & 255) + (second >> 8 * row & 255))


@inline
def count_misplaced(state: Pointer, width: int, rules: int) -> int:
    """The cards out of place, under the assignment of suits to rows that leaves fewest."""
    s, h = placed_counts(state, width, 0), placed_counts(state, width, 1)
    c, d = placed_counts(state, width, 2), placed_counts(state, width, 3)
    if rules == FIXED:
        placed = (s & 255) + (h >> 8 & 255) + (c >> 16 & 255) + (d >> 24)
    else:
        placed = max(
            _best_pair(s, h, 0, 1) + _best_pair(c, d, 2, 3),
            _best_pair(s, h, 0, 2) + _best_pair(c, d, 1, 3),
            _best_pair(s, h, 0, 3) + _best_pair(c, d, 1, 2),
            _best_pair(s, h, 1, 2) + _best_pair(c, d, 0, 3),
            _best_pair(s, h, 1, 3) + _best_pair(c, d, 0, 2),
            _best_pair(s, h, 2, 3) + _best_pair(c, d, 0, 1),
        )
    return 4 * (width - 1) - placed


def _misplaced(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    for row in range(count):
        estimate = count_misplaced(offset(states, row * WORDS), i64(data[0]), i64(data[1]))
        estimates[row] = estimate if estimate else GOAL
    return 0


def _zero(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    for row in range(count):
        estimate = count_misplaced(offset(states, row * WORDS), i64(data[0]), i64(data[1]))
        estimates[row] = 0 if estimate else GOAL
    return 0
