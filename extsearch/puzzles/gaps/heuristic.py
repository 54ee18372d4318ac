"""The `landmarks` heuristic: the least, over the assignments of suits to rows, of a lower bound.

The bound for one assignment is built in stages of rising cost, and only the assignment with the
lowest bound so far is taken a stage further. The arguments are in docs/gaps-heuristics.md.
"""

from collections.abc import Collection

from extsearch.domain.kernels import DEAD_END, EVALUATE, GOAL, Kernel, compiled
from extsearch.jit import Pointer, i32, i64, inline, offset, popcount, scratch, u64
from extsearch.puzzles.gaps.assignments import (
    ASSIGNMENTS,
    ENDING,
    NEVER,
    OPENING,
    RETURNS,
    fill_queue,
    kernel_data,
    look_up,
    lowest,
    paired_cells,
    raise_bound,
)
from extsearch.puzzles.gaps.landmarks import LEDGER_SIZE, count_ending, count_opening, open_ledger
from extsearch.puzzles.gaps.lanes import lanes
from extsearch.puzzles.gaps.packing import WORDS
from extsearch.puzzles.gaps.reach import POSITION_SIZE, Position, lay_out


def landmarks(width: int, rules: str, without: Collection[str]) -> Kernel:
    return compiled(_evaluate, EVALUATE, kernel_data(width, rules, without))


def _evaluate(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    space = scratch(lanes, POSITION_SIZE)
    for row in range(count):
        position = lay_out(data, offset(states, row * WORDS), space)
        inherited = estimates[row]
        bound = _least_bound(data, position, inherited)
        estimates[row] = DEAD_END if bound >= NEVER else max(bound, inherited) if bound else GOAL
    return 0


@inline
def _least_bound(data: Pointer, position: Position, inherited: int) -> int:
    enabled = i64(data[2])
    queue = fill_queue(data, position, scratch(i32, ASSIGNMENTS))
    on_cycles, space = scratch(u64, ASSIGNMENTS), scratch(lanes, LEDGER_SIZE)
    best, paired = NEVER, 0  # `paired` has a bit for each assignment whose pairs are counted
    while True:
        bound, number = lowest(queue)
        if bound >= best:
            return best
        assignment = look_up(data, position, queue, number)
        if not paired >> number & 1:
            pairs = paired_cells(data, position, assignment)
            on_cycles[number] = pairs | assignment.self_blocking
            raise_bound(queue, number, bound + popcount(pairs) // 2)
            paired |= 1 << number
            continue
        owing = ~u64(0) if enabled & RETURNS else u64(0)
        ledger = open_ledger(position, assignment, on_cycles[number], owing, space)
        if enabled & ENDING:
            bound += count_ending(position, ledger, queue.possible_gaps, best - bound)
        if enabled & OPENING and bound < best:
            bound += count_opening(position, ledger, best - bound)
        if bound <= inherited:  # the search holds that bound already
            return bound
        best = min(best, bound)
        raise_bound(queue, number, NEVER)
