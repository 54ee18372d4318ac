"""IDA*'s step for sliding tiles: it skips detours, and updates h from the one tile that slid.

A node's first note holds its step of the automaton and above that a sum for each of the two
divisions of `pdb`, whose further two notes hold a byte for each pattern's distance. The other
heuristics use the first sum alone, for the tiles' own costs.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from extsearch.domain.descent import (
    DESCEND,
    FOUND,
    GENERATED,
    STATE,
    Descent,
    admit,
    depth_of,
    place,
)
from extsearch.domain.kernels import Kernel
from extsearch.jit import Pointer, i64, inline, offset, prefetch, scratch, u8, u32, view
from extsearch.puzzles.tiles import detours, kernels, table_cache
from extsearch.puzzles.tiles.detours import CELL_MASK, COUNT_MASK, COUNT_SHIFT, FIRST_SHIFT
from extsearch.puzzles.tiles.kernels import (
    AUTOMATON,
    blank_of,
    conflict_cost,
    cost_change,
    is_goal,
    slide,
    total_cost,
)
from extsearch.puzzles.tiles.pdb import entry_of, owner_of, pattern_count

_SUM, _CONFLICTS, _PATTERNS = range(3)
_DETOUR_EFFORT = 100_000  # four times more would save a tenth of the nodes


@cache
def _automaton(width: int, height: int) -> NDArray[np.uint8]:
    def build() -> NDArray[np.uint8]:
        return detours.automaton(width, height, _DETOUR_EFFORT).view(np.uint8)

    return table_cache.load(f"detours-{width}x{height}", build)


def descent(evaluate: Kernel, heuristic: str, width: int, height: int) -> Descent:
    automaton = _automaton(width, height)
    data = np.copy(evaluate.data)
    data[AUTOMATON] = automaton.ctypes.data
    functions = {
        "linear-conflict": (_conflicts_1, _conflicts_2),
        "pdb": (_patterns_1, _patterns_2),
    }.get(heuristic, (_sum_1, _sum_2))
    kernel = kernels.for_board(functions, DESCEND, data, (automaton, evaluate))
    return Descent(kernel, notes=3 if heuristic == "pdb" else 1)


@inline
def _note_root(data: Pointer, state: Pointer, notes: Pointer, words: int, kind: int) -> None:
    blank = blank_of(data, state, words)
    notes[0] = view(data[AUTOMATON], u32)[blank]
    if kind != _PATTERNS:
        notes[0] += total_cost(data, state, words) << 32
        return
    for half in range(2):
        for number in range(pattern_count(data)):
            distance = i64(view(entry_of(data, half, number, state, blank, words), u8)[0])
            notes[0] += distance << 32 + 16 * half
            notes[1 + half] += distance << 8 * number


@inline
def _descend(
    data: Pointer, node: Pointer, children: Pointer, tally: Pointer, words: int, kind: int
) -> int:
    state, notes = offset(node, STATE), view(offset(node, STATE + words), i64)
    if notes[0] == 0:
        _note_root(data, state, notes, words, kind)
    step, sums, g = notes[0] & 0xFFFFFFFF, notes[0] >> 32, depth_of(node) + 1
    blank, count = step & CELL_MASK, step >> COUNT_SHIFT & COUNT_MASK
    steps = offset(view(data[AUTOMATON], u32), step >> FIRST_SHIFT)
    size, kept = STATE + words + (3 if kind == _PATTERNS else 1), 0
    tally[GENERATED] += count
    entries = scratch(i64, 8)
    if kind == _PATTERNS:  # ask for every entry before waiting for one
        for at in range(count):
            cell, after = i64(steps[at]) & CELL_MASK, offset(children, STATE)
            tile = slide(data, state, cell, blank, after, words)
            for half in range(2):
                entry = entry_of(data, half, owner_of(data, half, tile), after, cell, words)
                entries[2 * at + half] = entry
                prefetch(view(entry, u8))
    for at in range(count - 1, -1, -1):  # search in the order that the automaton favours
        child, step = offset(children, kept * size), i64(steps[at])
        after, new_notes = offset(child, STATE), view(offset(child, STATE + words), i64)
        cell = step & CELL_MASK
        tile = slide(data, state, cell, blank, after, words)
        if kind == _PATTERNS:
            new_sums = sums
            for half in range(2):
                number = owner_of(data, half, tile)
                distance = i64(view(entries[2 * at + half], u8)[0])
                change = distance - (notes[1 + half] >> 8 * number & 255)
                new_notes[1 + half] = notes[1 + half] + (change << 8 * number)
                new_sums += change << 16 * half
            h = max(new_sums & 0xFFFF, new_sums >> 16)
        else:
            h = new_sums = sums + cost_change(data, tile, cell, blank)
            if kind == _CONFLICTS:
                h += conflict_cost(data, after, words)
        child[0], new_notes[0] = place(g, CELL_MASK - cell), new_sums << 32 | step
        within = admit(tally, g, h)
        kept += within
        if is_goal(data, after, words) and within:
            tally[FOUND] = 1
            break
    return kept


def _sum_1(data: Pointer, node: Pointer, children: Pointer, tally: Pointer) -> int:
    return _descend(data, node, children, tally, i64(1), i64(_SUM))


def _sum_2(data: Pointer, node: Pointer, children: Pointer, tally: Pointer) -> int:
    return _descend(data, node, children, tally, i64(2), i64(_SUM))


def _conflicts_1(data: Pointer, node: Pointer, children: Pointer, tally: Pointer) -> int:
    return _descend(data, node, children, tally, i64(1), i64(_CONFLICTS))


def _conflicts_2(data: Pointer, node: Pointer, children: Pointer, tally: Pointer) -> int:
    return _descend(data, node, children, tally, i64(2), i64(_CONFLICTS))


def _patterns_1(data: Pointer, node: Pointer, children: Pointer, tally: Pointer) -> int:
    return _descend(data, node, children, tally, i64(1), i64(_PATTERNS))


def _patterns_2(data: Pointer, node: Pointer, children: Pointer, tally: Pointer) -> int:
    return _descend(data, node, children, tally, i64(2), i64(_PATTERNS))
