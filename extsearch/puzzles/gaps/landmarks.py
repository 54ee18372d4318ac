"""Moves that every solution needs besides each misplaced card's first arrival.

Such a move is a *detour*, to a cell other than the card's target, or a *return* to the target. A
landmark is a set of them of which a solution makes at least one. Each landmark found adds 1 to the
bound, and its moves are *paid* from then on: no later landmark may hold them.

Every value here has a lane for each trial. A mask such as `busy` is all ones or all zeros in a
lane, and takes the place of an `if`. A trial's `room` is the number of landmarks after which it is
of no interest. Each count gives back the room that it leaves: none after an empty landmark.
"""

from extsearch.jit import Pointer, i64, inline, scratch, u64
from extsearch.puzzles.gaps.kernels import FIRST_COLUMN
from extsearch.puzzles.gaps.lanes import Lanes, any_set, by_trial, nonzero, spread
from extsearch.puzzles.gaps.reach import targets
from extsearch.puzzles.gaps.trials import (
    AWAITED,
    AWAKE_GAPS,
    CARDS,
    ENTRIES,
    FOLLOWER,
    NO_LEAD,
    ON_CYCLES,
    ORIGIN,
    OWING,
    OWN_ROW,
    PAID,
    PLACED,
    POSSIBLE_GAPS,
    WAKERS,
)

_PASSES = 3  # after so many, the trials that are stuck no longer wait for the others


@inline
def _target(trials: Pointer, rank: int, suit: int) -> Lanes:
    return trials[OWN_ROW + suit] & FIRST_COLUMN << rank


@inline
def _list_entries(trials: Pointer, twos_roam: bool, cells: Pointer) -> None:
    """By suit, the cells that its 2 may move to without losing the game."""
    for suit in range(4):
        cells[suit] = trials[ENTRIES + suit] & (trials[OWN_ROW + suit] | -i64(twos_roam))


@inline
def pay_for_cycles(trials: Pointer, ranks: int, count_returns: bool) -> None:
    """Begin with every detour paid for the cards on cycles."""
    on_cycles, possible_gaps = trials[ON_CYCLES], trials[POSSIBLE_GAPS]
    for rank in range(ranks):
        for suit in range(4):
            card = 4 * rank + suit
            anywhere = nonzero(trials[ORIGIN + card] & on_cycles)
            trials[PAID + card] = (_target(trials, rank, suit) | anywhere) & possible_gaps
    trials[OWING] = spread(by_trial, targets(ranks) if count_returns else u64(0))


@inline
def count_opening(trials: Pointer, ranks: int, twos_roam: bool, room: Lanes) -> Lanes:
    """Play paid moves forwards. Whenever they run out, the other possible moves are a landmark."""
    gaps, owing, placed = trials[AWAKE_GAPS], trials[OWING], trials[PLACED]
    behind = scratch(by_trial, 4)  # by suit, the cells that its next card could move to
    while True:
        before, no_lead = gaps, spread(by_trial, 0)
        for sleeper in range(4):
            awaited = trials[AWAITED + sleeper]
            gaps |= awaited & nonzero(trials[WAKERS + sleeper] & before)
            no_lead |= awaited >> 1 & nonzero(trials[FOLLOWER + sleeper] & ~before)
        _list_entries(trials, twos_roam, behind)
        for rank in range(ranks):
            vacated = spread(by_trial, 0)
            for suit in range(4):
                card = 4 * rank + suit
                origin, entered = trials[ORIGIN + card], behind[suit] & trials[PAID + card] & before
                vacated |= origin & nonzero(entered)
                behind[suit] = (origin & ~no_lead | entered) << 1
            gaps |= vacated
        busy = nonzero(~(placed | gaps) & targets(ranks)) & nonzero(room)
        if any_set(busy & (gaps ^ before)):
            continue
        room -= busy & 1
        if not any_set(busy & room):
            return room

        open_gaps, returning, movers = gaps & busy, owing & placed, spread(by_trial, 0)
        _list_entries(trials, twos_roam, behind)
        for rank in range(ranks):
            for suit in range(4):
                card, target = 4 * rank + suit, _target(trials, rank, suit)
                origin, paid = trials[ORIGIN + card], trials[PAID + card]
                possible = behind[suit] & open_gaps
                paying = possible & ~nonzero(target & returning)  # a placed card's return is first
                trials[PAID + card] = paid | paying
                movers |= target & nonzero(possible & ~paid)
                gaps |= origin & nonzero(paying)
                behind[suit] = (origin & ~no_lead | possible & paid) << 1
        owing &= ~(movers & returning)
        room &= ~busy | nonzero(movers)


@inline
def count_ending(trials: Pointer, ranks: int, twos_roam: bool, room: Lanes) -> Lanes:
    """Take the cards' last moves back from the goal, each to a cell that is empty by then.

    Whenever paid moves bring no further card to such a cell, the unpaid ones are a landmark.
    """
    placed, owing = trials[PLACED], trials[OWING]
    misplaced = ~placed & targets(ranks)
    reach, late_reach = scratch(by_trial, CARDS), scratch(by_trial, CARDS)
    paid_reach = scratch(by_trial, CARDS)
    _find_reach(trials, ranks, twos_roam, reach, late_reach)
    empty = spread(by_trial, FIRST_COLUMN << ranks)
    any_time = placed & ~owing  # the cards whose last move may be a return
    while True:
        _find_paid_reach(trials, ranks, twos_roam, paid_reach)
        for _ in range(_PASSES):
            taken = take_back(
                _reaching(trials, ranks, paid_reach, empty), empty, misplaced, any_time
            )
            empty |= taken
        busy = nonzero(misplaced & ~empty) & nonzero(room)
        halted = busy & ~nonzero(taken)
        must_return = ~(empty | any_time) & (placed | misplaced & ~in_order(empty, misplaced))
        returners = must_return & halted & _reaching(trials, ranks, late_reach, empty)
        stuck = halted & ~nonzero(returners & ~owing)  # or else a paid return takes it further
        room -= stuck & 1
        if not any_set(busy & room):
            trials[OWING] = owing
            return room

        chains = _spread_left(returners & misplaced, misplaced) & owing
        returns = (returners & placed | chains & ~(chains << 1)) & stuck  # the lowest of each chain
        may_go = ~(empty | must_return) & stuck
        movers = _pay_for_detours(trials, ranks, reach, empty, may_go, owing & placed)
        owing &= ~(returns | movers & placed)
        any_time |= (returners | placed) & ~owing
        room &= ~stuck | nonzero(movers | returns)


@inline
def _find_reach(
    trials: Pointer, ranks: int, twos_roam: bool, reach: Pointer, late_reach: Pointer
) -> None:
    """By card, where it could ever stand, and where it could after it has been at its target."""
    possible_gaps, no_lead = trials[POSSIBLE_GAPS], trials[NO_LEAD]
    behind, behind_late = scratch(by_trial, 4), scratch(by_trial, 4)
    _list_entries(trials, True, behind)
    _list_entries(trials, twos_roam, behind_late)
    for rank in range(ranks):
        for suit in range(4):
            card = 4 * rank + suit
            origin, entered = trials[ORIGIN + card], behind[suit] & possible_gaps
            in_place = nonzero(origin & _target(trials, rank, suit))
            late = behind_late[suit] & possible_gaps | (origin | entered) & in_place
            reach[card], late_reach[card] = origin | entered, late
            behind[suit], behind_late[suit] = (origin & ~no_lead | entered) << 1, late << 1


@inline
def _find_paid_reach(trials: Pointer, ranks: int, twos_roam: bool, reach: Pointer) -> None:
    behind, no_lead = scratch(by_trial, 4), trials[NO_LEAD]
    _list_entries(trials, twos_roam, behind)
    for rank in range(ranks):
        for suit in range(4):
            card = 4 * rank + suit
            origin, entered = trials[ORIGIN + card], behind[suit] & trials[PAID + card]
            reach[card], behind[suit] = origin | entered, (origin & ~no_lead | entered) << 1


@inline
def _reaching(trials: Pointer, ranks: int, reach: Pointer, cells: Lanes) -> Lanes:
    """The targets of the cards that reach one of `cells`."""
    columns, found = scratch(by_trial, 4), spread(by_trial, 0)
    for suit in range(4):
        columns[suit] = found
    column = spread(by_trial, FIRST_COLUMN)
    for rank in range(ranks):
        for suit in range(4):
            columns[suit] |= column & nonzero(reach[4 * rank + suit] & cells)
        column <<= 1
    for suit in range(4):
        found |= columns[suit] & trials[OWN_ROW + suit]
    return found


@inline
def _pay_for_detours(
    trials: Pointer, ranks: int, reach: Pointer, empty: Lanes, may_go: Lanes, returning: Lanes
) -> Lanes:
    """Pay for the highest unpaid detour on each diagonal that brings a card to an empty cell.

    Cards go by their targets. Gives those with such a detour; the `returning` are not yet paid.
    """
    behind, movers = scratch(by_trial, 4), spread(by_trial, 0)
    for suit in range(4):
        behind[suit] = movers
    column = spread(by_trial, FIRST_COLUMN << ranks)
    for rank in range(ranks - 1, -1, -1):
        column >>= 1
        for suit in range(4):
            card, target = 4 * rank + suit, trials[OWN_ROW + suit] & column
            paid = trials[PAID + card]
            wanted = behind[suit] | reach[card] & empty & nonzero(target & may_go)
            trials[PAID + card] = paid | wanted & nonzero(target & ~returning)
            movers |= target & nonzero(wanted & ~paid)
            behind[suit] = (wanted & paid) >> 1  # then it is the predecessor that must get there
    return movers


@inline
def take_back(able: Lanes, empty: Lanes, misplaced: Lanes, any_time: Lanes) -> Lanes:
    """The targets that become empty, given those of the cards that are `able` to reach `empty`."""
    able &= ~empty
    return _spread_left(
        able & (any_time | misplaced & in_order(empty, misplaced)), able & misplaced
    )


@inline
def in_order(empty: Lanes, misplaced: Lanes) -> Lanes:
    """The cells whose right neighbour is not the target of a card that has yet to go back."""
    return ~((misplaced & ~empty) >> u64(1))


@inline
def _spread_left(cells: Lanes, through: Lanes) -> Lanes:
    for step in (1, 2, 4, 8):
        cells |= through & cells >> u64(step)
        through &= through >> u64(step)
    return cells
