"""A puzzle searched with the user's own heuristic function."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from extsearch.domain.kernels import GOAL, evaluate_all
from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.domain.shape import Shape
from extsearch.errors import InputError
from extsearch.options import Resources
from extsearch.puzzles.custom import callbacks
from extsearch.puzzles.custom.fingerprint import fingerprint


class WithHeuristic:
    """Has the heuristic, and leaves every other question to the puzzle."""

    kind = "own heuristic"
    heuristics = ("own",)
    guide, plan, reduction = Puzzle.guide, Puzzle.plan, Puzzle.reduction

    def __init__(self, puzzle: Puzzle[Any], estimate: Callable[[Any], int], digest: str) -> None:
        vars(self).update(_puzzle=puzzle, _estimate=estimate, _digest=digest)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._puzzle, name)

    def with_shape(self, shape: Shape) -> "WithHeuristic":
        return WithHeuristic(self._puzzle.with_shape(shape), self._estimate, self._digest)

    def spec(self) -> dict[str, Any]:
        described = {"kind": self._puzzle.kind, "spec": self._puzzle.spec()}
        return {"puzzle": described, "heuristic": self._digest}

    def heuristic(self, name: str, resources: Resources) -> Heuristic:
        puzzle = self._puzzle
        goal_test = puzzle.heuristic("zero", resources).evaluate

        def evaluate(packed: bytes) -> Any:
            states = callbacks.as_states(packed, puzzle.shape.words)
            estimates = [self._estimate(puzzle.unpack(words)) for words in states.tolist()]
            goals = evaluate_all(goal_test, states) == GOAL
            return callbacks.checked_bounds(goals, estimates, len(states))

        return Heuristic(callbacks.evaluator(evaluate, puzzle.shape.words), (callbacks.INFINITE_H,))


def with_heuristic(
    positions: Iterable[Puzzle[Any] | InputError], estimate: Callable[[Any], int]
) -> Iterator[Any]:
    digest = fingerprint(estimate)
    for position in positions:
        is_error = isinstance(position, InputError)
        yield position if is_error else WithHeuristic(position, estimate, digest)  # type: ignore[arg-type]
