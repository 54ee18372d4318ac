"""What the best-first and the depth-first search have in common."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Verdict = Literal["solved", "unsolvable", "aborted", "counted"]


@dataclass
class Effort:
    expanded: int = 0
    generated: int = 0
    evaluated: int = 0  # dead ends are left out, here and in `h_sum`
    h_sum: int = 0

    def add(self, other: "Effort") -> None:
        self.expanded += other.expanded
        self.generated += other.generated
        self.evaluated += other.evaluated
        self.h_sum += other.h_sum


@dataclass
class Progress(Effort):
    """What a search has done and knows so far. It is plain data, stored at every checkpoint."""

    verdict: Verdict | None = None  # "aborted" here means that a depth bound cut the search
    path: list[list[int]] | None = None  # packed states from the start to the best goal found
    cost: int | None = None  # of `path`
    lower_bound: int = 0  # proven: no solution costs less
    seconds: float = 0.0
    iterations: list[tuple[int, int]] = field(default_factory=list)  # (f, expanded before it)
    open: int = 0  # records held by a best-first search, duplicates included
    closed: int = 0
    states: int | None = None  # for a count
    by_depth: list[int] | None = None

    def begin_iteration(self, f: int) -> None:
        if not self.iterations or f > self.iterations[-1][0]:
            self.iterations.append((f, self.expanded))


class Search(Protocol):
    """A search that works in slices, and adds to a Progress that it was given.

    It is built with every kernel compiled, so that compiling is never charged to a time limit,
    from nothing or from what `snapshot` returned.
    """

    def advance(self, seconds: float, stop: Callable[[], bool]) -> None:
        """Work for about `seconds`. Return sooner at a verdict, at a new iteration, or within a
        fraction of a second once `stop()` is true. No work is lost between slices."""

    def snapshot(self) -> dict[str, Any]:
        """JSON data from which, with its Progress and its stored piles, the search goes on."""

    def close(self) -> None:
        """Release threads and memory."""
