"""How to search, and with what resources."""

from collections.abc import Callable
from dataclasses import dataclass

from extsearch.errors import InputError

BEST_FIRST = ("astar", "any")
DEPTH_FIRST = ("idastar", "iddfs", "dfs")
SEARCHES = ("auto", *BEST_FIRST, *DEPTH_FIRST)
MAX_WEIGHT = 100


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
        if self.depth is not None and self.search != "dfs":
            raise InputError("--depth bounds --search dfs only")
        if self.depth is not None and self.depth < 0:
            raise InputError(f"the depth must be 0 or more, not {self.depth}")
        if self.by_depth:
            object.__setattr__(self, "count", True)


@dataclass(frozen=True)
class Resources:
    """What a search may use. It never changes a verdict, a shortest length or a count."""

    memory: int  # cap on the process's peak resident size, in bytes
    threads: int
    report: Callable[[str, int, int], None] = lambda task, done, total: None  # of table building
