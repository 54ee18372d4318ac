"""The rules of Gaps as batch kernels, with the `zero` and `misplaced` heuristics."""

from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from extsearch.kernels import EVALUATE, EXPAND, GOAL, Kernel, States, compiled
from extsearch.puzzles.gaps import packing
from extsearch.puzzles.gaps.packing import WORDS
from extsearch.puzzles.gaps.rules import RULES
from storage.jit import Pointer, Word, i64, inline, offset, trailing_zeros, u8, u64, view

STANDARD, LOCKED, FIXED = range(len(RULES))
_FIRST_COLUMN = 0x0001_0001_0001_0001
_BYTES = 0x0101_0101_0101_0101
_SLOTS = 8 * WORDS
_TOP_RANK = 0xF0  # a bit for each of its slots

slot = inline(packing.slot)


def _data(width: int, rules: str, h_weight: int = 0) -> States:
    """The width, the rule set, each card's own column, and what a misplaced card counts."""
    return np.array([width, RULES.index(rules), *packing.columns(width), h_weight], np.uint64)


@cache
def expander(width: int, rules: str) -> Kernel:
    return compiled(_expand, EXPAND, _data(width, rules))


@cache
def zero(width: int, rules: str) -> Kernel:
    return compiled(_estimate, EVALUATE, _data(width, rules))


@cache
def misplaced(width: int, rules: str) -> Kernel:
    return compiled(_estimate, EVALUATE, _data(width, rules, 1))


def _load_cells(builder: Any, cells: Any) -> Any:
    vector = ir.VectorType(ir.IntType(8), _SLOTS)
    return builder.load(builder.bitcast(cells, vector.as_pointer()), align=1)


@intrinsic
def _occupied(_: Any, cells: Any) -> Any:
    """A bit for each cell that holds a card, by vector shifts: three times as fast as a loop."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.VectorType(ir.IntType(64), _SLOTS)
        bits = builder.shl(wide(1), builder.zext(_load_cells(builder, args[0]), wide))
        kind, name = ir.FunctionType(wide.element, [wide]), f"llvm.vector.reduce.or.v{_SLOTS}i64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [bits])

    return u64(cells), build


@intrinsic
def _cards_at(_: Any, cells: Any, cell: Any) -> Any:
    """A bit for each of a state's bytes, set where it equals `cell`: one vector comparison."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, lanes = (ir.VectorType(ir.IntType(bits), _SLOTS) for bits in (8, 32))
        first = builder.insert_element(vector(None), args[1], lanes.element(0))
        everywhere = builder.shuffle_vector(first, first, lanes(None))
        equal = builder.icmp_unsigned("==", _load_cells(builder, args[0]), everywhere)
        return builder.zext(builder.bitcast(equal, ir.IntType(_SLOTS)), ir.IntType(64))

    return u64(cells, u8), build


@inline
def _write_child(child: Pointer, state: Pointer, card: int, cell: int) -> None:
    a, b, c, d, e, f = state[0], state[1], state[2], state[3], state[4], state[5]
    child[0], child[1], child[2], child[3], child[4], child[5] = a, b, c, d, e, f
    view(child, u8)[card] = cell


def _expand(
    data: Pointer, states: Pointer, count: int, children: Pointer, parents: Pointer, costs: Pointer
) -> int:
    width, rules = i64(data[0]), i64(data[1])
    all_cells = u64(((1 << width) - 1) * _FIRST_COLUMN)
    total = 0
    for parent in range(count):
        state = offset(states, parent * WORDS)
        cells = view(state, u8)
        gaps = rest = all_cells & ~_occupied(cells)
        for _ in range(4):
            gap = trailing_zeros(rest)
            rest &= rest - u64(1)
            followed = _cards_at(cells, u8(gap - 1)) & ~u64(_TOP_RANK)
            higher = ((trailing_zeros(followed | u64(1 << _SLOTS - 1)) ^ 4) - 4) ^ 4
            # Written even where the gap takes nothing, and then not counted: that saves a branch.
            _write_child(offset(children, total * WORDS), state, higher, gap)
            parents[total] = parent
            total += followed != u64(0)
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
                    parents[total] = parent
                    total += 1
    for child in range(total):
        costs[child] = 1
    return total


@inline
def _placed_in_rows(state: Pointer, columns: Pointer) -> tuple[int, int, int, int]:
    """For each row, a byte a suit: how many of its cards stand there in their own column."""
    placed = odd = low = last = u64(0)
    for word in range(WORDS):
        wrong_column = (state[word] ^ columns[word]) & u64(15 * _BYTES)
        in_place = ~(wrong_column + u64(15 * _BYTES)) >> u64(4) & u64(_BYTES)
        in_odd_row, in_low_row = in_place & state[word] >> u64(4), in_place & state[word] >> u64(5)
        placed, odd, low = placed + in_place, odd + in_odd_row, low + in_low_row
        last += in_odd_row & in_low_row
    first, second, third = placed + last - odd - low, odd - last, low - last
    return _add_halves(first), _add_halves(second), _add_halves(third), _add_halves(last)


@inline
def _add_halves(word: Word) -> int:
    return i64((word + (word >> u64(32))) & u64(0xFFFFFFFF))


@inline
def _best_pair(first: int, second: int, suit: int, other: int) -> int:
    """The most cards in place when two rows share two suits."""
    one_way = (first >> 8 * suit & 255) + (second >> 8 * other & 255)
    return max(one_way, (first >> 8 * other & 255) + (second >> 8 * suit & 255))


@inline
def _count_misplaced(data: Pointer, state: Pointer) -> int:
    """The cards out of place, under the assignment of suits to rows that leaves fewest."""
    a, b, c, d = _placed_in_rows(state, offset(data, 2))
    if data[1] == FIXED:
        placed = (a & 255) + (b >> 8 & 255) + (c >> 16 & 255) + (d >> 24)
    else:
        placed = max(
            _best_pair(a, b, 0, 1) + _best_pair(c, d, 2, 3),
            _best_pair(a, b, 0, 2) + _best_pair(c, d, 1, 3),
            _best_pair(a, b, 0, 3) + _best_pair(c, d, 1, 2),
            _best_pair(a, b, 1, 2) + _best_pair(c, d, 0, 3),
            _best_pair(a, b, 1, 3) + _best_pair(c, d, 0, 2),
            _best_pair(a, b, 2, 3) + _best_pair(c, d, 0, 1),
        )
    return 4 * (i64(data[0]) - 1) - placed


def _estimate(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    for row in range(count):
        misplaced = _count_misplaced(data, offset(states, row * WORDS))
        estimates[row] = misplaced * i64(data[2 + WORDS]) if misplaced else GOAL
    return 0
