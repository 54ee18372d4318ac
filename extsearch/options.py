"""How to search, and with what resources."""

from collections.abc import Callable
from dataclasses import dataclass

from extsearch.errors import InputError

MAX_WEIGHT = 100


@dataclass(frozen=True)
class Mode:
    """What one value of `--search` means. Every search orders or bounds by f = g + weight * h."""

    depth_first: bool = False  # it keeps a path, and no states
    shortest: bool = True  # with a weight of at most 1, its solution is a shortest one
    uses_g: bool = True
    uses_h: bool = True  # in f; the heuristic's dead ends count in any case
    counts_moves: bool = False  # g is the number of moves, whatever they cost


MODES = {
    "astar": Mode(),
    "any": Mode(shortest=False),
    "bfs": Mode(uses_h=False, counts_moves=True),
    "greedy": Mode(shortest=False, uses_g=False),
    "idastar": Mode(depth_first=True),
    "iddfs": Mode(depth_first=True, uses_h=False),
    "dfs": Mode(depth_first=True, shortest=False, uses_h=False, counts_moves=True),
}
SEARCHES = ("auto", *MODES)


@dataclass(frozen=True)
class Method:
    """What decides a search's result. It is stored, and a resumed search keeps it."""

    search: str = "auto"
    heuristic: str = "auto"
    weight: float = 1.0
    depth: int | None = None
    count: bool = False
    by_depth: bool = False
    budget: int | None = None  # expansions after which a plan moves on to its next method

    def __post_init__(self) -> None:
        if self.search not in SEARCHES:
            raise InputError(f"unknown search {self.search!r}: choose from {', '.join(SEARCHES)}")
        if not 0 <= self.weight <= MAX_WEIGHT:
            raise InputError(f"the weight must be between 0 and {MAX_WEIGHT}, not {self.weight}")
        if self.depth is not None and self.search != "dfs" and not self.by_depth:
            raise InputError("--depth bounds --search dfs and --by-depth only")
        if self.depth is not None and self.depth < 0:
            raise InputError(f"the depth must be 0 or more, not {self.depth}")
        if self.search == "bfs":
            if self.heuristic not in ("auto", "zero"):
                raise InputError("--search bfs takes no heuristic")
            object.__setattr__(self, "heuristic", "zero")
        if self.by_depth:
            object.__setattr__(self, "count", True)

    @property
    def mode(self) -> Mode:
        """A puzzle's plan leaves no search at `auto`, except in a count, which is best-first."""
        return MODES["astar" if self.count or self.search == "auto" else self.search]


@dataclass(frozen=True)
class Resources:
    """What a search may use. It never changes a verdict, a shortest length or a count."""

    memory: int  # cap on the process's peak resident size, in bytes
    threads: int
    report: Callable[[str, int, int], None] = lambda task, done, total: None  # of table building
