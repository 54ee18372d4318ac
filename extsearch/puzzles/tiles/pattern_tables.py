"""The table of one pattern: how many moves of its own tiles bring them home.

Other tiles move for free, so all that matters of the blank is its region among the free cells. A
table has a block for each set of occupied cells and each such region, and in the block a byte for
each order of the tiles. A move takes a whole block to one other block and shuffles its orders in a
fixed way, so the breadth-first search that fills the table stays within the processor's caches.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import permutations, product
from math import comb, factorial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from extsearch.jit import (
    Pointer,
    differing_bytes,
    i64,
    inline,
    kernel,
    offset,
    pointer,
    popcount,
    scratch,
    trailing_zeros,
    u8,
    u32,
    u64,
    view,
)
from extsearch.options import Resources
from extsearch.puzzles.tiles import patterns
from extsearch.puzzles.tiles.patterns import Shape
from extsearch.puzzles.tiles.rules import neighbours

_UNSEEN = 255
_VECTOR = 64  # bytes compared at once; a table has that many spare
_CHUNKS = 32
_MOST_ORDERS = factorial(patterns.MOST_TILES)

# An index is of uint32s. Two lists rank a mask of occupied cells by its low and its high bits. For
# each rank, a row holds the first block's number, and then a byte for each cell: its region.
_LOW_BITS = 13
_HIGH_RANKS = 1 << _LOW_BITS
_ROWS = 2 * _HIGH_RANKS
_ROW = 8


class Index(NamedTuple):
    entries: NDArray[np.uint32]
    masks: NDArray[np.uint32]  # by rank
    blocks: int


@cache
def index_for(width: int, height: int, tiles: int) -> Index:
    masks = np.empty(comb(width * height, tiles), np.uint32)
    entries = np.zeros(_ROWS + _ROW * len(masks), np.uint32)
    edge = patterns.first_column(width, height)
    return Index(entries, masks, _fill_index(entries, masks, tiles, width * height, width, edge))


def index_of(shape: Shape) -> Index:
    return index_for(shape.width, shape.height, shape.homes.bit_count())


def size_of(shape: Shape) -> int:
    return index_of(shape).blocks * factorial(shape.homes.bit_count())


def build(shape: Shape, resources: Resources, task: str) -> NDArray[np.uint8]:
    index, size = index_of(shape), size_of(shape)
    shuffles = _shuffles(shape.homes.bit_count())
    orders = shuffles.shape[-1]
    table = np.full(size + _VECTOR, _UNSEEN, np.uint8)
    reached_at = np.full(index.blocks, _UNSEEN, np.uint8)
    goal = _block_at(index.entries, shape.homes, shape.blank_region.bit_length() - 1)
    table[goal * orders + orders - 1] = reached_at[goal] = 0
    around = neighbours(shape.width, shape.height)
    beside = np.array([sum(1 << cell for cell in cells) for cells in around], np.int64)
    board = shape.width, patterns.first_column(shape.width, shape.height)
    spread = partial(_spread, table, reached_at, index.entries, beside, shuffles, *board)
    chunks, done = np.array_split(index.masks, _CHUNKS), 0
    with ThreadPoolExecutor(resources.threads) as pool:
        for distance in range(_UNSEEN - 1):
            resources.report(task, done, size)
            found = sum(pool.map(partial(spread, distance), chunks))
            if not found:
                break
            done += found
    resources.report(task, size, size)
    return table


def _shuffles(tiles: int) -> NDArray[np.uint16]:
    """For a tile that goes from one place among the others to another: each order's new number."""

    def numbers(places: NDArray[np.int64]) -> NDArray[np.int64]:
        number = np.zeros(len(places), np.int64)
        for tile in range(tiles):
            number = number * (tile + 1) + (places[:, :tile] < places[:, [tile]]).sum(axis=1)
        return number

    orders = np.array(list(permutations(range(tiles))))
    shuffles = np.empty((tiles, tiles, len(orders)), np.uint16)
    before = numbers(orders)
    for source, target in product(range(tiles), repeat=2):
        others = orders - (orders > source)
        after = np.where(orders == source, target, others + (others >= target))
        shuffles[source, target, before] = numbers(after)
    return shuffles


_region_of = inline(patterns.region_of)


@inline
def count_below(mask: int, cell: int) -> int:
    return popcount(u64(mask & (1 << cell) - 1))


@inline
def _row_of(index: Pointer, mask: int) -> Pointer:
    rank = index[mask & _HIGH_RANKS - 1] + index[_HIGH_RANKS + (mask >> _LOW_BITS)]
    return offset(index, _ROWS + _ROW * i64(rank))


@inline
def block_of(index: Pointer, mask: int, blank: int) -> int:
    row = _row_of(index, mask)
    return i64(row[0]) + i64(view(row, u8)[4 + blank])


@kernel
def _block_at(index: Any, mask: int, blank: int) -> int:
    return block_of(pointer(index), mask, blank)


@kernel
def _fill_index(entries: Any, masks: Any, tiles: int, cells: int, width: int, edge: int) -> int:
    """Masks come in rising order, so those with the same high bits are consecutive."""
    index, mask, high, blocks = pointer(entries), (1 << tiles) - 1, 0, 0
    for rank in range(len(masks)):
        if mask >> _LOW_BITS != high:
            high = mask >> _LOW_BITS
            index[_HIGH_RANKS + high] = rank
        index[mask & _HIGH_RANKS - 1] = rank - i64(index[_HIGH_RANKS + high])
        masks[rank] = mask
        row, free = _row_of(index, mask), (1 << cells) - 1 - mask
        row[0] = blocks
        while free:
            region = _region_of(trailing_zeros(u64(free)), free, width, edge)
            free -= region
            while region:
                view(row, u8)[4 + trailing_zeros(u64(region))] = blocks - i64(row[0])
                region &= region - 1
            blocks += 1
        carried = mask + (mask & -mask)
        mask = carried | (mask ^ carried) >> 2 + trailing_zeros(u64(mask))
    return blocks


@inline
def _orders_at(block: Pointer, orders: int, wanted: Pointer, found: Pointer) -> int:
    count = 0
    for first in range(0, orders, _VECTOR):
        equal = ~differing_bytes(offset(block, first), wanted)
        equal &= ~u64(0) >> u64(max(first + _VECTOR - orders, 0))
        while equal:
            found[count] = first + trailing_zeros(equal)
            equal &= equal - u64(1)
            count += 1
    return count


@inline
def _lower(block: Pointer, shuffle: Pointer, orders: Pointer, count: int, distance: int) -> None:
    for at in range(count):
        order = shuffle[orders[at]]
        block[order] = min(i64(block[order]), distance)


@kernel
def _spread(
    distances: Any,
    reached_at: Any,
    entries: Any,
    beside: Any,
    shuffles: Any,
    width: int,
    edge: int,
    distance: int,
    masks: Any,
) -> int:
    """Make every move from the entries at `distance`, and count those entries.

    Threads need no lock: all that they write in one round is the same next distance.
    """
    table, index, total = pointer(distances), pointer(entries), 0
    tiles, _, orders = shuffles.shape
    wanted, frontier = scratch(u8, _VECTOR), scratch(u32, _MOST_ORDERS)
    for at in range(_VECTOR):
        wanted[at] = distance
    for rank in range(len(masks)):
        mask = i64(masks[rank])
        free = (1 << len(beside)) - 1 - mask
        while free:
            region = _region_of(trailing_zeros(u64(free)), free, width, edge)
            free -= region
            block = block_of(index, mask, trailing_zeros(u64(region)))
            if reached_at[block] != distance:
                continue
            count = _orders_at(offset(table, block * orders), orders, wanted, frontier)
            total += count
            movers = mask if count else 0
            while movers:
                source = trailing_zeros(u64(movers))
                movers &= movers - 1
                targets = beside[source] & region
                while targets:
                    target = trailing_zeros(u64(targets))
                    targets &= targets - 1
                    moved = mask ^ 1 << source ^ 1 << target
                    onward = block_of(index, moved, source)
                    reached_at[onward] = distance + 1
                    which = count_below(mask, source) * tiles + count_below(moved, target)
                    shuffle = offset(pointer(shuffles), which * orders)
                    _lower(offset(table, onward * orders), shuffle, frontier, count, distance + 1)
    return total
