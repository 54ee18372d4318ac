"""Moves that every solution needs besides each misplaced card's first arrival.

Such a move is a *detour*, to a cell other than the card's target, or a *return* to the target. A
landmark is a set of them of which a solution makes at least one. Each landmark found adds 1 to the
bound, and its moves are *paid* from then on: no later landmark may hold them.
"""

from typing import NamedTuple

from extsearch.jit import Pointer, Word, inline, offset, scratch, u64, view
from extsearch.puzzles.gaps.assignments import NEVER, Assignment
from extsearch.puzzles.gaps.kernels import FIRST_COLUMN
from extsearch.puzzles.gaps.lanes import Lanes, any_set, lanes, merged, nonzero, spread, union
from extsearch.puzzles.gaps.reach import MAX_RANKS, Position, awake_gaps, woken

LEDGER_SIZE = 2 * MAX_RANKS + 1  # in lanes


class Ledger(NamedTuple):
    """What has been paid for under one assignment of suits to rows."""

    entries: Lanes  # the cells that each 2 may move to
    placed: Word  # the targets of the cards that are in place
    misplaced: Word  # and of the others
    target: Pointer  # by rank
    paid: Pointer  # by rank, the cells that each card enters at no further cost
    owing: Pointer  # one word: the targets of the cards whose return is not paid


@inline
def open_ledger(
    position: Position, assignment: Assignment, paid_cells: Word, owing: Word, space: Pointer
) -> Ledger:
    """Begin with every detour paid for the cards in `paid_cells`, and returns `owing`."""
    placed, misplaced = assignment.placed, assignment.misplaced
    target, paid, last = space, offset(space, MAX_RANKS), view(offset(space, 2 * MAX_RANKS), u64)
    for rank in range(MAX_RANKS):
        target[rank] = assignment.starts << rank & (placed | misplaced)
        paid[rank] = target[rank] | nonzero(position.origin[rank] & paid_cells)
    last[0] = owing & (placed | misplaced)
    return Ledger(assignment.entries, placed, misplaced, target, paid, last)


@inline
def _pay(ledger: Ledger, rank: int, detours: Lanes, owing: Word) -> Lanes:
    """Pay for detours, but for a placed card's return first. Gives the targets of their cards."""
    target = ledger.target[rank]
    ledger.paid[rank] |= detours & ~nonzero(target & (owing & ledger.placed))
    return target & nonzero(detours)


@inline
def count_opening(position: Position, ledger: Ledger, limit: int) -> int:
    """Play paid moves forwards. Whenever they run out, the other possible moves are a landmark."""
    gaps, count = spread(awake_gaps(position)), 0
    ready = scratch(lanes, MAX_RANKS)  # the cells that each card could move to, were they gaps
    while any_set(~gaps & ledger.misplaced):
        vacated, behind = woken(position, gaps), ledger.entries
        for rank in range(MAX_RANKS):
            origin, entered = position.origin[rank], behind & (ledger.paid[rank] & gaps)
            ready[rank] = behind
            vacated |= origin & nonzero(entered)
            behind = (origin | entered) << 1
        if not any_set(vacated & ~gaps):
            count += 1
            if count >= limit:
                break
            movers, owing = spread(0), ledger.owing[0]
            for rank in range(MAX_RANKS):
                movers |= _pay(ledger, rank, ready[rank] & gaps & ~ledger.paid[rank], owing)
                vacated |= position.origin[rank] & nonzero(ready[rank] & gaps & ledger.paid[rank])
            if not any_set(movers):
                return NEVER
            ledger.owing[0] = owing & ~(union(movers) & ledger.placed)
        gaps |= merged(vacated)
    return count


@inline
def count_ending(position: Position, ledger: Ledger, possible_gaps: Word, limit: int) -> int:
    """Take the cards' last moves back from the goal, each to a cell that is empty by then.

    Whenever paid moves bring no further card to such a cell, the unpaid ones are a landmark.
    """
    placed, misplaced = ledger.placed, ledger.misplaced
    paid_reach, late_reach = scratch(lanes, MAX_RANKS), scratch(lanes, MAX_RANKS)
    behind = ledger.entries
    for rank in range(MAX_RANKS):  # where a card can be after it has been at its target
        in_place = nonzero(position.origin[rank] & ledger.target[rank])
        late_reach[rank] = behind & possible_gaps | position.reach[rank] & in_place
        behind = late_reach[rank] << 1

    empty, count = u64(FIRST_COLUMN << position.ranks), 0
    any_time = placed & ~ledger.owing[0]  # the cards whose last move may be a return
    while misplaced & ~empty:
        behind, owing = ledger.entries, ledger.owing[0]
        for rank in range(MAX_RANKS):
            paid_reach[rank] = position.origin[rank] | behind & (ledger.paid[rank] & possible_gaps)
            behind = paid_reach[rank] << 1
        while True:
            able = _reaching(ledger, paid_reach, empty) & ~empty
            taken = able & (any_time | misplaced & _in_order(empty, misplaced))
            if not taken:
                break
            empty |= _spread_left(taken, able & misplaced)
            if not misplaced & ~empty:
                return count
        must_return = ~(empty | any_time) & (placed | misplaced & ~_in_order(empty, misplaced))
        returners = must_return & _reaching(ledger, late_reach, empty)
        if returners & ~owing:
            any_time |= returners & ~owing
            continue
        count += 1
        if count >= limit:
            return count

        chains = _spread_left(returners & misplaced, misplaced) & owing
        returns = returners & placed | chains & ~(chains << u64(1))  # the lowest of each chain
        movers = wanted = spread(0)
        for rank in range(MAX_RANKS - 1, -1, -1):
            may_go = nonzero(ledger.target[rank] & ~(empty | must_return))
            wanted |= position.reach[rank] & empty & may_go
            paid = ledger.paid[rank]
            movers |= _pay(ledger, rank, wanted & ~paid, owing)
            wanted = (wanted & paid) >> 1  # then it is the predecessor that must get there
        if not union(movers) | returns:
            return NEVER
        ledger.owing[0] = owing & ~(returns | union(movers) & placed)
        any_time |= (returners | placed) & ~ledger.owing[0]
    return count


@inline
def _reaching(ledger: Ledger, reach: Pointer, cells: Word) -> Word:
    """The targets of the cards that reach one of `cells`."""
    targets = spread(0)
    for rank in range(MAX_RANKS):
        targets |= ledger.target[rank] & nonzero(reach[rank] & cells)
    return union(targets)


@inline
def _in_order(empty: Word, misplaced: Word) -> Word:
    """The cells whose right neighbour is not the target of a card that has yet to go back."""
    return ~((misplaced & ~empty) >> u64(1))


@inline
def _spread_left(cells: Word, through: Word) -> Word:
    for step in (1, 2, 4, 8):
        cells |= through & cells >> u64(step)
        through &= through >> u64(step)
    return cells
