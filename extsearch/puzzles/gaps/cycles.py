"""Cards that wait for each other, so that one of them must step aside.

A misplaced card first arrives only after every cell of its *chain* was vacated: its own target,
and those of the misplaced cards just below it in its suit.
"""

from extsearch.jit import Pointer, Word, inline, leading_zeros, scratch, u64, view
from extsearch.puzzles.gaps.kernels import FIRST_COLUMN
from extsearch.puzzles.gaps.lanes import Lanes, lanes, nonzero, spread
from extsearch.puzzles.gaps.reach import MAX_RANKS, Position


@inline
def placed_and_self_blocking(position: Position) -> tuple[Lanes, Lanes]:
    """The cells of the cards that are in place, and of those that stand in their own chain.

    Each card is judged as if its suit were to end in the row where the card is now.
    """
    placed = blocking = chains = spread(0)
    for rank in range(MAX_RANKS):
        origin, column = position.origin[rank], u64(FIRST_COLUMN << rank)
        in_place = origin & column
        chains = (chains | column) & ~((in_place << 1) - (in_place >> rank))
        placed |= in_place
        blocking |= origin & chains
    return placed, blocking


@inline
def blocking_pairs(position: Position, starts: Lanes, suit_in: Pointer, cells: Word) -> Word:
    """The cells of disjoint pairs of cards, among `cells`, that stand in each other's chains."""
    chains, waiters = scratch(lanes, MAX_RANKS), scratch(lanes, MAX_RANKS)
    chain = waiting = spread(0)
    for rank in range(MAX_RANKS):
        target = starts << rank
        chain = (chain | target) & nonzero(target & ~position.origin[rank])
        chains[rank] = chain
    for rank in range(MAX_RANKS - 1, -1, -1):
        waiting = (waiting | position.origin[rank]) & nonzero(chains[rank])
        waiters[rank] = waiting  # the cards whose chains hold this rank's target

    single = untried = cells
    while untried:
        cell = 63 - leading_zeros(untried)
        this = u64(1) << u64(cell)
        untried ^= this
        partners = view(chains, u64)[position.card_in[cell]] & single
        partners &= view(waiters, u64)[4 * (cell & 15) + suit_in[cell >> 4]]
        # Written to compile without a branch, which would be unpredictable.
        found = (partners != u64(0)) & (single & this != u64(0))
        single ^= (this | partners & -partners) & -u64(found)
    return cells ^ single
