"""What a puzzle must provide. Importing this loads neither NumPy nor Numba."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from extsearch.domain.shape import Shape
from extsearch.errors import IllegalMove, InputError
from extsearch.options import Method, Resources

if TYPE_CHECKING:
    from extsearch.domain.descent import Descent
    from extsearch.domain.kernels import Kernel, States

State = TypeVar("State", bound=Hashable)


@dataclass(frozen=True)
class Heuristic:
    """An `evaluate` kernel: the goal test, a lower bound, and perhaps tests for dead ends."""

    evaluate: Kernel
    dead_end_rules: tuple[str, ...] = ()  # the names of those tests
    steep_layers: bool = False  # each f-layer dwarfs those before, so the last is worth a probe
    descent: Callable[[], Descent] | None = None  # makes a faster step for IDA*
    costly: bool = False  # it takes microseconds, so is worth some work to avoid


@dataclass(frozen=True)
class Reduction(Generic[State]):
    """An `expand` kernel that skips states which no solution needs.

    Its states may carry marks, which the heuristic can read and `unpack` ignores. Where they skip
    moves too, `unfold` puts those back into a path, at a cost of 1 each, and ends it in a state
    that passes a test.
    """

    rules: tuple[str, ...]  # their names
    expand: Kernel
    forms: Callable[[State], Iterable[Sequence[int]]]  # the packed states that stand for one
    unfold: Callable[[list[State], Callable[[State], bool]], list[State]] | None = None


class Puzzle(ABC, Generic[State]):
    """One position with its rules, once in plain Python and once as batch kernels.

    The engine searches with the kernels. The plain rules name and check what it finds.
    """

    kind: ClassVar[str]
    heuristics: tuple[str, ...]  # the names that `heuristic` takes, the default last
    start: State
    shape: Shape
    key_bits: int = 64  # a cluster keeps together the states that agree in so many leading bits

    @abstractmethod
    def successors(self, state: State) -> Iterable[tuple[str, State, int]]:
        """Each legal move's name, the state it leads to, and its cost of 0 or more."""

    @abstractmethod
    def is_goal(self, state: State) -> bool: ...

    @abstractmethod
    def pack(self, state: State) -> Sequence[int]:
        """The state's words, which symmetric states may share.

        What changes least often goes in the high bits of the first.
        """

    @abstractmethod
    def unpack(self, words: Sequence[int]) -> State: ...

    @abstractmethod
    def write(self, state: State) -> str:
        """The state in native notation, which `read` and the command line take back."""

    @abstractmethod
    def read(self, text: str) -> State:
        """One state of this puzzle, or an InputError."""

    @abstractmethod
    def spec(self) -> dict[str, Any]:
        """The whole problem as JSON data. Built-in puzzles rebuild it with `from_spec`."""

    @abstractmethod
    def expander(self) -> Kernel:
        """The `expand` kernel."""

    @abstractmethod
    def heuristic(self, name: str, resources: Resources) -> Heuristic:
        """One of `heuristics`, with any tables that it needs built or loaded."""

    def with_shape(self, shape: Shape) -> Puzzle[State]:
        """This puzzle as a store has it, or with more room after `Outgrown`."""
        reshaped = copy(self)
        reshaped.shape = shape
        return reshaped

    def audit(self, states: States, heuristic: str | None) -> None:
        """Compare the kernels with the plain rules on as many of these states as time allows.

        Searches and `verify` call it from any thread, every few milliseconds, with the states that
        they have just met. `heuristic` is the name of the one in use, `auto` for the `guide`, or
        None in a count. A difference is an InputError. The built-in puzzles leave this to tests.
        """
        return

    def guide(self, resources: Resources) -> Heuristic:
        """What steers `--search any`. It may overestimate, but its dead ends must be real."""
        return self.heuristic(self.heuristics[-1], resources)

    def reduction(self, method: Method) -> Reduction[State] | None:
        """What a best-first search by this method expands with, if not the `expander`."""
        return None

    def write_all(self, states: States) -> list[str]:
        """What `write` gives for each packed state."""
        return [self.write(self.unpack(words)) for words in states.tolist()]

    def draw(self, state: State) -> str:
        """The state laid out for a person to read."""
        return self.write(state)

    def plan(self, asked: Method, resources: Resources) -> list[Method]:
        """The methods to try in turn.

        One gives way to the next when its budget is spent, or when it is `any` and has found a
        solution that is not known to be shortest.

        None is left at `auto`, except that `any` with the heuristic `auto` follows the `guide`.
        """
        search = "astar" if asked.search == "auto" else asked.search
        named = asked.heuristic != "auto" or search == "any"
        heuristic = asked.heuristic if named else self.heuristics[-1]
        return [replace(asked, search=search, heuristic=heuristic)]

    def refutation(self) -> str | None:
        """Why there is no solution, where an argument shows it without a search."""
        return None

    def follow(self, path: Sequence[Sequence[int]]) -> list[tuple[str, State, int]]:
        """Play a search's packed states under the plain rules: each move, state and cost."""
        state, steps = self.start, []
        for words in path[1:]:
            target = self.unpack(words)
            moves = [step for step in self.successors(state) if step[1] == target]
            if not moves:
                raise InputError(
                    "the search made a move that the puzzle's plain rules do not allow, from\n"
                    f"{self.write(state)}\nto\n{self.write(target)}"
                )
            steps.append(min(moves, key=lambda step: (step[2], step[0])))
            state = target
        return steps

    def write_moves(self, path: Sequence[State]) -> str | None:
        """The way through these states, where its notation is more than the moves' names."""
        return None

    def play(self, state: State, move: str) -> tuple[State, int]:
        """The state after a named move, and its cost."""
        for name, child, cost in self.successors(state):
            if name == move:
                return child, cost
        raise IllegalMove(f"{move} is not a legal move here")
