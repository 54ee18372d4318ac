"""Cards that wait for each other, so that one of them must step aside.

A misplaced card first arrives only after every cell of its *chain* was vacated: its own target,
and those of the misplaced cards just below it in its suit.
"""

from typing import NamedTuple

from extsearch.jit import Pointer, inline, scratch, u64, view
from extsearch.puzzles.gaps.kernels import FIRST_COLUMN
from extsearch.puzzles.gaps.lanes import Lanes, by_suit, lowest_bit, nonzero, spread, union
from extsearch.puzzles.gaps.reach import MAX_RANKS, Position

_CANDIDATE_WORDS = 2 * 64  # for each cell, itself and its possible partners


class Chains(NamedTuple):
    """Each card's chains in all four rows at once, as if its suit could end in any."""

    of_card: Pointer  # by rank; like the rest, it has a lane for each suit
    placed: Lanes  # the cells of the cards that stand in their own column
    self_blocking: Lanes  # and of those that stand in their own chain
    cells: Lanes  # and of them all


@inline
def find_chains(position: Position, of_card: Pointer) -> Chains:
    placed = blocking = chains = cells = spread(by_suit, 0)
    for rank in range(MAX_RANKS):
        origin, column = position.origin[rank], u64(FIRST_COLUMN << rank)
        in_place = origin & column
        of_card[rank] = chains = (chains | column) & ~((in_place << 1) - (in_place >> rank))
        placed |= in_place
        blocking |= origin & chains
        cells |= origin
    return Chains(of_card, placed, blocking, cells)


@inline
def blocking_pairs(
    position: Position, chains: Chains, row_of: Pointer, suit_in: Pointer, cells: Lanes
) -> Lanes:
    """The cells of disjoint pairs of cards, among `cells`, that stand in each other's chains.

    `row_of` has the cells of each suit's row, and `suit_in` those of the cards of each row's suit.
    Like `cells`, these are words for one assignment, or lanes for all.
    """
    candidates, single = scratch(u64, _CANDIDATE_WORDS), cells
    for number in range(_list_candidates(position, chains, candidates)):
        cell = candidates[2 * number]
        this = u64(1) << cell
        partners = row_of[position.card_in[cell] & 3] & suit_in[cell >> u64(4)]
        partners &= single & candidates[2 * number + 1]
        single ^= (lowest_bit(partners) | this) & (nonzero(partners) & nonzero(single & this))
    return cells ^ single


@inline
def _list_candidates(position: Position, chains: Chains, candidates: Pointer) -> int:
    """From the last cell back, list each with the earlier cells that it could ever pair with."""
    of_rank, of_suit, count = scratch(u64, MAX_RANKS), scratch(by_suit, 1), 0
    for rank in range(MAX_RANKS):
        of_rank[rank] = union(position.origin[rank])
    of_suit[0] = chains.cells
    placed = union(chains.placed)
    for row in range(3, -1, -1):
        waiting = u64(0)  # the cards whose chains hold the cell
        for column in range(position.ranks - 1, -1, -1):
            cell = 16 * row + column
            this, card = u64(1) << u64(cell), position.card_in[cell]
            waiting |= of_rank[column]
            waiting &= ~(view(of_suit, u64)[card & 3] & nonzero(placed & this))
            partners = view(chains.of_card, u64)[card] & waiting
            partners &= this - u64(1) | u64(FIRST_COLUMN)  # a floating 2 pairs one way only
            candidates[2 * count], candidates[2 * count + 1] = cell, partners
            count += (partners != u64(0)) & (position.gaps & this == u64(0))
    return count
