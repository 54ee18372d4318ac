"""What a run tells its caller: a Result for each position, and events on the way."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, TypeAlias


@dataclass(frozen=True)
class Result:
    position: int  # from 1
    verdict: Literal["solved", "unsolvable", "aborted", "counted", "invalid"]
    moves: list[str] | None = None  # after an abort, the best solution found, if any
    cost: int | None = None  # of the moves; the same as `length` where every move costs 1
    optimal: bool = False  # proven shortest
    lower_bound: int | None = None  # proven: no solution costs less
    expanded: int = 0
    generated: int = 0
    evaluated: int = 0  # by the heuristic, dead ends left out
    mean_h: float = 0.0
    seconds: float = 0.0
    iterations: list[tuple[int, int]] = field(default_factory=list)  # (f, expanded before it)
    states: int | None = None
    by_depth: list[int] | None = None
    store: str | None = None
    note: str | None = None  # why, where the verdict alone does not say
    error: str | None = None  # of an invalid position
    notation: str | None = None  # the moves as the puzzle's `write_moves` has them
    # For `path`. It is no part of the JSON, or of a comparison.
    find_path: Callable[[], list[Any]] | None = field(default=None, repr=False, compare=False)

    @property
    def length(self) -> int | None:
        return None if self.moves is None else len(self.moves)

    @cached_property
    def path(self) -> list[Any] | None:
        """The states along the moves, from the start. A stored result replays them if asked."""
        return self.find_path() if self.find_path else None

    def as_json(self) -> dict[str, Any]:
        names = [each.name for each in fields(self) if each.repr]
        return {name: getattr(self, name) for name in (*names, "length")}


@dataclass(frozen=True)
class Iteration:
    """The f at the head of the open list has advanced, or a depth-first iteration begins."""

    position: int
    f: int
    expanded: int


@dataclass(frozen=True)
class Status:
    """Sent about once a second while a search runs."""

    position: int
    f: int | None
    expanded: int
    seconds: float
    seconds_left: float | None
    disk_bytes: int


@dataclass(frozen=True)
class Building:
    """A table is being built. The task ends when `done` reaches `total`."""

    task: str
    done: int
    total: int


@dataclass(frozen=True)
class Compiling:
    """Kernels are being compiled, which happens once for each."""


@dataclass(frozen=True)
class Kept:
    """The run has stopped short, and this store can be resumed."""

    store: str


@dataclass(frozen=True)
class Remark:
    """Something that the user should hear once. With no listener it becomes a warning."""

    text: str
    position: int | None = None  # where it is about one

    def __str__(self) -> str:
        return f"Position {self.position}: {self.text}" if self.position else self.text


@dataclass(frozen=True)
class CutShort(Remark):
    """The batch that was resumed has only the first positions of its input."""


Event: TypeAlias = Iteration | Status | Building | Compiling | Kept | Remark
Listener: TypeAlias = Callable[[Event], None]
