"""What a built-in puzzle adds to `Puzzle`, to get a command and a place in stores."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

from extsearch.domain.puzzle import Puzzle, State
from extsearch.errors import InputError

Positions: TypeAlias = Iterator[Puzzle[Any] | InputError]  # a bad one is an error in its place
Reader: TypeAlias = Callable[[Iterable[str]], Positions]  # of lines, as they arrive


class Option(NamedTuple):
    """An option of the command line that says how to read the puzzle's positions."""

    name: str
    help: str
    default: str | None = None
    choices: tuple[str, ...] = ()
    metavar: str | None = None
    parse: Callable[[str], Any] | None = None


class BuiltIn(Puzzle[State]):
    command_help: ClassVar[str]
    options: ClassVar[tuple[Option, ...]] = ()

    @classmethod
    @abstractmethod
    def reader(cls, options: dict[str, Any]) -> Reader:
        """Takes the value of each of `options`, and refuses a wrong one at once."""

    @classmethod
    @abstractmethod
    def from_spec(cls, spec: dict[str, Any]) -> Self: ...

    def follow(self, path: Sequence[Sequence[int]]) -> list[tuple[str, State, int]]:
        """Every move costs the same and leads elsewhere, so the first that fits is the one."""
        state, steps = self.start, []
        for target in map(self.unpack, path[1:]):
            for step in self.successors(state):
                if step[1] == target:
                    break
            else:
                raise self._no_such_move(state, target)
            steps.append(step)
            state = target
        return steps
