"""The `landmarks` heuristic: the least, over the assignments of suits to rows, of a lower bound.

Cycles give every assignment a first bound, and a trial adds its landmarks. Each state's most
promising assignment is tried first, and any other only until it reaches the state's best bound.
The arguments are in docs/gaps-heuristics.md.
"""

from collections.abc import Collection
from typing import NamedTuple

from extsearch.domain.kernels import DEAD_END, EVALUATE, GOAL, Kernel, compiled
from extsearch.jit import Pointer, i64, inline, offset, scratch, u64, view
from extsearch.puzzles.gaps.assignments import (
    EMPTY_QUEUE,
    NEVER,
    bound_and_number,
    in_own_rows,
    kernel_data,
    paired_cells,
    pop_key,
    possible_gaps_and_rows,
    queue_of,
    rows_under,
    self_blocking_cells,
)
from extsearch.puzzles.gaps.cycles import find_chains
from extsearch.puzzles.gaps.enhancements import CEILING, ENDING, FORCED, OPENING, PAIRS, RETURNS
from extsearch.puzzles.gaps.kernels import FIRST_COLUMN, STANDARD
from extsearch.puzzles.gaps.landmarks import count_ending, count_opening, pay_for_cycles
from extsearch.puzzles.gaps.lanes import (
    TRIALS,
    Lanes,
    by_assignment,
    by_suit,
    by_trial,
    lane,
    load,
    popcounts,
    spread,
    union,
)
from extsearch.puzzles.gaps.packing import WORDS
from extsearch.puzzles.gaps.reach import MAX_RANKS, POSITION_SIZE, lay_out, targets, uses
from extsearch.puzzles.gaps.reduction import play_forced_moves
from extsearch.puzzles.gaps.trials import (
    BOUND,
    ON_CYCLES,
    OWN_ROW,
    PLACED,
    STATE,
    STATE_ROWS,
    TRIAL_ROWS,
    get,
    put,
    write_state_rows,
)

MOST_RISE = 4  # the `ceiling` is so far above the inherited bound
_GROUP = 128  # states whose trials are sorted together
_GROUP_WORDS = _GROUP * STATE_ROWS
_MOST_ROOM = 12  # trials with more are not sorted by it


def landmarks(width: int, rules: str, without: Collection[str]) -> Kernel:
    return compiled(_evaluate, EVALUATE, kernel_data(width, rules, without))


class _Group(NamedTuple):
    """What is known of each of `size` states."""

    size: int
    inherited: Pointer  # the bound that the search holds already
    best: Pointer  # the least bound of the assignments tried, or the ceiling
    next_key: Pointer  # the head of the queue of the others
    queue: Pointer  # the rest of it; this and the next two hold lanes by assignment
    placed: Pointer
    on_cycles: Pointer
    rows: Pointer  # its STATE_ROWS


def _evaluate(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    for first in range(0, count, _GROUP):
        group = _Group(
            min(count - first, _GROUP),
            offset(estimates, first),
            scratch(i64, _GROUP),
            scratch(i64, _GROUP),
            scratch(by_assignment, _GROUP),
            scratch(by_assignment, _GROUP),
            scratch(by_assignment, _GROUP),
            scratch(u64, _GROUP_WORDS),
        )
        for state in range(group.size):
            _fill_queue(data, offset(states, (first + state) * WORDS), group, state)
        for one_each in (True, False):
            _run_trials(data, group, one_each)
        for state in range(group.size):
            best = group.best[state]
            bound = DEAD_END if best == NEVER else max(best, group.inherited[state])
            estimates[first + state] = bound if best else GOAL
    return 0


@inline
def _fill_queue(data: Pointer, words: Pointer, group: _Group, state: int) -> None:
    """Bound each assignment by its misplaced cards and its cycles, or rule it out."""
    group.best[state], group.next_key[state] = NEVER, EMPTY_QUEUE
    later, played = scratch(u64, WORDS), 0
    if uses(data, FORCED):
        words, played = later, play_forced_moves(words, i64(data[0]), later)
    position = lay_out(data, words, scratch(by_suit, POSITION_SIZE))
    possible_gaps, rows = possible_gaps_and_rows(data, position)
    if union(rows) != u64(FIRST_COLUMN):  # the usual dead end, so worth a short cut
        return
    chains = find_chains(position, scratch(by_suit, MAX_RANKS))
    placed = in_own_rows(data, chains.placed)
    misplaced = ~placed & targets(position.ranks)
    on_cycles = in_own_rows(data, self_blocking_cells(data, chains))
    bounds = popcounts(misplaced) + popcounts(on_cycles) + played
    if uses(data, PAIRS):
        pairs = paired_cells(data, position, chains, misplaced & ~on_cycles & ~position.gaps)
        on_cycles, bounds = on_cycles | pairs, bounds + (popcounts(pairs) >> 1)
    group.queue[state] = queue_of(data, rows, bounds)
    group.next_key[state] = key = pop_key(offset(group.queue, state))
    group.placed[state], group.on_cycles[state] = placed, on_cycles
    write_state_rows(offset(group.rows, state * STATE_ROWS), position, possible_gaps)

    lowest, inherited = bound_and_number(key)[0], group.inherited[state]
    if lowest == 0:
        group.best[state] = 0
    elif lowest < NEVER and inherited and (uses(data, CEILING) or inherited >= NEVER):
        group.best[state] = min(inherited + MOST_RISE, NEVER - 1)


@inline
def _room(group: _Group, state: int, bound: int) -> int:
    """How many landmarks show that an assignment with this bound cannot change the estimate."""
    best = group.best[state]
    return max(best - bound, 0) if best > group.inherited[state] else 0


@inline
def _rooms(group: _Group, trials: Pointer, count: int) -> Lanes:
    rooms = scratch(i64, TRIALS)
    for trial in range(TRIALS):
        state, bound = i64(get(trials, STATE, trial)), i64(get(trials, BOUND, trial))
        rooms[trial] = _room(group, state, bound) if trial < count else 0
    return load(by_trial, rooms)


@inline
def _run_trials(data: Pointer, group: _Group, one_each: bool) -> None:
    """Trials with equal room share a table, so that they end together.

    Those with room left after the ending wait in a second table, until that is full too.
    """
    ending, opening = scratch(by_trial, TRIAL_ROWS), scratch(by_trial, TRIAL_ROWS)
    for row in range(TRIAL_ROWS):
        ending[row] = opening[row] = spread(by_trial, 0)
    least_room, state, waiting = 1 if one_each else _MOST_ROOM, 0, 0
    while least_room:
        begun = 0
        while begun < TRIALS and least_room:
            is_due = _room(group, state, bound_and_number(group.next_key[state])[0]) >= least_room
            if is_due:
                _begin_trial(data, group, state, ending, begun)
                begun += 1
            state += one_each or not is_due
            if state == group.size:
                state, least_room = 0, least_room - 1
        room = _add_ending(data, ending, _rooms(group, ending, begun))
        for trial in range(TRIALS):
            if lane(room, trial):
                for row in range(TRIAL_ROWS):
                    put(opening, row, waiting, get(ending, row, trial))
                waiting += 1
            if waiting == TRIALS or (waiting and trial == TRIALS - 1 and not least_room):
                _finish_trials(data, group, opening, _rooms(group, opening, waiting))
                waiting = 0


@inline
def _begin_trial(data: Pointer, group: _Group, state: int, trials: Pointer, trial: int) -> None:
    bound, number = bound_and_number(group.next_key[state])
    group.next_key[state] = pop_key(offset(group.queue, state))
    for row in range(STATE_ROWS):
        put(trials, row, trial, group.rows[state * STATE_ROWS + row])
    for suit in range(4):
        put(trials, OWN_ROW + suit, trial, lane(rows_under(data, number), suit))
    put(trials, PLACED, trial, view(offset(group.placed, state), u64)[number])
    put(trials, ON_CYCLES, trial, view(offset(group.on_cycles, state), u64)[number])
    put(trials, STATE, trial, state)
    put(trials, BOUND, trial, bound)


@inline
def _add_ending(data: Pointer, trials: Pointer, room: Lanes) -> Lanes:
    """Gives the room that is left."""
    ranks, twos_roam = i64(data[0]) - 1, i64(data[1]) == STANDARD
    pay_for_cycles(trials, ranks, uses(data, RETURNS))
    left = count_ending(trials, ranks, twos_roam, room) if uses(data, ENDING) else room
    trials[BOUND] += room - left
    return left


@inline
def _finish_trials(data: Pointer, group: _Group, trials: Pointer, room: Lanes) -> None:
    """A trial with room left after the opening may be its state's best."""
    ranks, twos_roam = i64(data[0]) - 1, i64(data[1]) == STANDARD
    left = count_opening(trials, ranks, twos_roam, room) if uses(data, OPENING) else room
    trials[BOUND] += room - left
    for trial in range(TRIALS):
        if lane(left, trial):
            state = get(trials, STATE, trial)
            group.best[state] = min(group.best[state], i64(get(trials, BOUND, trial)))
