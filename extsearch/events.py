"""What a run tells its caller: a Result for each position, and events on the way."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, TypeAlias

_MOVES_SHOWN = 200


@dataclass(frozen=True, repr=False)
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
    # The rest is no part of the JSON, or of a comparison.
    puzzle_kind: str | None = field(default=None, repr=False, compare=False)
    find_path: Callable[[], list[Any]] | None = field(default=None, repr=False, compare=False)
    draw_html: Callable[["Result"], str | None] | None = field(
        default=None, repr=False, compare=False
    )

    @property
    def length(self) -> int | None:
        return None if self.moves is None else len(self.moves)

    @cached_property
    def path(self) -> list[Any] | None:
        """The states along the moves, from the start. A stored result replays them if asked."""
        return self.find_path() if self.find_path else None

    @property
    def summary(self) -> str:
        """The verdict in a sentence or two."""
        if self.error:
            return f"Invalid: {self.error}"
        size = f"{self.length} move{'s' * (self.length != 1)}"
        size += f" at a cost of {self.cost}" * (self.cost != self.length)
        verdict = {
            "solved": f"Solved in {size}, {'' if self.optimal else 'not '}proven shortest",
            "unsolvable": "No solution",
            "aborted": "Aborted" + f", with a solution of {size}" * (self.moves is not None),
            "counted": f"{self.states or 0:,} reachable states",
        }[self.verdict]
        parts = [
            f"{verdict}: {self.note}" if self.note else verdict,
            self.lower_bound and not self.optimal and f"The lower bound is {self.lower_bound}",
            f"{self.expanded:,} node{'s' * (self.expanded != 1)} in {self.seconds:.1f} s",
            self.store and f"Kept in {self.store}",
        ]
        return " ".join(f"{part}." for part in parts if part)

    def __repr__(self) -> str:
        moves = self.moves or []
        shown = " ".join(moves[:_MOVES_SHOWN]) + " ..." * (len(moves) > _MOVES_SHOWN)
        return f"<Result: {self.summary}{f' Moves: {shown}' if moves else ''}>"

    def _repr_html_(self) -> str | None:
        return self.draw_html(self) if self.draw_html else None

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
