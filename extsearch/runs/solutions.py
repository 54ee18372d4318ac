"""From what a search found to a Result. Every path is replayed under the plain rules first."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from extsearch.domain.kernels import evaluate_all
from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.errors import InputError
from extsearch.events import Result
from extsearch.runs.layout import Checkpoint


def _overestimate(
    heuristic: Heuristic, path: Sequence[Sequence[int]], costs: list[int]
) -> str | None:
    estimates = evaluate_all(heuristic.evaluate, np.array(path, np.uint64)).tolist()
    remaining = list(accumulate(reversed(costs), initial=0))[::-1]
    for moves, (estimate, left) in enumerate(zip(estimates, remaining, strict=True)):
        if estimate > left:
            said = f"after {moves} moves it says {estimate}"
            return f"the heuristic overestimates: {said}, but {left} is enough"
    return None


def conclude(
    number: int, puzzle: Puzzle[Any], checkpoint: Checkpoint, heuristic: Heuristic | None
) -> Result:
    progress, method = checkpoint.progress, checkpoint.method
    verdict = progress.verdict or "aborted"
    bound = progress.lower_bound if heuristic and verdict != "unsolvable" else None
    moves = cost = note = None
    if progress.verdict == "aborted":
        note = f"there is no solution within the depth bound of {method.depth}"
    if heuristic and progress.path:
        if not puzzle.is_goal(puzzle.unpack(progress.path[-1])):
            raise InputError("the search ended in a state that the plain rules do not call a goal")
        steps = puzzle.follow(progress.path)
        moves, costs = [name for name, _, _ in steps], [cost for _, _, cost in steps]
        cost = sum(costs)
        if method.search != "any" and (note := _overestimate(heuristic, progress.path, costs)):
            bound = 0
    return Result(
        position=number,
        verdict=verdict,
        moves=moves,
        cost=cost,
        optimal=cost is not None and cost == bound,
        lower_bound=bound,
        expanded=progress.expanded,
        generated=progress.generated,
        evaluated=progress.evaluated,
        mean_h=progress.h_sum / max(progress.evaluated, 1),
        seconds=progress.seconds,
        iterations=progress.iterations,
        states=progress.states,
        by_depth=progress.by_depth if verdict == "counted" else None,
        note=note,
    )
