"""What is known about winning from the states of one game. Each search settles all that it can."""

import math
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

from extsearch.domain.puzzle import Puzzle
from extsearch.events import Result

Verdict: TypeAlias = Literal["solved", "unsolvable", "aborted"]

_REUSE_STATES = 600  # plain rules are slow: past so many states, a search is the quicker way
_OVERHEAD_SECONDS = 0.02  # of a search; any more went on compiling or tables, which are not charged


class Step(NamedTuple):
    move: str
    state: Any  # after the move
    cost: int


# The steps that a move's name may stand for. It wins if any does. Mostly there is just one.
Choice: TypeAlias = Sequence[Step]


class Win(NamedTuple):
    """The size of a solution."""

    cost: int = 0
    length: int = 0

    def after(self, step: Step) -> "Win":
        return Win(self.cost + step.cost, self.length + 1)


class Outlook:
    def __init__(
        self, puzzle: Puzzle[Any], solve: Callable[..., Result], time_limit: float | None
    ) -> None:
        self._puzzle, self._solve = puzzle, solve
        self._seconds_left = math.inf if time_limit is None else time_limit
        self._wins: dict[Hashable, Win] = {}  # the best that is known from each state
        self._lower_bounds: dict[Hashable, float] = {}  # infinite for a state that is lost
        self._solutions: list[list[str]] = []  # the first that was found, and the latest
        self.notes: list[str] = []  # of the searches

    def verdict(self, choice: Choice) -> Verdict:
        if self.best_win(choice):
            return "solved"
        return "unsolvable" if self._lower_bound(choice) == math.inf else "aborted"

    def best_win(self, choice: Choice) -> Win | None:
        wins = ((self._wins.get(self._key(step.state)), step) for step in choice)
        return min((win.after(step) for win, step in wins if win), default=None)

    def is_settled(self, choice: Choice, shortest: bool) -> bool:
        win, bound = self.best_win(choice), self._lower_bound(choice)
        if not win:
            return bound == math.inf
        return not shortest or win.cost <= bound

    def settle(self, choices: Sequence[Choice], shortest: bool = False) -> None:
        """Find which choices win, and with `shortest` how soon, as far as the time allows."""

        def is_open(choice: Choice, step: Step) -> bool:
            return not self.is_settled(choice, shortest) and not self.is_settled([step], shortest)

        def stays_open(choice: Choice, step: Step) -> bool:
            if is_open(choice, step):
                self._reuse_solutions(step, shortest)
            return is_open(choice, step)

        waiting = [(choice, step) for choice in choices for step in choice]
        for _ in range(2):  # each gets an equal share of the time, and then what others have left
            waiting = [each for each in waiting if stays_open(*each)]
            for done, (choice, step) in enumerate(waiting):
                if self._seconds_left >= 0 and stays_open(choice, step):
                    self._search(step, shortest, self._seconds_left / (len(waiting) - done))

    def _key(self, state: Any) -> Hashable:
        return self._puzzle.hashable(self._puzzle.canonical(state))

    def _lower_bound(self, choice: Choice) -> float:
        return min(step.cost + self._lower_bounds.get(self._key(step.state), 0) for step in choice)

    def _steps(self, state: Any) -> list[Step]:
        return [Step(*step) for step in self._puzzle.successors(state)]

    def _search(self, step: Step, shortest: bool, seconds: float) -> None:
        began = time.monotonic()
        result = self._solve(
            self._puzzle.with_start(step.state),
            search="auto" if shortest else "any",
            time_limit=None if seconds == math.inf else seconds,
        )
        self._seconds_left -= min(time.monotonic() - began, result.seconds + _OVERHEAD_SECONDS)
        if result.note and result.note not in self.notes:
            self.notes.append(result.note)
        with self._charged():
            bound = math.inf if result.verdict == "unsolvable" else result.lower_bound or 0
            self._note_lower_bound(step.state, bound)
            if result.moves is not None and result.path:
                self._note_win(step.state, list(self._along(result.moves, result.path)), Win())
                self._solutions[1:] = [[step.move, *result.moves]]

    def _along(self, moves: Iterable[str], path: Iterable[Any]) -> Iterator[Step]:
        for move, (state, after) in zip(moves, pairwise(path), strict=True):
            costs = (cost for child, cost in self._puzzle.play_all(state, move) if child == after)
            yield Step(move, after, min(costs))

    def _note_lower_bound(self, state: Any, bound: float) -> None:
        """No move brings the goal nearer than by its cost, and none leads out of a lost game."""
        for step in [Step("", state, 0), *self._steps(state)]:
            key = self._key(step.state)
            self._lower_bounds[key] = max(self._lower_bounds.get(key, 0), bound - step.cost)

    def _note_win(self, start: Any, steps: Sequence[Step], win: Win) -> None:
        """The steps lead from `start` to a state that has this win."""

        def note(state: Any) -> None:
            key = self._key(state)
            self._wins[key] = min(self._wins.get(key, win), win)

        for step in reversed(steps):
            note(step.state)
            win = win.after(step)
        note(start)

    def _reuse_solutions(self, step: Step, shortest: bool) -> None:
        if self._puzzle.is_goal(step.state):
            self._note_win(step.state, [], Win())
        for solution in self._solutions:
            if self._seconds_left > 0 and not self.is_settled([step], shortest):
                with self._charged():
                    self._imitate(solution, step, shortest)

    def _imitate(self, solution: list[str], first: Step, shortest: bool) -> None:
        """Play on with the earliest legal move of another state's solution, to meet a known win.

        That succeeds if the first step can be undone, or just changes the order of the moves.
        """
        unplayed, played = solution[:_REUSE_STATES], list[Step]()
        state, generated = first.state, 0
        while generated < _REUSE_STATES:
            steps = self._steps(state)
            generated += len(steps)
            for step in steps:
                if win := self._wins.get(self._key(step.state)):
                    self._note_win(first.state, [*played, step], win)
            legal = {step.move: step for step in steps}
            move = next((move for move in unplayed if move in legal), None)
            if move is None or self.is_settled([first], shortest):
                return
            unplayed.remove(move)
            played.append(legal[move])
            state = legal[move].state

    @contextmanager
    def _charged(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        self._seconds_left -= time.monotonic() - began
