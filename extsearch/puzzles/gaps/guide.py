"""What steers `--search any`: a cheap score that may overestimate, with sound dead ends.

It scores one assignment of suits to rows: the most promising that is not a dead end.
"""

from collections.abc import Collection

from extsearch.domain.kernels import DEAD_END, EVALUATE, GOAL, Kernel, compiled
from extsearch.jit import Pointer, i32, i64, inline, offset, popcount, scratch, u64
from extsearch.puzzles.gaps.assignments import (
    ASSIGNMENTS,
    ENDING,
    NEVER,
    Assignment,
    fill_queue,
    kernel_data,
    look_up,
    lowest,
    paired_cells,
    raise_bound,
)
from extsearch.puzzles.gaps.kernels import FIRST_COLUMN
from extsearch.puzzles.gaps.landmarks import LEDGER_SIZE, count_ending, open_ledger
from extsearch.puzzles.gaps.lanes import lanes
from extsearch.puzzles.gaps.packing import WORDS
from extsearch.puzzles.gaps.reach import POSITION_SIZE, Position, lay_out

# The eighths of a move that each of these counts, tuned on numbered deals.
_MISPLACED, _OUTSIDE_RUN, _SELF_BLOCK, _PAIR = 4, 4, 8, 6


def guide(width: int, rules: str, without: Collection[str]) -> Kernel:
    return compiled(_evaluate, EVALUATE, kernel_data(width, rules, without))


def _evaluate(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    space = scratch(lanes, POSITION_SIZE)
    for row in range(count):
        estimates[row] = _estimate(data, lay_out(data, offset(states, row * WORDS), space))
    return 0


@inline
def _estimate(data: Pointer, position: Position) -> int:
    queue = fill_queue(data, position, scratch(i32, ASSIGNMENTS))
    space = scratch(lanes, LEDGER_SIZE)
    while True:
        bound, number = lowest(queue)
        if bound >= NEVER or not bound:
            return DEAD_END if bound else GOAL
        assignment = look_up(data, position, queue, number)
        # With every move paid, the only landmark left to find is the empty one of a dead end.
        ledger = open_ledger(position, assignment, ~u64(0), u64(0), space)
        if not i64(data[2]) & ENDING or not count_ending(position, ledger, queue.possible_gaps, 1):
            return _score(data, position, assignment)
        raise_bound(queue, number, NEVER)


@inline
def _score(data: Pointer, position: Position, assignment: Assignment) -> int:
    placed = assignment.placed
    in_runs = placed & ~(placed + u64(FIRST_COLUMN))  # placed, like every card to their left
    total = (
        _MISPLACED * popcount(assignment.misplaced)
        + _OUTSIDE_RUN * (4 * position.ranks - popcount(in_runs))
        + _SELF_BLOCK * popcount(assignment.self_blocking)
        + _PAIR * (popcount(paired_cells(data, position, assignment)) // 2)
    )
    return (total + 7) // 8
