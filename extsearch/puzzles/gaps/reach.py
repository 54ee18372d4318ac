"""Where each card could ever stand, if no move used up a gap or took a card from a cell.

A set of cells is a bitboard with bit `16 * row + column`. A card's rank here is the column that it
belongs in, so a 2 has rank 0. The arguments are in docs/gaps-heuristics.md.
"""

from typing import NamedTuple

from extsearch.jit import (
    Pointer,
    Word,
    i64,
    inline,
    offset,
    popcount,
    scratch,
    trailing_zeros,
    u8,
    u64,
    view,
)
from extsearch.puzzles.gaps.kernels import FIRST_COLUMN, FIXED, LOCKED, cards_marked, slot
from extsearch.puzzles.gaps.lanes import (
    Lanes,
    any_set,
    gather,
    lane,
    lanes,
    merged,
    nonzero,
    spread,
    union,
)
from extsearch.puzzles.gaps.packing import ASLEEP, CELL, FLOATING

MAX_RANKS = 12  # loops run this far on every board, so that they unroll
POSITION_SIZE = 2 * MAX_RANKS + 2  # in lanes


class Position(NamedTuple):
    """A state laid out for analysis. Its tables hold lanes by rank, so `4 * rank + suit` words."""

    ranks: int
    gaps: Word
    entries: Lanes  # the cells of the first column that each 2 may move to
    origin: Pointer  # each card's cell now; for a floating 2, every cell of its pool
    card_in: Pointer  # for each occupied cell, a byte: 4 * rank + suit
    reach: Pointer  # the cells where each card could ever stand, once `explore` has run
    awaited: Lanes  # a lane for each sleeping card: the gap that it would move to
    wakers: Lanes  # and the cells of its neighbours in its suit


@inline
def lay_out(data: Pointer, state: Pointer, space: Pointer) -> Position:
    width, rules = i64(data[0]), i64(data[1])
    origin, reach, card_in = space, offset(space, MAX_RANKS), view(offset(space, 2 * MAX_RANKS), u8)
    cells, origins = view(state, u8), view(origin, u64)
    occupied = u64(0)
    for rank in range(width - 1):
        for suit in range(4):
            cell = cells[slot(rank, suit, width)] & CELL
            card_in[cell] = 4 * rank + suit
            origins[4 * rank + suit] = u64(1) << u64(cell)
            occupied |= u64(1) << u64(cell)
    for rank in range(width - 1, MAX_RANKS):
        origin[rank] = spread(0)
    entries = spread(FIRST_COLUMN)
    if rules == LOCKED:
        entries &= ~nonzero(origin[0] & FIRST_COLUMN)
    if rules == FIXED:
        entries = gather(1, 1 << 16, 1 << 32, 1 << 48)
    gaps = u64(((1 << width) - 1) * FIRST_COLUMN) & ~occupied
    twos = offset(cells, slot(0, 0, width))
    floating = nonzero(gather(twos[0], twos[1], twos[2], twos[3]) & FLOATING)
    origin[0] |= floating & union(origin[0] & floating)
    return Position(
        width - 1, gaps, entries, origin, card_in, reach, *_sleepers(cells, width, origins)
    )


@inline
def _sleepers(cells: Pointer, width: int, origins: Pointer) -> tuple[Lanes, Lanes]:
    found, sleepers = scratch(lanes, 2), cards_marked(cells, u8(ASLEEP))
    found[0] = found[1] = spread(0)
    for number in range(popcount(sleepers)):
        place = trailing_zeros(sleepers) ^ 4  # in order of falling rank
        sleepers &= sleepers - u64(1)
        card = 4 * (width - 2 - (place >> 2)) + (place & 3)
        below, above = origins[card - 4], origins[card + 4 if place > 3 else card - 4]
        view(found, u64)[number], view(found, u64)[4 + number] = below << u64(1), below | above
    return found[0], found[1]


@inline
def awake_gaps(position: Position) -> Word:
    return position.gaps & ~union(position.awaited)


@inline
def woken(position: Position, gaps: Lanes) -> Lanes:
    """The gaps that sleeping cards wait for, where a neighbour's cell is among `gaps`."""
    return position.awaited & nonzero(position.wakers & gaps)


@inline
def explore(position: Position, first_gaps: Word) -> Word:
    """Fill in `reach`, and return the cells that could ever be gaps, given that some can."""
    gaps = spread(first_gaps)
    while True:
        vacated, behind = woken(position, gaps), position.entries
        for rank in range(MAX_RANKS):
            origin, entered = position.origin[rank], behind & gaps
            vacated |= origin & nonzero(entered)
            position.reach[rank] = origin | entered
            behind = (origin | entered) << 1
        if not any_set(vacated & ~gaps):
            return lane(gaps, 0)
        gaps |= merged(vacated)


@inline
def open_rows(position: Position) -> Lanes:
    """For each suit, the first cell of every row in which all its cards can reach their places."""
    rows = spread(FIRST_COLUMN)
    for rank in range(position.ranks):
        rows &= position.reach[rank] >> rank
    return rows
