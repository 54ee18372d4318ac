"""What a built-in puzzle adds to `Puzzle`, to get a command and a place in stores."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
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
