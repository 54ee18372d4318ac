"""What a puzzle must provide. Importing this loads neither NumPy nor Numba."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from extsearch.domain.shape import Shape
from extsearch.errors import IllegalMove, InputError
from extsearch.options import Method, Resources

if TYPE_CHECKING:
    from extsearch.domain.descent import Descent
    from extsearch.domain.kernels import Kernel, States

State = TypeVar("State")


@dataclass(frozen=True)
class Heuristic:
    """An `evaluate` kernel: the goal test, a lower bound, and perhaps tests for dead ends."""

    evaluate: Kernel
    dead_end_rules: tuple[str, ...] = ()  # the names of those tests
    steep_layers: bool = False  # each f-layer dwarfs those before, so the last is worth a lookahead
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

    kind: str
    heuristics: tuple[str, ...]  # the names that `heuristic` takes, the default last
    start: State
    shape: Shape
    key_bits: int = 64  # a cluster keeps together the states that agree in so many leading bits
    may_have_misread = False  # release 0.2.0 may have stored states that do not come back as such

    @property
    def twin(self) -> str | None:
        """What messages call the kernels' form, or None if they only call the plain rules."""
        return "compiled"

    @property
    def is_symmetric(self) -> bool:
        """Whether a state may differ from its `canonical` form."""
        return False

    @property
    def count_shape(self) -> Shape:
        """For a count, where states that no heuristic reads may be packed more tightly."""
        return self.shape

    @abstractmethod
    def successors(self, state: State) -> Iterable[tuple[str, State, int]]:
        """Each legal move's name, the state it leads to, and its cost of 0 or more."""

    @abstractmethod
    def is_goal(self, state: State) -> bool: ...

    def canonical(self, state: State) -> State:
        """The representative of the state's symmetry class, which the search stores for it."""
        return state

    def hashable(self, state: State) -> Hashable:
        """The state as a member of a set."""
        return state

    def plain_heuristic(self, name: str) -> Callable[[State], float] | None:
        """One of `heuristics`, or `auto` for the `guide`, where it exists in plain Python."""
        return (lambda state: 0) if name == "zero" else None

    @abstractmethod
    def pack(self, state: State) -> Sequence[int]:
        """The words of its canonical form. What changes least often leads the first."""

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

    def with_start(self, state: State) -> Self:
        """The same game, from a state that it can reach."""
        later = copy(self)
        later.start = state
        return later

    def audit(self, states: States, heuristic: str | None) -> None:
        """Compare the kernels with the plain rules on as many of these states as time allows.

        Searches and `verify` call it from any thread, every few milliseconds, with the states that
        they have just met. `heuristic` is the name of the one in use, `auto` for the `guide`, or
        None in a count. A difference is an InputError. The built-in puzzles leave this to tests.
        """
        return

    def remarks(self) -> list[str]:
        """What the user should know about the kernels made so far, and has not yet been told."""
        return []

    def after_search(self) -> None:
        """A run is over: what has changed in the puzzle's data since it began was its own doing."""
        return

    def counter(self) -> Kernel:
        """The `expand` kernel of a count."""
        return self.expander()

    def guide(self, resources: Resources) -> Heuristic:
        """What steers `--search any`. It may overestimate, but its dead ends must be real."""
        return self.heuristic(self.heuristics[-1], resources)

    def reduction(self, method: Method) -> Reduction[State] | None:
        """What a best-first search by this method expands with, if not the `expander`."""
        return None

    def pack_all(self, states: Sequence[State]) -> States:
        """A row for each state as it is, canonical or not."""
        import numpy as np

        return np.array([self.pack(state) for state in states], np.uint64)

    def unpack_all(self, states: States) -> list[State]:
        return [self.unpack(words) for words in states.tolist()]

    def write_all(self, states: States) -> list[str]:
        """What `write` gives for each packed state."""
        return [self.write(state) for state in self.unpack_all(states)]

    def draw(self, state: State) -> str:
        """The state laid out for a person to read."""
        return self.write(state)

    def plan(self, asked: Method, resources: Resources) -> list[Method]:
        """The methods to try in turn.

        One gives way to the next when its budget is spent, or when it is `any` and has found a
        solution that is not known to be shortest.

        None is left at `auto`, except that `any` with the heuristic `auto` follows the `guide`.
        """
        method = replace(asked, search="astar") if asked.search == "auto" else asked
        is_guided = method.mode.uses_h and not method.mode.shortest
        if method.heuristic == "auto" and not is_guided:
            return [replace(method, heuristic=self.heuristics[-1])]
        return [method]

    def refutation(self) -> str | None:
        """Why there is no solution, where an argument shows it without a search."""
        return None

    def follow(self, path: Sequence[Sequence[int]]) -> list[tuple[str, State, int]]:
        """Play a search's packed states under the plain rules: each move, state and cost."""
        state, steps = self.start, []
        for words in path[1:]:
            target = self.unpack(words)
            moves = [step for step in self.successors(state) if self.canonical(step[1]) == target]
            if not moves:
                raise self._no_such_move(state, target)
            if len(moves) > 1:  # equal states of different classes are stored apart
                moves = [step for step in moves if list(self.pack(step[1])) == list(words)] or moves
            steps.append(min(moves, key=lambda step: (step[2], step[0])))
            state = steps[-1][1]
        return steps

    def _no_such_move(self, state: State, target: State) -> InputError:
        return InputError(
            "the search made a move that the puzzle's plain rules do not allow, from\n"
            f"{self.write(state)}\nto\n{self.write(target)}"
        )

    def write_moves(self, path: Sequence[State]) -> str | None:
        """The way through these states, where its notation is more than the moves' names."""
        return None

    def read_moves(self, text: str) -> list[str] | None:
        """The names of the moves from the start, for a text such as `write_moves` gives."""
        return None

    def play(self, state: State, move: str) -> tuple[State, int]:
        """The state after a named move, and its cost."""
        for name, child, cost in self.successors(state):
            if name == move:
                return child, cost
        raise IllegalMove(f"{move} is not a legal move here")

    def play_all(self, state: State, move: str) -> list[tuple[State, int]]:
        """Like `play`, for each move of that name: several may share one."""
        named = [(child, cost) for name, child, cost in self.successors(state) if name == move]
        return named or [self.play(state, move)]
