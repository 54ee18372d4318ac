"""How far the search of one position has come."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from extsearch.domain.shape import Shape
from extsearch.engine.search import Progress
from extsearch.options import Method


@dataclass
class Checkpoint:
    """All but the snapshot and the piles, and so small enough to read at once."""

    plan: list[Method]  # one for each stage
    shape: Shape
    memory: int  # of the first run, which sized the heuristic's tables
    stage: int = 0
    stage_began: int = 0  # expansions before this stage
    progress: Progress = field(default_factory=Progress)
    dead_end_rules: list[str] = field(default_factory=list)
    shards: int = 0  # on a cluster
    bytes_elsewhere: int = 0  # in shards on other machines
    traffic: int = 0  # bytes sent between workers
    written: float = 0.0  # Unix time
    upgraded: bool = False  # the search began in a store of format 1 or 2

    @property
    def method(self) -> Method:
        return self.plan[self.stage]

    @property
    def stage_expanded(self) -> int:
        return self.progress.expanded - self.stage_began

    def next_stage(self) -> None:
        self.stage, self.stage_began = self.stage + 1, self.progress.expanded
        self.progress.verdict, self.progress.open, self.progress.closed = None, 0, 0
        self.shards = self.bytes_elsewhere = 0

    def repeat_stage(self, shape: Shape) -> None:
        """Go on to a new stage with the same method. Nothing in the old shape can be kept."""
        self.plan.insert(self.stage, self.method)
        self.next_stage()
        self.shape = shape
        self.progress.path = self.progress.cost = self.progress.by_depth = None


class Shards(NamedTuple):
    """Where the states of a search on a cluster are, and which of their commits counts."""

    name: str  # random, and part of each shard's folder name
    total: int
    key_bits: int  # the leading bits of a state that pick its shard
    inside: bool  # in the main store's folder, and not in the workers' cache folders
    epoch: int = 0  # the number of the commit; 0 before the first
    token: str = ""  # random for each commit, as an epoch is repeated after a crash


class Snapshot(NamedTuple):
    """What an engine needs to go on. Only that engine can read the content."""

    engine: Literal["best-first", "depth-first"]
    content: dict[str, Any]
    shards: Shards | None = None
