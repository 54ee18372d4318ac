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
from extsearch.puzzles.gaps.enhancements import WAKING
from extsearch.puzzles.gaps.kernels import FIRST_COLUMN, FIXED, LOCKED, cards_marked, slot
from extsearch.puzzles.gaps.lanes import (
    Lanes,
    any_set,
    by_suit,
    gather,
    lane,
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
    wakers: Lanes  # the cells of its neighbours in its suit
    follower: Lanes  # and the gaps that its successor needs and leaves, to move behind it


@inline
def uses(data: Pointer, enhancement: int) -> bool:
    return i64(data[2]) & enhancement != 0


@inline
def targets(ranks: int) -> Word:
    """The cells that hold cards in a goal."""
    return u64(((1 << ranks) - 1) * FIRST_COLUMN)


@inline
def lay_out(data: Pointer, state: Pointer, space: Pointer) -> Position:
    width, rules = i64(data[0]), i64(data[1])
    origin, reach, card_in = space, offset(space, MAX_RANKS), view(offset(space, 2 * MAX_RANKS), u8)
    cells, origins = view(state, u8), view(origin, u64)
    occupied = u64(0)
    for half in range(2):  # so that a gap reads as a card that exists
        view(card_in, by_suit)[half] = spread(by_suit, 0)
    for rank in range(width - 1):
        for suit in range(4):
            cell = cells[slot(rank, suit, width)] & CELL
            card_in[cell] = 4 * rank + suit
            origins[4 * rank + suit] = u64(1) << u64(cell)
            occupied |= u64(1) << u64(cell)
    for rank in range(width - 1, MAX_RANKS):
        origin[rank] = spread(by_suit, 0)
    entries = spread(by_suit, FIRST_COLUMN)
    if rules == LOCKED:
        entries &= ~nonzero(origin[0] & FIRST_COLUMN)
    if rules == FIXED:
        entries = gather(1, 1 << 16, 1 << 32, 1 << 48)
    gaps = targets(width) & ~occupied
    twos = offset(cells, slot(0, 0, width))
    floating = nonzero(gather(twos[0], twos[1], twos[2], twos[3]) & FLOATING)
    origin[0] |= floating & union(origin[0] & floating)
    sleepers = _sleepers(cells, width, origins, uses(data, WAKING))
    return Position(width - 1, gaps, entries, origin, card_in, reach, *sleepers)


@inline
def _sleepers(
    cells: Pointer, width: int, origins: Pointer, waking: bool
) -> tuple[Lanes, Lanes, Lanes]:
    """The last three fields of a Position."""
    found, sleepers = scratch(by_suit, 3), cards_marked(cells, u8(ASLEEP))
    found[0] = found[1] = found[2] = spread(by_suit, 0)
    awaited, wakers, follower = (
        view(found, u64),
        view(offset(found, 1), u64),
        view(offset(found, 2), u64),
    )
    for number in range(popcount(sleepers)):
        place = trailing_zeros(sleepers) ^ 4  # in order of falling rank
        sleepers &= sleepers - u64(1)
        card, has_successor = 4 * (width - 2 - (place >> 2)) + (place & 3), place > 3
        below, above = origins[card - 4], origins[card + 4 if has_successor else card - 4]
        awaited[number], wakers[number] = below << u64(1), below | above
        behind = origins[card] << u64(1)
        if waking:
            follower[number] = behind | above if has_successor and behind != above else ~u64(0)
    return found[0], found[1], found[2]


@inline
def awake_gaps(position: Position) -> Word:
    return position.gaps & ~union(position.awaited)


@inline
def woken(position: Position, gaps: Lanes) -> Lanes:
    """The gaps that sleeping cards wait for, where a neighbour's cell is among `gaps`."""
    return position.awaited & nonzero(position.wakers & gaps)


@inline
def no_lead(position: Position, gaps: Lanes) -> Lanes:
    """The origins of the cards whose sleeping successor cannot follow them there, given `gaps`."""
    return merged(position.awaited >> 1 & nonzero(position.follower & ~gaps))


@inline
def explore(position: Position, first_gaps: Word) -> Word:
    """Fill in `reach`, and return the cells that could ever be gaps, given that some can."""
    gaps = spread(by_suit, first_gaps)
    while True:
        leading, left_of_gaps = ~no_lead(position, gaps), gaps >> 1
        twos, entered = position.origin[0], position.entries & gaps
        vacated = woken(position, gaps) | twos & nonzero(entered)
        position.reach[0], leads = twos | entered, twos & leading | entered
        for rank in range(1, MAX_RANKS):  # `leads` are the cells where a card can be followed
            origin = position.origin[rank]
            vacated |= origin & nonzero(leads & left_of_gaps)
            leads = origin & leading | leads << 1 & gaps
            position.reach[rank] = origin | leads
        if not any_set(vacated & ~gaps):
            return lane(gaps, 0)
        gaps |= merged(vacated)


@inline
def open_rows(position: Position) -> Lanes:
    """For each suit, the first cell of every row in which all its cards can reach their places."""
    rows = spread(by_suit, FIRST_COLUMN)
    for rank in range(position.ranks):
        rows &= position.reach[rank] >> rank
    return rows
