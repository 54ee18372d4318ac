"""A puzzle whose kernels only call its plain rules, for `verify --plain`."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from extsearch.domain.kernels import Kernel
from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.domain.shape import Shape
from extsearch.errors import InputError
from extsearch.options import Method, Resources
from extsearch.puzzles.custom import callbacks
from extsearch.puzzles.custom.audit import Auditor


def plain_only(puzzle: Puzzle[Any], method: Method) -> Any:
    """Refuses a method that used something with no plain form, and says what to use instead."""
    if not method.count and not puzzle.plain_heuristic(method.heuristic):
        used = "its guide" if method.heuristic == "auto" else f"the heuristic '{method.heuristic}'"
        plain = [name for name in puzzle.heuristics if puzzle.plain_heuristic(name)]
        choices = " or ".join(f"--heuristic {name}" for name in reversed(plain))
        raise InputError(
            f"this search used {used}, which has no plain form: for a store that --plain can "
            f"check, search with --search astar and {choices}"
        )
    return PlainOnly(puzzle)


class PlainOnly:
    """Has the kernels, and leaves every other question to the puzzle."""

    twin = None
    reduction, follow = Puzzle.reduction, Puzzle.follow

    def __init__(self, puzzle: Puzzle[Any]) -> None:
        self._puzzle, self._auditor = puzzle, Auditor()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._puzzle, name)

    def with_shape(self, shape: Shape) -> "PlainOnly":
        return PlainOnly(self._puzzle.with_shape(shape))

    def audit(self, states: Any, heuristic: str | None) -> None:
        """No twin runs, but symmetry is still checked."""
        if self._puzzle.is_symmetric:
            self._auditor.show(self._puzzle, cast(Puzzle[Any], self), states, heuristic)

    def expander(self) -> Kernel:
        puzzle = self._puzzle

        def expand(packed: bytes) -> Sequence[Any]:
            each = [list(puzzle.successors(state)) for state in self._states(packed)]
            callbacks.require_branching(puzzle.shape, max(map(len, each)))
            steps = [(row, *step) for row, steps in enumerate(each) for step in steps]
            return (
                np.array([puzzle.pack(child) for _, _, child, _ in steps], np.uint64),
                np.array([row for row, *_ in steps], np.int64),
                np.array([min(cost, callbacks.HUGE) for *_, cost in steps], np.int64),
            )

        return callbacks.expander(expand, puzzle.shape.words)

    counter = expander

    def heuristic(self, name: str, resources: Resources) -> Heuristic:
        puzzle = self._puzzle
        estimate = puzzle.plain_heuristic(name)
        assert estimate

        def evaluate(packed: bytes) -> Any:
            states = self._states(packed)
            goals = [puzzle.is_goal(state) for state in states]
            pairs = zip(states, goals, strict=True)
            estimates = [0 if goal else estimate(state) for state, goal in pairs]
            return callbacks.checked_bounds(goals, estimates, len(states))

        is_users = name != "zero" and "own" in puzzle.heuristics
        kernel = callbacks.evaluator(evaluate, puzzle.shape.words)
        return Heuristic(kernel, (callbacks.INFINITE_H,) * is_users)

    def guide(self, resources: Resources) -> Heuristic:
        return self.heuristic("auto", resources)

    def _states(self, packed: bytes) -> list[Any]:
        rows = callbacks.as_states(packed, self._puzzle.shape.words).tolist()
        return [self._puzzle.unpack(words) for words in rows]
