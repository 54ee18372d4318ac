"""From what a search found to a Result. Every path is replayed under the plain rules first."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.domain.replay import lines_of_play
from extsearch.errors import InputError
from extsearch.events import Result
from extsearch.runs.checkpoint import Checkpoint


def conclude(
    number: int, puzzle: Puzzle[Any], checkpoint: Checkpoint, heuristic: Heuristic | None
) -> Result:
    progress, method = checkpoint.progress, checkpoint.method
    is_bounded = heuristic and progress.verdict != "unsolvable"
    result = Result(
        position=number,
        verdict=progress.verdict or "aborted",
        lower_bound=progress.lower_bound if is_bounded else None,
        expanded=progress.expanded,
        generated=progress.generated,
        evaluated=progress.evaluated,
        mean_h=progress.h_sum / max(progress.evaluated, 1),
        seconds=progress.seconds,
        iterations=progress.iterations,
        states=progress.states,
        by_depth=progress.by_depth if method.by_depth else None,
    )
    if progress.verdict == "aborted" and method.count:
        return replace(result, note=f"the count stopped after depth {method.depth}")
    if progress.verdict == "aborted":
        return replace(
            result, note=f"there is no solution within the depth bound of {method.depth}"
        )
    if not (heuristic and progress.path):
        return result

    steps = puzzle.follow(progress.path)
    path, costs = [puzzle.start, *(state for _, state, _ in steps)], [cost for *_, cost in steps]
    if not puzzle.is_goal(path[-1]):
        raise InputError("the search ended in a state that the plain rules do not call a goal")
    rests_on_heuristic = progress.lower_bound and method.heuristic != "auto"  # not on a guide
    fault = _overestimate(heuristic, progress.path, costs) if rests_on_heuristic else None
    bound = 0 if fault else progress.lower_bound
    return replace(
        result,
        moves=[name for name, _, _ in steps],
        notation=puzzle.write_moves(path),
        cost=sum(costs),
        optimal=sum(costs) == bound,
        lower_bound=bound,
        note=fault,
        find_path=partial(list, path),
    )


def _overestimate(
    heuristic: Heuristic, path: Sequence[Sequence[int]], costs: list[int]
) -> str | None:
    import numpy as np

    from extsearch.domain.kernels import evaluate_all

    estimates = evaluate_all(heuristic.evaluate, np.array(path, np.uint64)).tolist()
    remaining = list(accumulate(reversed(costs), initial=0))[::-1]
    for moves, (estimate, left) in enumerate(zip(estimates, remaining, strict=True)):
        if estimate > left:
            said = f"after {moves} moves it says {estimate}"
            return f"the heuristic overestimates: {said}, but {left} is enough"
    return None


def with_replay(result: Result, make_puzzle: Callable[[], Puzzle[Any]]) -> Result:
    """A stored result has only its moves. They are replayed if its `path` is asked for."""
    return replace(result, find_path=partial(_replayed, make_puzzle, result.moves, result.cost))


def _replayed(make_puzzle: Callable[[], Puzzle[Any]], moves: Any, cost: Any) -> list[Any]:
    puzzle = make_puzzle()
    (lines,) = deque(lines_of_play(puzzle, moves), maxlen=1)
    for line in lines:
        if line.cost == cost and puzzle.is_goal(line.state):
            return line.path()
    raise InputError(f"the stored moves do not reach a goal at a cost of {cost}")
