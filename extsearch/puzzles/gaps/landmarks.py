"""Moves that every solution needs besides each misplaced card's first arrival.

Such a move is a *detour*, to a cell other than the card's target, or a *return* to the target. A
landmark is a set of them of which a solution makes at least one. Each landmark found adds 1 to the
bound, and its moves are *paid* from then on: no later landmark may hold them.
"""

from typing import NamedTuple

from extsearch.puzzles.gaps.lanes import Lanes, lanes, nonzero, spread, union
from extsearch.puzzles.gaps.reach import FIRST_COLUMN, MAX_RANKS, Position
from storage.jit import Pointer, Word, inline, scratch, u64

NEVER = 1000  # a bound that means: no solution


class Ledger(NamedTuple):
    """What has been paid for under one assignment of suits to rows."""

    starts: Lanes  # the first cell of each suit's row
    entries: Lanes  # the cells that each 2 may move to
    placed: Word  # the targets of the cards that are in place
    misplaced: Word  # and of the others
    paid: Pointer  # by rank, the cells that each card enters at no further cost
    owing: Pointer  # one word: the targets of the cards whose return is not paid


@inline
def pay_all_detours(position: Position, ledger: Ledger, cells: Word) -> None:
    """Begin with only the detours of the cards in `cells` paid."""
    for rank in range(position.ranks):
        ledger.paid[rank] = ledger.starts << rank | nonzero(position.origin[rank] & cells)


@inline
def _pay(ledger: Ledger, rank: int, detours: Lanes, owing: Word) -> Lanes:
    """Pay for detours, but for a placed card's return first. Gives the targets of their cards."""
    target = ledger.starts << rank
    ledger.paid[rank] |= detours & ~nonzero(target & (owing & ledger.placed))
    return target & nonzero(detours)


@inline
def count_opening(position: Position, ledger: Ledger, limit: int) -> int:
    """Play paid moves forwards. Whenever they run out, the other possible moves are a landmark."""
    gaps, count = position.gaps, 0
    unpaid = scratch(lanes, MAX_RANKS)
    while ledger.misplaced & ~gaps:
        vacated, behind = spread(0), ledger.entries
        for rank in range(position.ranks):
            origin, entered = position.origin[rank], behind & (ledger.paid[rank] & gaps)
            unpaid[rank] = behind
            vacated |= origin & nonzero(entered)
            behind = (origin | entered) << 1
        before, gaps = gaps, gaps | union(vacated)
        if gaps != before:
            continue
        count += 1
        if count >= limit:
            break
        movers, owing = spread(0), ledger.owing[0]
        for rank in range(position.ranks):
            movers |= _pay(ledger, rank, unpaid[rank] & gaps & ~ledger.paid[rank], owing)
        if not union(movers):
            return NEVER
        ledger.owing[0] = owing & ~(union(movers) & ledger.placed)
    return count


@inline
def count_ending(position: Position, ledger: Ledger, possible_gaps: Word, limit: int) -> int:
    """Take the cards' last moves back from the goal, each to a cell that is empty by then.

    Whenever paid moves bring no further card to such a cell, the unpaid ones are a landmark.
    """
    top = position.ranks - 1
    paid_reach, late_reach = scratch(lanes, MAX_RANKS), scratch(lanes, MAX_RANKS)
    behind = ledger.entries
    for rank in range(position.ranks):  # where a card can be after it has been at its target
        in_place = nonzero(position.origin[rank] & ledger.starts << rank)
        late_reach[rank] = behind & possible_gaps | position.reach[rank] & in_place
        behind = late_reach[rank] << 1

    empty, count = u64(FIRST_COLUMN << position.ranks), 0
    while True:
        behind, owing = ledger.entries, ledger.owing[0]
        for rank in range(position.ranks):
            paid_reach[rank] = position.origin[rank] | behind & ledger.paid[rank] & possible_gaps
            behind = paid_reach[rank] << 1

        before = u64(0)
        while empty != before:
            before, able, able_late = empty, spread(0), spread(0)
            for rank in range(position.ranks):
                sources, target = paid_reach[rank] & empty, ledger.starts << rank
                able |= target & nonzero(sources)
                able_late |= target & nonzero(sources & late_reach[rank])
            empty |= union(able_late) & ~owing
            empty = _take_back_in_order(empty, union(able) & ledger.misplaced, ledger.misplaced)
            if not ledger.misplaced & ~empty:
                return count
        count += 1
        if count >= limit:
            return count

        covered = (ledger.misplaced & ~empty) >> u64(1)  # their successors have yet to go back
        movers = returners = wanted = spread(0)
        for rank in range(top, -1, -1):
            target = ledger.starts << rank
            out_of_order = nonzero(target & covered)
            sources = position.reach[rank] & (late_reach[rank] | ~out_of_order) & empty
            sources &= nonzero(target & ~empty)
            must_return = nonzero(target & (owing & (covered | ledger.placed)))
            returners |= target & must_return & nonzero(sources)
            wanted |= sources & ~must_return
            paid = ledger.paid[rank]
            movers |= _pay(ledger, rank, wanted & ~paid, owing)
            wanted = (wanted & paid) >> 1  # then it is the predecessor that must get there
        if not union(movers | returners):
            return NEVER
        ledger.owing[0] = owing & ~union(returners | movers & ledger.placed)


@inline
def _take_back_in_order(empty: Word, able: Word, misplaced: Word) -> Word:
    """Add the `able` targets whose right neighbour is empty or in place, and so on leftwards."""
    taken = able & (empty | ~misplaced) >> u64(1)
    for step in (u64(1), u64(2), u64(4), u64(8)):
        taken |= able & taken >> step
        able &= able >> step
    return empty | taken
