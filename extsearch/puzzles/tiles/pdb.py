"""The `pdb` heuristic: additive pattern databases (Korf and Felner, 2002).

A move shifts a tile of one pattern only, so the patterns' distances add up to a lower bound. The
heuristic is the greater of the sums for two divisions of the tiles.
"""

from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from extsearch.domain.kernels import EVALUATE, GOAL, Kernel
from extsearch.jit import Pointer, i64, inline, offset, prefetch, scratch, u8, u32, view
from extsearch.options import Resources
from extsearch.puzzles.tiles import kernels, pattern_tables, patterns, table_cache
from extsearch.puzzles.tiles.kernels import END, ROOM, blank_of, cell_of, is_goal
from extsearch.puzzles.tiles.pattern_tables import block_of, count_below
from extsearch.puzzles.tiles.patterns import MOST_TILES, Shape, pattern_sizes
from extsearch.puzzles.tiles.rules import Board

_PROCESS_BYTES = 200_000_000  # Python and the compiler
_SHARE = 0.5  # of the rest, which a best-first search needs too

# After the board's data: the patterns in a division, a byte for each division and tile that numbers
# the tile's pattern, and the patterns.
_COUNT = END
_OWNERS = _COUNT + 1
_PATTERNS = _OWNERS + 2 * ROOM // 8
_MOST_PATTERNS = 8

# Places in a pattern, in words. The last two are lists of bytes.
_TABLE, _INDEX, _LENGTH, _TILES, _FRAME = range(5)
_PATTERN = _FRAME + ROOM // 8
_BATCH = 16
_BATCH_ENTRIES = _BATCH * 2 * _MOST_PATTERNS

_loaded: dict[Shape, NDArray[np.uint8]] = {}


def is_loaded(goal: Board, width: int) -> bool:
    choices = (patterns.shapes(goal, width, largest) for largest in pattern_sizes(len(goal)))
    return bool(_loaded) and sorted(_loaded) in choices


def is_cached(goal: Board, width: int) -> bool:
    shapes = patterns.shapes(goal, width, pattern_sizes(len(goal))[0])
    return all(table_cache.path_of(shape.name).exists() for shape in shapes)


@lru_cache(64)
def largest_pattern(goal: Board, width: int, memory: int) -> int:
    for largest in pattern_sizes(len(goal)):
        size = sum(map(pattern_tables.size_of, patterns.shapes(goal, width, largest)))
        if size <= (memory - _PROCESS_BYTES) * _SHARE:
            break
    return largest


def evaluator(goal: Board, width: int, resources: Resources) -> Kernel:
    largest = largest_pattern(goal, width, resources.memory)
    shapes = patterns.shapes(goal, width, largest)
    if _loaded.keys() != set(shapes):
        _kernel.cache_clear()
        for shape in _loaded.keys() - shapes:  # the memory allows for one board's tables
            del _loaded[shape]
    for number, shape in enumerate(shapes, 1):
        if shape not in _loaded:
            task = f"Building pattern database {number} of {len(shapes)}"
            build = partial(pattern_tables.build, shape, resources, task)
            _loaded[shape] = table_cache.load(shape.name, build)
    return _kernel(goal, width, largest)


@lru_cache(1)
def _kernel(goal: Board, width: int, largest: int) -> Kernel:
    data = np.zeros(_PATTERNS + 2 * _MOST_PATTERNS * _PATTERN, np.uint64)
    data[:END] = kernels.board_data(goal, width)
    owners = data[_OWNERS:_PATTERNS].view(np.uint8).reshape(2, ROOM)
    rows = data[_PATTERNS:].reshape(2, _MOST_PATTERNS, _PATTERN)
    for half, division in enumerate(patterns.divisions(goal, width, largest)):
        data[_COUNT] = len(division)
        for number, (shape, frame, tiles) in enumerate(division):
            owners[half, tiles] = number
            row, index = rows[half, number], pattern_tables.index_of(shape).entries
            row[:_TILES] = _loaded[shape].ctypes.data, index.ctypes.data, len(tiles)
            row[_TILES:].view(np.uint8)[: len(tiles)] = tiles
            row[_FRAME:].view(np.uint8)[: len(frame)] = frame
    return kernels.for_board((_evaluate_1, _evaluate_2), EVALUATE, data, list(_loaded.values()))


@inline
def pattern_count(data: Pointer) -> int:
    return i64(data[_COUNT])


@inline
def owner_of(data: Pointer, half: int, tile: int) -> int:
    return i64(view(offset(data, _OWNERS), u8)[half * ROOM + tile])


@inline
def entry_of(data: Pointer, half: int, number: int, state: Pointer, blank: int, words: int) -> int:
    """The address of the byte that holds one pattern's distance."""
    pattern = offset(data, _PATTERNS + (half * _MOST_PATTERNS + number) * _PATTERN)
    tiles, frame = view(offset(pattern, _TILES), u8), view(offset(pattern, _FRAME), u8)
    mask, order, orders = 0, 0, 1
    for at in range(MOST_TILES):  # a constant, so that the loop is unrolled
        if at == i64(pattern[_LENGTH]):
            break
        cell = i64(frame[cell_of(state, i64(tiles[at]), words)]) & ROOM - 1
        order = order * (at + 1) + count_below(mask, cell)
        orders *= at + 1
        mask |= 1 << cell
    block = block_of(view(pattern[_INDEX], u32), mask, i64(frame[blank]))
    return i64(pattern[_TABLE]) + block * orders + order


@inline
def _evaluate(data: Pointer, states: Pointer, count: int, estimates: Pointer, words: int) -> int:
    entries, length = scratch(i64, _BATCH_ENTRIES), pattern_count(data)
    for first in range(0, count, _BATCH):
        rows = range(first, min(first + _BATCH, count))
        at = 0
        for row in rows:
            state = offset(states, row * words)
            blank = blank_of(data, state, words)
            for half in range(2):
                for number in range(length):
                    entries[at] = entry_of(data, half, number, state, blank, words)
                    prefetch(view(entries[at], u8))
                    at += 1
        at = 0
        for row in rows:
            one = other = 0
            for number in range(at, at + length):
                one += i64(view(entries[number], u8)[0])
                other += i64(view(entries[number + length], u8)[0])
            at += 2 * length
            at_goal = is_goal(data, offset(states, row * words), words)
            estimates[row] = GOAL if at_goal else max(one, other)
    return 0


def _evaluate_1(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    return _evaluate(data, states, count, estimates, i64(1))


def _evaluate_2(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    return _evaluate(data, states, count, estimates, i64(2))
