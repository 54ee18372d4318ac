"""The open and closed states of one position's checkpoint."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import repeat
from typing import Any, Literal, NamedTuple

import numpy as np

from extsearch.domain.kernels import Integers, States
from extsearch.domain.puzzle import Puzzle
from extsearch.domain.shape import Outgrown
from extsearch.engine.best_first.order import Order
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.stored_shard import StoredShard, ancestry, ranges_of
from extsearch.engine.records import Layout
from extsearch.errors import InputError
from extsearch.runs.checkpoint import Checkpoint
from extsearch_storage.piles import Pile

Which = Literal["open", "closed"]


class Entry(NamedTuple):
    status: Literal["open", "closed", "unseen"]
    state: Any
    g: int | None = None  # a plain count keeps neither g nor h
    h: int | None = None
    moves: list[str] | None = None  # from the start; only `lookup` finds them


class StoredStates:
    """The open list may hold a state twice, or one that is closed. So may these answers."""

    def __init__(
        self,
        puzzle: Callable[[], Puzzle[Any]],
        checkpoint: Checkpoint | None,
        shards: list[StoredShard],
    ) -> None:
        self._puzzle, self._checkpoint, self.shards = puzzle, checkpoint, shards
        method = checkpoint.method if checkpoint else None
        self._has_g = not method or not method.count or method.by_depth
        self._order = Order.of(method) if method else Order()

    @cached_property
    def puzzle(self) -> Puzzle[Any]:
        puzzle = self._puzzle()
        return puzzle.with_shape(self._checkpoint.shape) if self._checkpoint else puzzle

    @property
    def _layout(self) -> Layout:
        return self.shards[0].layout

    def _costs(self, record: list[int]) -> tuple[int, int]:
        g, h = self._layout.costs(record)
        return int(g), int(h)

    def _f(self, g: Any, h: Any) -> Any:
        """For two integers, or two arrays."""
        return self._order.g_weight * g + np.int64(self._order.weight * h)

    def f_of(self, g: int, h: int) -> int:
        return int(self._f(g, h))

    def _records(self, which: Which) -> Iterator[States]:
        for shard in self.shards:
            for pile in shard.closed if which == "closed" else [pile for _, pile in shard.open]:
                yield from shard.reader.records(pile)

    def _entries(self, status: Which, records: Any) -> Iterator[Entry]:
        if not len(records):
            return iter(())
        records = np.asarray(records, np.uint64)
        states = map(self.puzzle.unpack, records[:, : self._layout.words].tolist())
        costs = [column.tolist() for column in self._layout.costs(records)] if self._has_g else []
        return map(Entry, repeat(status), states, *costs)

    def buckets(self, which: Which = "open") -> dict[tuple[int, int, int], int]:
        """How many states have each (f, g, h), in that order."""
        counts: Counter[tuple[int, int, int]] = Counter()
        for records in self._records(which):
            costs = self._layout.costs(records)
            for (g, h), size in _count_pairs(*costs) if self._has_g else [((0, 0), len(records))]:
                counts[self.f_of(g, h), g, h] += size
        return dict(sorted(counts.items()))

    def entries(self, which: Which = "open") -> Iterator[Entry]:
        for records in self._records(which):
            yield from self._entries(which, records)

    def columns(self, which: Which) -> Iterator[list[Iterable[Any]]]:
        """The f, g, h and notation of the states, a batch at a time: far faster than `entries`."""
        for records in self._records(which):
            g, h = self._layout.costs(records)
            costs = [c.tolist() if self._has_g else repeat(None) for c in (self._f(g, h), g, h)]
            yield [*costs, self.puzzle.write_all(records[:, : self._layout.words])]

    def best(self, count: int) -> list[Entry]:
        """The open states of least f, and among those of least h."""
        best: list[tuple[int, list[int]]] = []
        piles = [(bucket, pile, shard) for shard in self.shards for bucket, pile in shard.open]
        for least, pile, shard in sorted(piles, key=lambda item: item[0]):
            if len(best) == count and (not best or least >= best[-1][0]):
                break
            for records in shard.reader.records(pile):
                g, h = self._layout.costs(records)
                rows = records[np.lexsort((h, self._f(g, h)))[:count]].tolist()
                ranked = [(self._order.bucket(*self._costs(row)), row) for row in rows]
                best = heapq.nsmallest(count, best + ranked)
        return list(self._entries("open", [record for _, record in best]))

    def deepest(self, count: int) -> list[Entry]:
        """Closed states of the greatest depth that a count by depth has finished."""
        checkpoint = self._checkpoint
        if not (checkpoint and checkpoint.method.by_depth):
            raise InputError("only a search with --by-depth knows its deepest states")
        depth = len(checkpoint.progress.by_depth or ()) - 1
        found: list[list[int]] = []
        for records in self._records("closed"):
            found += records[self._layout.costs(records)[0] == depth][: count - len(found)].tolist()
            if len(found) == count:
                break
        return list(self._entries("closed", found))

    def sample(self, count: int, seed: int | None = None) -> list[Entry]:
        """Open states, drawn uniformly and without replacement."""
        piles = [(pile, shard) for shard in self.shards for _, pile in shard.open]
        total = sum(pile.count for pile, _ in piles)
        picks = np.sort(np.random.default_rng(seed).choice(total, min(count, total), replace=False))
        drawn = []
        for pile, shard in piles:
            here, picks = picks[picks < pile.count], picks[picks >= pile.count] - pile.count
            for records in shard.reader.records(pile) if len(here) else ():
                drawn += records[here[here < len(records)]].tolist()
                here = here[here >= len(records)] - len(records)
        return list(self._entries("open", drawn))

    def lookup(self, board: Any) -> Entry:
        """Where a state stands, given as text or as itself, and the moves that lead to it."""
        if not self.shards:
            raise InputError("this position has no stored states, so no board can be looked up")
        state = self.puzzle.read(board) if isinstance(board, str) else board
        reduction = self._problem.reduction
        try:
            keys = set(
                map(tuple, reduction.forms(state) if reduction else [self.puzzle.pack(state)])
            )
        except Outgrown:
            return Entry("unseen", state)
        ranges = ranges_of(self.shards, keys)
        owners = {shard for shard, _ in ranges}
        places: dict[Which, list[tuple[StoredShard, Pile]]] = {
            "closed": [(shard, shard.closed[number]) for shard, number in ranges],
            "open": [(shard, pile) for shard in owners for _, pile in shard.open],
        }
        for status, piles in places.items():
            found = [record for shard, pile in piles for record in shard.matches(pile, keys)]
            if found:
                record = min(found, key=self._costs)
                (entry,) = self._entries(status, [record])
                return entry._replace(state=state, moves=self._moves_to(record, state))
        return Entry("unseen", state)

    @cached_property
    def _problem(self) -> Problem:
        assert self._checkpoint
        return Problem.of(self.puzzle, self._checkpoint.method, None)

    def _moves_to(self, record: list[int], state: Any) -> list[str] | None:
        if not self._has_g:
            return None
        problem = self._problem
        path = problem.path_of(ancestry(problem, self.shards, record), lambda end: end == state)
        return [name for name, _, _ in self.puzzle.follow(path)]


def _count_pairs(g: Integers, h: Integers) -> Iterator[tuple[tuple[int, int], int]]:
    estimates, places = np.unique(h, return_inverse=True)  # so that a pair fits one word
    pairs, sizes = np.unique(g * len(estimates) + places, return_counts=True)
    g, places = np.divmod(pairs, len(estimates))
    return zip(
        zip(g.tolist(), estimates[places].tolist(), strict=True), sizes.tolist(), strict=True
    )
