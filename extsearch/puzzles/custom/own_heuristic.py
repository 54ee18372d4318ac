"""A puzzle searched with the user's own heuristic function."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

from extsearch.domain.kernels import GOAL, Integers, Kernel, States, evaluate_all
from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.domain.shape import Shape
from extsearch.errors import InputError
from extsearch.options import Resources
from extsearch.puzzles.custom import callbacks
from extsearch.puzzles.custom.fingerprint import Fingerprint, why_changed
from extsearch.puzzles.custom.legacy import digest as legacy
from extsearch.puzzles.custom.users_code import users_code


class OwnHeuristic:
    """The user's function, which all positions of a batch share, and what a store knows it by."""

    def __init__(self, estimate: Callable[[Any], float]) -> None:
        self.estimate = estimate
        self.fingerprint = Fingerprint(SimpleNamespace(heuristic=estimate))
        self.spec = {"digest": self.fingerprint.digest}

    def __reduce__(self) -> Any:
        return OwnHeuristic, (self.estimate,), {"spec": self.spec}


class WithHeuristic(Puzzle[Any]):
    """Has another puzzle's rules and notation.

    It takes none of that puzzle's plans, guide or reductions, which go with its own heuristics.
    """

    kind = "own heuristic"
    heuristics = ("own",)

    def __init__(self, puzzle: Puzzle[Any], own: OwnHeuristic) -> None:
        self.puzzle, self._own = puzzle, own
        self.start, self.shape, self.key_bits = puzzle.start, puzzle.shape, puzzle.key_bits
        self.may_have_misread = puzzle.may_have_misread

    def with_shape(self, shape: Shape) -> Any:
        return WithHeuristic(self.puzzle.with_shape(shape), self._own)

    def with_start(self, state: Any) -> Any:
        return WithHeuristic(self.puzzle.with_start(state), self._own)

    def spec(self) -> dict[str, Any]:
        return {"puzzle": {"kind": self.puzzle.kind, "spec": self.puzzle.spec()}, **self._own.spec}

    def heuristic(self, name: str, resources: Resources) -> Heuristic:
        puzzle, estimate, words = self.puzzle, self._own.estimate, self.shape.words
        goal_test = puzzle.heuristic("zero", resources).evaluate

        def evaluate(packed: bytes) -> Integers:
            states = callbacks.as_states(packed, words)
            estimates = [estimate(state) for state in puzzle.unpack_all(states)]
            goals = evaluate_all(goal_test, states) == GOAL
            return callbacks.checked_bounds(goals, estimates, len(states))

        return Heuristic(callbacks.evaluator(evaluate, words), (callbacks.INFINITE_H,))

    def plain_heuristic(self, name: str) -> Callable[[Any], float]:
        def estimate(state: Any) -> float:
            with users_code():
                return self._own.estimate(state)

        return estimate

    def audit(self, states: States, heuristic: str | None) -> None:
        self.puzzle.audit(states, heuristic and "zero")

    def after_search(self) -> None:
        self._own.fingerprint.after_search()
        self.puzzle.after_search()

    # All the rest is the other puzzle's.

    @property
    def twin(self) -> str | None:
        return self.puzzle.twin

    @property
    def is_symmetric(self) -> bool:
        return self.puzzle.is_symmetric

    def successors(self, state: Any) -> Iterable[tuple[str, Any, int]]:
        return self.puzzle.successors(state)

    def is_goal(self, state: Any) -> bool:
        return self.puzzle.is_goal(state)

    def canonical(self, state: Any) -> Any:
        return self.puzzle.canonical(state)

    def hashable(self, state: Any) -> Hashable:
        return self.puzzle.hashable(state)

    def refutation(self) -> str | None:
        return self.puzzle.refutation()

    def remarks(self) -> list[str]:
        return self.puzzle.remarks()

    def pack(self, state: Any) -> Sequence[int]:
        return self.puzzle.pack(state)

    def pack_all(self, states: Sequence[Any]) -> States:
        return self.puzzle.pack_all(states)

    def unpack(self, words: Sequence[int]) -> Any:
        return self.puzzle.unpack(words)

    def unpack_all(self, states: States) -> list[Any]:
        return self.puzzle.unpack_all(states)

    def expander(self) -> Kernel:
        return self.puzzle.expander()

    def counter(self) -> Kernel:
        return self.puzzle.counter()

    def follow(self, path: Sequence[Sequence[int]]) -> list[tuple[str, Any, int]]:
        return self.puzzle.follow(path)

    def play(self, state: Any, move: str) -> tuple[Any, int]:
        return self.puzzle.play(state, move)

    def write(self, state: Any) -> str:
        return self.puzzle.write(state)

    def write_all(self, states: States) -> list[str]:
        return self.puzzle.write_all(states)

    def read(self, text: str) -> Any:
        return self.puzzle.read(text)

    def draw(self, state: Any) -> str:
        return self.puzzle.draw(state)

    def write_moves(self, path: Sequence[Any]) -> str | None:
        return self.puzzle.write_moves(path)

    def read_moves(self, text: str) -> list[str] | None:
        return self.puzzle.read_moves(text)


def with_heuristic(
    positions: Iterable[Puzzle[Any] | InputError], estimate: Callable[[Any], float]
) -> Iterator[Any]:
    own = OwnHeuristic(estimate)
    for position in positions:
        yield position if isinstance(position, InputError) else WithHeuristic(position, own)


def with_stored_heuristic(
    puzzle: Puzzle[Any], estimate: Callable[[Any], float], spec: dict[str, Any]
) -> WithHeuristic:
    """As a store describes it. An InputError if the store was searched with another function."""
    own = OwnHeuristic(estimate)
    if "heuristic" in spec:  # as 0.2.0 wrote it
        with users_code():
            own.spec = {"heuristic": legacy.digest(estimate)}
    if not own.spec.items() <= spec.items():
        raise InputError(
            f"the heuristic's definition has changed since this store was written{why_changed()}"
        )
    return WithHeuristic(puzzle, own)
