"""The open and closed states that one process holds, and the threads that visit their ranges."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import numpy as np

from extsearch.domain.kernels import States
from extsearch.engine.best_first.closed_set import ClosedSet
from extsearch.engine.best_first.limits import Limits
from extsearch.engine.best_first.lookahead import probe
from extsearch.engine.best_first.open_list import OpenList
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.ranges import Ranges
from extsearch.engine.best_first.scheduler import Scheduler
from extsearch.engine.best_first.tracing import trace_back
from extsearch.engine.best_first.visit import Job, Mail, Outcome, Tally, Visitor, split_size
from extsearch_storage.piles import Piece, Pile, Piles, stream, unpack
from extsearch_storage.store import Store
from extsearch_storage.system import resident_bytes

_OVERRUN = 3.0  # seconds that a visit may outlast its slice


class Shard:
    """Between calls of `work` no visit is under way, so a snapshot then is consistent."""

    def __init__(
        self, problem: Problem, limits: Limits, store: Store, prefix: bytes, saved: Any = None
    ) -> None:
        self.problem, self.limits, self._store = problem, limits, store
        words = problem.words
        self._piles = Piles(store, prefix, words + 1)
        if saved:
            self._piles.created = saved["piles"]
            self.ranges = Ranges.from_json(saved["ranges"])
            closed = [Pile(*row) for row in saved["closed"]]
        else:
            self.ranges, closed = Ranges.whole(words), [self._piles.new()]
        self.closed = ClosedSet(self._piles, closed, limits.cache_bytes)
        self.open = OpenList(self._piles, len(closed))
        for layer, number, *row in saved["open"] if saved else ():
            self.open.restore(layer, number, Pile(*row))
        self._threads = 1 if problem.interpreted else limits.threads
        self._pool = ThreadPoolExecutor(self._threads, "search")
        self._visitors: list[Visitor | None] = [None] * self._threads
        self._turn = threading.Condition()
        self._scheduler = Scheduler(problem.order, self.open, self.closed)
        self._busy: set[int] = set()
        self.outbox: list[Mail] = []  # for other shards
        self._tally, self._best, self._halted = Tally(), 0, False

    def snapshot(self) -> dict[str, Any]:
        self._piles.flush()
        return {
            "piles": self._piles.created,
            "share": self.problem.share,
            "ranges": self.ranges.as_json(),
            "closed": [pile.row() for pile in self.closed.piles],
            "open": [[layer, number, *pile.row()] for layer, number, pile in self.open.buckets()],
        }

    def close(self) -> None:
        self._pool.shutdown()

    def head(self) -> int | None:
        return self.open.head

    def sizes(self) -> tuple[int, int]:
        return self.open.count, self.closed.count

    def seed(self, record: list[int], layer: int) -> None:
        self.open.add(layer, 0, [np.array([record], np.uint64)])

    def receive(self, pieces: list[Piece]) -> None:
        """Take in open states that another shard has sent."""
        visitor = self._visitor(0, self.limits.capacity(self.closed.count))
        for number, layer, addressed in visitor.sort(self.ranges, pieces):
            self.open.add(layer, number, addressed)

    def work(self, bound: int, best: int, seconds: float, stop: Callable[[], bool]) -> Tally:
        """Expand states in layers up to `bound` that can lead to a solution cheaper than `best`.

        Returns when there are none, at a better goal, when the store is due for a commit, or
        when the time is up.
        """
        is_new_layer = 0 <= self.open.bound < bound
        self._scheduler.advance(bound)
        self._tally, self._best, self._halted = Tally(), best, False
        deadline = time.monotonic() + seconds

        def halted() -> bool:
            return self._halted or stop()

        def cut_short() -> bool:
            return halted() or time.monotonic() > deadline + _OVERRUN

        def serve(thread: int) -> None:
            while visit := self._next_visit(thread, deadline, cut_short):
                visit()

        if is_new_layer and self.problem.probes and len(self.ranges) > 1:
            self._on_every_thread(lambda thread: self._probe(thread, halted))
        self._on_every_thread(serve)
        if len(self.ranges) > 1:
            self.closed.shrink_cache(
                resident_bytes(self.limits.high_water) - self.limits.high_water
            )
        return self._tally

    def _on_every_thread(self, task: Callable[[int], None]) -> None:
        def guarded(thread: int) -> None:
            try:
                task(thread)
            except BaseException:
                with self._turn:
                    self._halted = True
                    self._turn.notify_all()
                raise

        others = range(1, self._threads if len(self.ranges) > 1 else 1)
        helpers = [self._pool.submit(guarded, thread) for thread in others]
        try:
            guarded(0)
        finally:
            for helper in helpers:
                helper.result()

    def _probe(self, thread: int, stop: Callable[[], bool]) -> None:
        bound, closed = self.open.bound, self.closed.count
        due = [pile for layer, _, pile in self.open.buckets() if layer <= bound]

        def layer() -> Iterable[States]:
            pieces = chain.from_iterable(map(self._piles.pieces, due[thread :: self._threads]))
            return stream(pieces, self._piles.width)

        visitor = self._visitor(thread, self.limits.capacity(closed))
        tally = probe(visitor, layer, closed // self._threads, bound, self._best, stop)
        with self._turn:
            self._count(tally)

    def _count(self, tally: Tally) -> None:
        self._tally.add(tally)
        self._halted |= tally.goal is not None

    def _next_visit(
        self, thread: int, deadline: float, stop: Callable[[], bool]
    ) -> Callable[[], None] | None:
        with self._turn:
            while True:
                late = time.monotonic() > deadline or self._store.is_due
                if stop() or (late and self._tally.generated):
                    return None
                if choice := self._scheduler.choose(self._busy):
                    return self._prepare(thread, *choice, stop)
                if not self._busy:
                    return None
                self._turn.wait()

    def _prepare(
        self, thread: int, number: int, bound: int, stop: Callable[[], bool]
    ) -> Callable[[], None]:
        capacity, size = self.limits.capacity(self.closed.count), self.closed.piles[number].count
        visitor = self._visitor(thread, capacity)
        self._busy.add(number)
        if size > split_size(capacity):
            pieces = self.closed.pieces(number)
            return lambda: self._apply(number, visitor.split_stored(pieces), None)
        table, unloaded = self.closed.lend(number, capacity)
        seeds = self.open.take(number, capacity // 2, bound + self.problem.ahead)
        batch = 8 + self.closed.count // 256  # small while the order of expansion still matters
        job = Job(number, self.ranges, table, unloaded, seeds, bound, self._best, batch)
        return lambda: self._apply(number, visitor.visit(job, stop), job)

    def _visitor(self, thread: int, capacity: int) -> Visitor:
        visitor = self._visitors[thread]
        if visitor is None or visitor.capacity != capacity:
            visitor = self._visitors[thread] = Visitor(self.problem, capacity, self._piles.cut)
        return visitor

    def _apply(self, number: int, outcome: Outcome, job: Job | None) -> None:
        with self._turn:
            if outcome.split_off:
                self.closed.clear(number)
            self.closed.add(number, outcome.closed)
            if job:
                self.closed.give_back(number, job.table, outcome.closed)
            for bound, pieces in outcome.split_off:
                self.ranges = self.ranges.split(bound)
                self.closed.add_range(pieces)
                self.open.add_range()
            for address, layer, pieces in outcome.mail:
                if address >= 0:
                    self.open.add(layer, address, pieces)
                else:
                    self.outbox.append((address, layer, pieces))
            self._count(outcome.tally)
            self._busy.remove(number)
            self._turn.notify_all()

    def trace(self, record: list[int]) -> list[list[int]]:
        """The record's ancestors, nearest first, for as long as they are closed here."""
        return trace_back(self.problem, self.ranges, self._closed_records, record)

    def _closed_records(self, number: int) -> States:
        pile = self.closed.piles[number]
        return unpack(
            self.closed.pieces(number), np.empty((pile.count, self._piles.width), np.uint64)
        )
