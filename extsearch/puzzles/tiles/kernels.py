"""The rules of sliding tiles as batch kernels, and the heuristics that need no large table.

Each kernel is written once, over a number of words, and compiled for one and for two.
"""

from collections.abc import Callable
from functools import lru_cache, reduce
from operator import xor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from extsearch.domain.kernels import EVALUATE, EXPAND, GOAL, Kernel, compiled
from extsearch.jit import Pointer, Word, i64, inline, offset, scratch, trailing_zeros, u8, u64, view
from extsearch.puzzles.tiles import packing
from extsearch.puzzles.tiles.packing import FIELD_SPACE
from extsearch.puzzles.tiles.rules import MAX_CELLS, Board, distance, neighbours

ROOM = 32  # entries in a table that is indexed by tile or by cell

# Places in a kernel's data, in words.
CELLS, ALL_CELLS_XORED, AUTOMATON = range(3)  # the last is an address that IDA* fills in
GOAL_STATE = 3  # two words
FIELD_TOPS = 5  # two words: the highest bit of each field in use
BESIDE = 7  # for each cell, a mask of its neighbours
HOME = BESIDE + ROOM  # for each tile, its cell in the goal
ROW = HOME + ROOM  # for each cell
COLUMN = ROW + ROOM
TILE_COSTS = COLUMN + ROOM  # a byte for each tile and cell
END = TILE_COSTS + ROOM * ROOM // 8

_TILE_COST: dict[str, Callable[[int], int]] = {
    "zero": lambda steps: 0,
    "misplaced": lambda steps: min(steps, 1),
}


@lru_cache(64)
def board_data(goal: Board, width: int, heuristic: str = "zero") -> NDArray[np.uint64]:
    cells, words = len(goal), packing.words_for(len(goal))
    data = np.zeros(END, np.uint64)
    data[:AUTOMATON] = cells, reduce(xor, range(cells))
    data[GOAL_STATE : GOAL_STATE + words] = packing.pack(goal)
    costs = data[TILE_COSTS:].view(np.uint8).reshape(ROOM, ROOM)
    cost = _TILE_COST.get(heuristic, int)
    for cell, beside in enumerate(neighbours(width, cells // width)):
        data[BESIDE + cell] = sum(1 << other for other in beside)
        data[HOME + goal[cell]] = cell
        data[ROW + cell], data[COLUMN + cell] = divmod(cell, width)
    for tile, word, shift in packing.fields(cells):
        data[FIELD_TOPS + word] |= 1 << (shift + packing.field_bits(words) - 1)
        costs[tile, :cells] = [cost(distance(goal.index(tile), at, width)) for at in range(cells)]
    return data


def for_board(
    by_words: tuple[Any, Any], signature: Any, data: NDArray[np.uint64], owner: object = None
) -> Kernel:
    return compiled(by_words[packing.words_for(int(data[CELLS])) - 1], signature, data, owner)


def expander(goal: Board, width: int) -> Kernel:
    return for_board((_expand_1, _expand_2), EXPAND, board_data(goal, width))


def evaluator(goal: Board, width: int, heuristic: str) -> Kernel:
    functions = (_conflicts_1, _conflicts_2) if heuristic == "linear-conflict" else (_sum_1, _sum_2)
    return for_board(functions, EVALUATE, board_data(goal, width, heuristic))


field_bits = inline(packing.field_bits)


@inline
def cell_of(state: Pointer, tile: int, words: int) -> int:
    bits = field_bits(words)
    word = i64(words > 1 and tile * bits > FIELD_SPACE)
    return i64(state[word]) >> (64 + word * FIELD_SPACE - tile * bits) & (1 << bits) - 1


@inline
def blank_of(data: Pointer, state: Pointer, words: int) -> int:
    bits = field_bits(words)
    fields = (state[0] if words == 1 else state[0] ^ state[1]) >> u64(64 - FIELD_SPACE)
    for half in (8, 4, 2, 1):
        fields ^= fields >> u64(half * bits)
    return i64(fields ^ data[ALL_CELLS_XORED]) & (1 << bits) - 1


@inline
def slide(data: Pointer, state: Pointer, cell: int, blank: int, child: Pointer, words: int) -> int:
    """Write the state after the tile in `cell` has slid, and return that tile."""
    bits = field_bits(words)
    ones: Word = u64(0x1111111111111110 if words == 1 else 0x0842108421084210)
    low_bits = ones * u64((1 << bits - 1) - 1)
    tile = 0
    for word in range(words):
        differences = state[word] ^ ones * u64(cell)
        found = ~((differences & low_bits) + low_bits | differences) & data[FIELD_TOPS + word]
        child[word] = state[word] ^ (found >> u64(bits - 1)) * u64(cell ^ blank)
        if words == 1 or found:
            tile = i64(u64(63 + bits + word * FIELD_SPACE - trailing_zeros(found)) // u64(bits))
    return tile


@inline
def is_goal(data: Pointer, state: Pointer, words: int) -> bool:
    return (state[0] == data[GOAL_STATE]) & (state[words - 1] == data[GOAL_STATE + words - 1])


@inline
def tile_cost(data: Pointer, tile: int, cell: int) -> int:
    return i64(view(offset(data, TILE_COSTS), u8)[tile * ROOM + cell])


@inline
def cost_change(data: Pointer, tile: int, source: int, target: int) -> int:
    return tile_cost(data, tile, target) - tile_cost(data, tile, source)


@inline
def total_cost(data: Pointer, state: Pointer, words: int) -> int:
    total = 0
    for tile in range(1, 16 if words == 1 else MAX_CELLS):  # a tile not in play costs nothing
        total += tile_cost(data, tile, cell_of(state, tile, words))
    return total


@inline
def _in_order(tails: int, home: int) -> int:
    """One step of patience sorting: `tails` has a bit for each pile's top."""
    higher = tails & -(1 << home)
    return tails ^ (higher & -higher) | 1 << home


@inline
def conflict_cost(data: Pointer, state: Pointer, words: int) -> int:
    """Two moves for each tile that must leave its goal row or column to let others pass.

    The tiles that never leave a line keep their order, so they are an increasing subsequence of
    it. Leaving a row takes vertical moves, and leaving a column horizontal ones, so the two add.
    """
    cells = i64(data[CELLS])
    homes, rows, columns = scratch(u8, ROOM), scratch(i64, 12), scratch(i64, 12)
    for line in range(12):
        rows[line] = columns[line] = 0
    for tile in range(1, cells):
        homes[cell_of(state, tile, words)] = data[HOME + tile]
    blank, leavers = blank_of(data, state, words), 0
    for cell in range(cells):
        if cell != blank:
            home = i64(homes[cell])
            for tails, lines in ((rows, ROW), (columns, COLUMN)):
                line = i64(data[lines + cell])
                if line == i64(data[lines + home]):
                    leavers += tails[line] >> home != 0
                    tails[line] = _in_order(tails[line], home)
    return 2 * leavers


@inline
def _expand(
    data: Pointer,
    states: Pointer,
    count: int,
    children: Pointer,
    parents: Pointer,
    costs: Pointer,
    words: int,
) -> int:
    total = 0
    for parent in range(count):
        state = offset(states, parent * words)
        blank = blank_of(data, state, words)
        beside = data[BESIDE + blank]
        while beside:
            child = offset(children, total * words)
            slide(data, state, trailing_zeros(beside), blank, child, words)
            beside &= beside - u64(1)
            parents[total], costs[total] = parent, 1
            total += 1
    return total


@inline
def _evaluate(
    data: Pointer, states: Pointer, count: int, estimates: Pointer, words: int, conflicts: bool
) -> int:
    for row in range(count):
        state = offset(states, row * words)
        estimate = total_cost(data, state, words)
        if conflicts:
            estimate += conflict_cost(data, state, words)
        estimates[row] = GOAL if is_goal(data, state, words) else estimate
    return 0


def _expand_1(
    data: Pointer, states: Pointer, count: int, children: Pointer, parents: Pointer, costs: Pointer
) -> int:
    return _expand(data, states, count, children, parents, costs, i64(1))


def _expand_2(
    data: Pointer, states: Pointer, count: int, children: Pointer, parents: Pointer, costs: Pointer
) -> int:
    return _expand(data, states, count, children, parents, costs, i64(2))


def _sum_1(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    return _evaluate(data, states, count, estimates, i64(1), False)


def _sum_2(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    return _evaluate(data, states, count, estimates, i64(2), False)


def _conflicts_1(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    return _evaluate(data, states, count, estimates, i64(1), True)


def _conflicts_2(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    return _evaluate(data, states, count, estimates, i64(2), True)
