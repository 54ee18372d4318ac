"""The rules of Gaps as batch kernels, with the `zero` and `misplaced` heuristics."""

from functools import cache
from itertools import permutations
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from extsearch.domain.kernels import EVALUATE, EXPAND, GOAL, Kernel, States, compiled
from extsearch.jit import (
    Pointer,
    Word,
    everywhere,
    i64,
    inline,
    offset,
    trailing_zeros,
    u8,
    u64,
    view,
)
from extsearch.puzzles.gaps import packing
from extsearch.puzzles.gaps.lanes import reduce
from extsearch.puzzles.gaps.packing import WORDS
from extsearch.puzzles.gaps.rules import RULES

STANDARD, LOCKED, FIXED = range(len(RULES))
FIRST_COLUMN = 0x0001_0001_0001_0001
_ASSIGNMENTS = (list(permutations(range(4))) * 2)[:32]  # each row's suit; repeats fill a vector
SLOTS = 8 * WORDS
TOP_RANK = 0xF0  # a bit for each of its slots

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
    vector = ir.VectorType(ir.IntType(8), SLOTS)
    return builder.load(builder.bitcast(cells, vector.as_pointer()), align=1)


def _as_bits(builder: Any, tests: Any) -> Any:
    return builder.zext(builder.bitcast(tests, ir.IntType(SLOTS)), ir.IntType(64))


@intrinsic
def _occupied(_: Any, cells: Any) -> Any:
    """A bit for each cell that holds a card, by vector shifts: three times as fast as a loop."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.VectorType(ir.IntType(64), SLOTS)
        bits = builder.shl(wide(1), builder.zext(_load_cells(builder, args[0]), wide))
        return reduce(builder, "or", bits)

    return u64(cells), build


@intrinsic
def cards_at(_: Any, cells: Any, cell: Any) -> Any:
    """A bit for each of a state's bytes, set where it equals `cell`: one vector comparison."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cell = everywhere(builder, args[1], SLOTS)
        equal = builder.icmp_unsigned("==", _load_cells(builder, args[0]), cell)
        return _as_bits(builder, equal)

    return u64(cells, u8), build


@intrinsic
def cards_marked(_: Any, cells: Any, mark: Any) -> Any:
    """A bit for each of a state's bytes that has the bit `mark`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.and_(_load_cells(builder, args[0]), everywhere(builder, args[1], SLOTS))
        found = builder.icmp_unsigned("!=", bits, bits.type(None))
        return _as_bits(builder, found)

    return u64(cells, u8), build


@inline
def write_child(child: Pointer, state: Pointer, card: int, cell: int) -> None:
    a, b, c, d, e, f = state[0], state[1], state[2], state[3], state[4], state[5]
    child[0], child[1], child[2], child[3], child[4], child[5] = a, b, c, d, e, f
    view(child, u8)[card] = cell


@inline
def gaps_of(cells: Pointer, width: int) -> Word:
    return u64(((1 << width) - 1) * FIRST_COLUMN) & ~_occupied(cells)


@inline
def next_rank(card: int) -> int:
    """The byte of a card's successor."""
    return ((card ^ 4) - 4) ^ 4


@inline
def may_enter(rules: int, suit: int, cell: int, gap: int) -> bool:
    """Whether a suit's 2 may move from `cell` to a gap in the first column."""
    return (rules != FIXED or suit == gap >> 4) and (rules != LOCKED or cell & 15 != 0)


@inline
def list_moves(data: Pointer, states: Pointer, count: int, moves: Pointer) -> int:
    """Write each move as `parent's row << 16 | card << 8 | cell`, and return how many."""
    width, rules = i64(data[0]), i64(data[1])
    total = 0
    for parent in range(count):
        cells = view(offset(states, parent * WORDS), u8)
        gaps = rest = gaps_of(cells, width)
        for _ in range(4):
            gap = trailing_zeros(rest)
            rest &= rest - u64(1)
            followed = cards_at(cells, u8(gap - 1)) & ~u64(TOP_RANK)
            higher = next_rank(trailing_zeros(followed | u64(1 << SLOTS - 1)))
            # Written even where the gap takes nothing, and then not counted: that saves a branch.
            moves[total] = parent << 16 | higher << 8 | gap
            total += followed != u64(0)
        row_starts = gaps & u64(FIRST_COLUMN)
        while row_starts:
            gap = trailing_zeros(row_starts)
            row_starts &= row_starts - u64(1)
            for suit in range(4):
                two = slot(0, suit, width)
                moves[total] = parent << 16 | two << 8 | gap
                total += may_enter(rules, suit, cells[two], gap)
    return total


@inline
def read_move(move: int) -> tuple[int, int, int]:
    return move >> 16, move >> 8 & 255, move & 255


def _expand(
    data: Pointer, states: Pointer, count: int, children: Pointer, parents: Pointer, costs: Pointer
) -> int:
    total = list_moves(data, states, count, parents)
    for child in range(total):
        parent, card, cell = read_move(parents[child])
        write_child(offset(children, child * WORDS), offset(states, parent * WORDS), card, cell)
        parents[child], costs[child] = parent, 1
    return total


@intrinsic
def _most_placed(_: Any, cells: Any, columns: Any) -> Any:
    """The cards in place under the best assignment of suits to rows, and under the fixed one."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        byte, word = ir.IntType(8), ir.IntType(32)
        cells, columns = (_load_cells(builder, pointer) for pointer in args)
        totals = ir.VectorType(byte, len(_ASSIGNMENTS))(0)
        for row, suits in enumerate(zip(*_ASSIGNMENTS, strict=True)):
            homes = builder.add(columns, columns.type(16 * row))
            in_place = builder.zext(builder.icmp_unsigned("==", cells, homes), cells.type)
            ranks = builder.bitcast(in_place, ir.VectorType(word, SLOTS // 4))
            padded = ir.VectorType(word, 16)(list(range(16)))  # a power of two reduces fastest
            ranks = builder.shuffle_vector(ranks, ranks.type(0), padded)
            by_suit = builder.bitcast(reduce(builder, "add", ranks), ir.VectorType(byte, 4))
            chosen = builder.shuffle_vector(
                by_suit, by_suit, ir.VectorType(word, len(suits))(suits)
            )
            totals = builder.add(totals, chosen)
        counts = reduce(builder, "umax", totals), builder.extract_element(totals, word(0))
        return context.make_tuple(builder, signature.return_type, counts)

    return types.UniTuple(u8, 2)(cells, columns), build


def _estimate(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    for row in range(count):
        best, fixed = _most_placed(offset(states, row * WORDS), offset(data, 2))
        misplaced = 4 * (i64(data[0]) - 1) - i64(fixed if data[1] == FIXED else best)
        estimates[row] = misplaced * i64(data[2 + WORDS]) if misplaced else GOAL
    return 0
