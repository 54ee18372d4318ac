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
from extsearch.engine.best_first.directory import Directory
from extsearch.engine.best_first.hash_visit import HashVisitor, split_size
from extsearch.engine.best_first.limits import Limits
from extsearch.engine.best_first.lookahead import look_ahead
from extsearch.engine.best_first.open_list import OpenList
from extsearch.engine.best_first.order import Band, Duplicates
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.ranges import Ranges
from extsearch.engine.best_first.schedule import Schedule
from extsearch.engine.best_first.sorted_visit import SortedVisitor
from extsearch.engine.best_first.tracing import trace_back
from extsearch.engine.best_first.visit import Mail, Outcome, Tally, Visit
from extsearch_storage.piles import Piece, Pile, Piles, stream
from extsearch_storage.store import Store
from extsearch_storage.system import resident_bytes

_OVERRUN = 3.0  # seconds that a visit may outlast its slice
_MANY_BANDS, _THIN_LAYER = 64, 1024


class Shard:
    """Between calls of `work` no visit is under way, so a snapshot then is consistent."""

    def __init__(
        self, problem: Problem, limits: Limits, store: Store, prefix: bytes, saved: Any = None
    ) -> None:
        self.problem, self.limits, self._store = problem, limits, store
        layout = problem.layout
        first = Directory(1, problem.share, Ranges.whole(layout.words), [Pile(1)], [])
        directory = Directory.from_json(saved) if saved else first
        self._piles = Piles(store, prefix, layout.width, directory.piles_created)
        self.ranges = directory.ranges
        self.closed = ClosedSet(self._piles, layout, directory.closed, limits.cache_bytes)
        self.open = OpenList(self._piles, len(self.ranges), directory.open)
        self.outbox: list[Mail] = []  # for other shards
        self._schedule = Schedule(problem.order, self.open, self.closed)
        self._threads = 1 if problem.interpreted else limits.threads
        self._pool = ThreadPoolExecutor(self._threads, "search")
        self._visitors: dict[int, HashVisitor | SortedVisitor] = {}  # by thread
        self._lock = threading.Condition()
        self._checked_out: set[int] = set()
        self._largest_capacity = self._bands = 0
        self._sorts, self._unpurged = directory.is_sorted, directory.unpurged
        # Of the current call of `work`:
        self._band, self._best, self._tally = Band(0), 0, Tally()
        self._halted, self._visits_before = False, 0

    def work(self, band: Band, best: int, seconds: float, stop: Callable[[], bool]) -> Tally:
        """Expand the band's states that can lead to a solution cheaper than `best`.

        Returns when there are none, at a better goal, when the store is due for a commit, or
        when the time is up.
        """
        is_new_band = 0 <= self.open.last_due < band.last
        self._bands += is_new_band
        self._begin(band, best)
        deadline = time.monotonic() + seconds

        def halted() -> bool:
            return self._halted or stop()

        def cut_short() -> bool:
            return halted() or time.monotonic() > deadline + _OVERRUN

        def visit_ranges(thread: int) -> None:
            while visit := self._check_out(deadline, cut_short):
                outcome = self._visitor(thread, visit.capacity).run(visit, cut_short)
                self._check_in(visit, outcome)

        if is_new_band and self.problem.looks_ahead and len(self.ranges) > 1:
            self._on_every_thread(lambda thread: self._look_ahead(thread, halted))
        self._on_every_thread(visit_ranges)
        if len(self.ranges) > 1:
            high_water = self.limits.high_water
            self.closed.shrink_cache(resident_bytes(high_water) - high_water)
        return self._tally

    def _check_out(self, deadline: float, stop: Callable[[], bool]) -> Visit | None:
        """Choose a range, and take its due states. Waits while other threads may post some."""
        with self._lock:
            while True:
                late = time.monotonic() > deadline or self._store.is_due
                if stop() or (late and self.closed.visits > self._visits_before):
                    return None
                if self._unpurged:
                    return self._take(self._unpurged.pop(), self._band)
                if choice := self._schedule.choose(self._checked_out):
                    return self._take(*choice)
                if not self._checked_out:
                    return None
                self._lock.wait()

    def _take(self, number: int, band: Band) -> Visit:
        self._checked_out.add(number)
        capacity, size = self._capacity(), self.closed.piles[number].count
        batch = 8 + self.closed.count // 256  # small while the order of expansion still matters
        visit = Visit(number, self.ranges, capacity, band, self._best, batch)
        visit.must_split = size > split_size(capacity) and band.duplicates != Duplicates.PURGE
        if visit.must_split or self._sorts:
            visit.closed = self.closed.pieces(number, newest_first=True)
        else:
            visit.table, visit.closed = self.closed.lend(number, capacity)
        if not visit.must_split:
            last = band.last + self.problem.early_buckets
            visit.seeds = self.open.take(number, capacity // 2, last)
        return visit

    def _check_in(self, visit: Visit, outcome: Outcome) -> None:
        """Close the states that were expanded, and post their children."""
        with self._lock:
            if outcome.replaces_closed:
                self.closed.clear(visit.number)
            self.closed.add(visit.number, outcome.closed)
            self.closed.note_visit(visit.number)
            if visit.table:
                self.closed.give_back(visit.number, visit.table, outcome.closed)
            for bound, pieces in outcome.split_off:
                self.ranges = self.ranges.split(bound)
                self.closed.add_range(pieces)
                self.open.add_range()
            for address, bucket, pieces in outcome.mail:
                if address >= 0:
                    self.open.add(bucket, address, pieces)
                else:
                    self.outbox.append((address, bucket, pieces))
            self._count(outcome.tally)
            self._checked_out.remove(visit.number)
            self._lock.notify_all()

    def _count(self, tally: Tally) -> None:
        self._tally.add(tally)
        self._halted |= tally.goal is not None

    def _look_ahead(self, thread: int, stop: Callable[[], bool]) -> None:
        band, closed = self._band, self.closed.count
        due = [pile for bucket, _, pile in self.open.piles() if bucket <= band.last]

        def layer() -> Iterable[States]:
            pieces = chain.from_iterable(map(self._piles.pieces, due[thread :: self._threads]))
            return stream(pieces, self._piles.width)

        visitor = self._visitor(thread, self._capacity())
        assert isinstance(visitor, HashVisitor)
        tally = look_ahead(visitor, layer, closed // self._threads, band, self._best, stop)
        with self._lock:
            self._count(tally)

    def _on_every_thread(self, task: Callable[[int], None]) -> None:
        def guarded(thread: int) -> None:
            try:
                task(thread)
            except BaseException:
                with self._lock:
                    self._halted = True
                    self._lock.notify_all()
                raise

        others = range(1, self._threads if len(self.ranges) > 1 else 1)
        helpers = [self._pool.submit(guarded, thread) for thread in others]
        try:
            guarded(0)
        finally:
            for helper in helpers:
                helper.result()

    def _begin(self, band: Band, best: int) -> None:
        if band.duplicates != Duplicates.HASH and not self._sorts:
            self._sorts, self._visitors = True, {}
            self.closed.drop_tables()
        purge_begins = band.duplicates == Duplicates.PURGE and band != self._band
        if purge_begins and not self._unpurged:  # else it was interrupted
            self._unpurged = list(range(len(self.ranges)))
        self._band, self._best, self._tally = band, best, Tally()
        self._halted, self._visits_before = False, self.closed.visits
        self._schedule.begin(band)

    def _capacity(self) -> int:
        """Of a range. It never falls, since that would split every range."""
        if self._sorts:
            capacity = self.limits.sorted_capacity(self.closed.count + self.open.count)
        else:
            capacity = self.limits.capacity(self.closed.count, self._is_for_threads())
        self._largest_capacity = max(self._largest_capacity, capacity)
        return self._largest_capacity

    def _is_for_threads(self) -> bool:
        """Small ranges only add visits where layers are thin, and re-openings where costs vary."""
        is_thin = self._bands > _MANY_BANDS and self.closed.count < _THIN_LAYER * self._bands
        return not (self.problem.interpreted or is_thin or self._band.is_wide)

    def _visitor(self, thread: int, capacity: int) -> HashVisitor | SortedVisitor:
        if thread not in self._visitors or self._visitors[thread].capacity != capacity:
            self._visitors[thread] = (
                SortedVisitor(self.problem, capacity)
                if self._sorts
                else HashVisitor(self.problem, capacity, self._piles.cut)
            )
        return self._visitors[thread]

    def head(self) -> int | None:
        return 0 if self._unpurged else self.open.head  # a purge comes before any bucket

    def sizes(self) -> tuple[int, int]:
        return self.open.count, self.closed.count

    def seed(self, record: list[int], bucket: int) -> None:
        self.open.add(bucket, 0, [np.array([record], np.uint64)])

    def receive(self, pieces: list[Piece]) -> None:
        """Take in open states that another shard has sent."""
        visitor = self._visitor(0, self._capacity())
        for number, bucket, addressed in visitor.address(self.ranges, self._band, pieces):
            self.open.add(bucket, number, addressed)

    def trace(self, record: list[int]) -> list[list[int]]:
        """The record's ancestors, nearest first, for as long as they are closed here."""
        return trace_back(self.problem, self.ranges, self.closed.records, record)

    def snapshot(self) -> dict[str, Any]:
        self._piles.flush()
        return Directory(
            piles_created=self._piles.created,
            share=self.problem.share,
            ranges=self.ranges,
            closed=self.closed.piles,
            open=list(self.open.piles()),
            is_sorted=self._sorts,
            unpurged=self._unpurged,
        ).as_json()

    def close(self) -> None:
        self._pool.shutdown()
