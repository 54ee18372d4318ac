"""One thread's visit to one key range: what it is given, and what it hands back.

A visitor touches nothing that is shared. There are two, which find duplicates in different ways.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from extsearch.domain.kernels import States
from extsearch.engine.best_first.order import Band
from extsearch.engine.best_first.ranges import Ranges
from extsearch.engine.search import Effort
from extsearch.engine.table import Table
from extsearch_storage.piles import Piece

Mail = tuple[int, int, list[Piece]]  # a range's number or `~index` of a shard; a bucket; records


@dataclass
class Tally(Effort):
    reopened: int = 0
    varied_costs: int = 0  # batches with a move that does not cost 1
    free_moves: int = 0  # and with one that costs 0
    goal: list[list[int]] | None = None  # the best goal yet, then any ancestors not closed
    goal_cost: int = 0
    purged: Counter[int] = field(default_factory=Counter)  # repeats, by depth

    def add(self, other: Effort) -> None:
        assert isinstance(other, Tally)
        super().add(other)
        self.reopened += other.reopened
        self.varied_costs += other.varied_costs
        self.purged.update(other.purged)
        self.free_moves += other.free_moves
        if other.goal and (not self.goal or other.goal_cost < self.goal_cost):
            self.goal, self.goal_cost = other.goal, other.goal_cost


@dataclass
class Visit:
    """A range that a thread has checked out."""

    number: int
    ranges: Ranges
    capacity: int  # the most closed records that a range may have
    band: Band
    best: int  # the cost of the best solution so far
    batch: int  # parents to expand at once
    must_split: bool = False  # it has too many closed records for anything else
    table: Table | None = None  # for a HashVisitor, with some of the closed records or none
    closed: Iterable[Piece] = ()  # the others, read as they are needed
    seeds: list[Piece] = field(default_factory=list)  # open records that are due


@dataclass
class Outcome:
    tally: Tally = field(default_factory=Tally)
    mail: list[Mail] = field(default_factory=list)
    closed: list[Piece] = field(default_factory=list)  # records to add
    replaces_closed: bool = False
    split_off: list[tuple[States, list[Piece]]] = field(default_factory=list)  # by first key
