"""A visit that finds duplicates in hash tables, and also expands the children in its range."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from extsearch.domain.kernels import States, raise_failure
from extsearch.engine.best_first import expansion
from extsearch.engine.best_first.expansion import Scope, Scratch, expand_range
from extsearch.engine.best_first.order import Band
from extsearch.engine.best_first.ownership import ALONE
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.ranges import Ranges, quartering_bounds
from extsearch.engine.best_first.routing import PARCEL_FIELDS, partition, settle
from extsearch.engine.best_first.tracing import ancestors_among
from extsearch.engine.best_first.visit import Mail, Outcome, Tally, Visit
from extsearch.engine.pace import Pace
from extsearch.engine.records import Layout
from extsearch.engine.table import SIZE, Table, gather, update_index
from extsearch_storage.codec import records_per_block
from extsearch_storage.piles import Piece, count_of, even_parts, stream, unpack

Rows = NDArray[np.int32]  # numbers of records

_SAMPLE = 256


def split_size(capacity: int) -> int:
    """A range with more closed records than this is split."""
    return capacity * 7 // 8


class HashVisitor:
    def __init__(self, problem: Problem, capacity: int, cut: Callable[[States], list[Piece]]):
        """`capacity` is in closed records, and `cut` makes pieces for piles."""
        self.problem, self.capacity, self._cut = problem, capacity, cut
        self._layout, self._template, room = problem.layout, problem.template, 2 * capacity
        largest_batch = 1024 if problem.interpreted else 128
        self._batch = max(min(largest_batch, capacity // 4 // problem.branching), 1)
        self._pace = Pace(1 if problem.interpreted else 4096)
        self._fresh = Table.empty(room, self._layout)
        self._scratch = Scratch.empty(room, self._layout, self._batch, problem.branching)
        width = self._layout.width
        self._block = np.empty((records_per_block(width), width), np.uint64)
        self._rows = np.empty(max(room, len(self._block)), np.int32)
        self._parcels = np.empty((room + 4, PARCEL_FIELDS), np.int64)

    def run(self, visit: Visit, stop: Callable[[], bool]) -> Outcome:
        """Load the range, expand what is due in it, address the rest, and split it when full."""
        if not (table := visit.table):  # as after a resume with less memory
            closed = list(visit.closed)
            return self._split(lambda: stream(closed, self._layout.width), Outcome())
        known = self._load(table, visit.closed)
        place = visit.ranges.place_of(visit.number)
        scope = self._scope(visit.band, visit.ranges.bounds[place : place + 2], visit.batch)
        tally = self._expand(table, scope, visit.seeds, visit.best, self.capacity - known, stop)
        self.problem.audit(self._fresh.filled)
        expanded, mail = self._settle(visit.ranges, place, visit.band)
        if known + len(expanded) <= split_size(self.capacity):
            return Outcome(tally, mail, self._pieces(self._fresh.records, expanded))
        gather(self._template, self._fresh.records, expanded, table.records[known:])
        table.reset()
        return self._split(lambda: [table.records[: known + len(expanded)]], Outcome(tally, mail))

    def look_ahead(self, seeds: States, band: Band, best: int, stop: Callable[[], bool]) -> Tally:
        """Expand from the seeds as if nothing were closed, until the fresh table is full."""
        fresh, nothing = self._fresh, Table.empty(4, self._layout)
        self._load(nothing, [])
        scope = self._scope(band, Ranges.whole(self._layout.words).bounds, self._batch)
        scope = scope._replace(share=ALONE)
        tally = self._expand(nothing, scope, [seeds], best, len(fresh.records), stop)
        while tally.goal and (more := ancestors_among(self.problem, fresh.filled, tally.goal[-1])):
            tally.goal += more
        return tally

    def address(self, ranges: Ranges, band: Band, pieces: list[Piece]) -> Iterator[Mail]:
        """Address records from another shard to the ranges here."""
        fresh = self._fresh
        for records in stream(pieces, self._layout.width):
            for some in even_parts(records, len(fresh.records)):
                fresh.reset()
                update_index(self._template, fresh, len(some))
                fresh.records[: len(some)], fresh.counts[SIZE] = some, len(some)
                self._scratch.status[: len(some)] = expansion.FOREIGN
                yield from self._settle(ranges, 0, band)[1]

    def _load(self, table: Table, pieces: Iterable[Piece]) -> int:
        size = len(table.filled)
        table.counts[SIZE] = size = size + len(unpack(pieces, table.records[size:]))
        update_index(self._template, table, size)
        return size

    def _scope(self, band: Band, span: States, batch: int) -> Scope:
        problem = self.problem
        handles = problem.expand.handle, (problem.evaluate or problem.expand).handle
        sizes = problem.branching, min(batch, self._batch)
        return Scope(problem.order, band, problem.share, span, *handles, *sizes)

    def _expand(
        self,
        closed: Table,
        scope: Scope,
        seeds: list[Piece],
        best: int,
        most: int,
        stop: Callable[[], bool],
    ) -> Tally:
        """Fill the fresh table, with at most so many expansions."""
        fresh, counters, template = self._fresh, self._scratch.counters, self._template
        burst, done = scope.batch * scope.branching, 0

        def run(seeds: States, until: int) -> int:
            counters[expansion.ADMITTED] = 0
            why = expand_range(template, closed, fresh, self._scratch, scope, seeds, until)
            assert counters[expansion.ADMITTED] == len(seeds), "a seed would be lost"
            return why

        fresh.reset()
        self._scratch.reset(best)
        update_index(template, fresh, 4 * sum(map(count_of, seeds)) + burst)
        for piece in seeds:
            run(unpack([piece], self._block) if isinstance(piece, bytes) else piece, 0)
        while True:
            until, began = min(done + self._pace.expansions, most), time.monotonic()
            why = run(self._block[:0], until)
            size, done = int(fresh.counts[SIZE]), int(counters[expansion.EXPANSIONS])
            self._pace.adjust(began, used_up=done == until < most)
            is_full = done == most or size + burst > len(fresh.records)
            if why != expansion.PAUSED or is_full or stop():
                return self._tally(why)
            if done < until:  # the index is full
                update_index(template, fresh, 3 * size + burst)

    def _tally(self, why: int) -> Tally:
        problem, counters = self.problem, self._scratch.counters.tolist()
        if why == expansion.KERNEL_FAILED:
            raise_failure(problem.expand, problem.evaluate or problem.expand)
        if why == expansion.LABEL_TOO_NARROW:
            raise problem.wider()
        tally = Tally(*counters[expansion.EXPANSIONS :])
        if why == expansion.FOUND_GOAL:
            goal, cost = self._scratch.goal.tolist(), counters[expansion.BEST]
            return replace(tally, goal=[goal], goal_cost=cost)
        return tally

    def _settle(self, ranges: Ranges, place: int, band: Band) -> tuple[Rows, list[Mail]]:
        """The fresh records that were expanded, and the open ones as mail."""
        fresh, rows, scope = self._fresh, self._rows, self._scope(band, ranges.bounds, 0)
        count = settle(self._template, fresh, self._scratch, scope, place, rows, self._parcels)
        parcels, mail = self._parcels[:count].tolist(), []
        for (start, _, _), (end, place, bucket) in pairwise(parcels[1:]):
            number = ranges.numbers.item(place) if place >= 0 else place
            mail.append((number, bucket, self._pieces(fresh.records, rows[start:end])))
        return rows[: parcels[0][0]], mail

    def _pieces(self, records: States, rows: Rows) -> list[Piece]:
        pieces: list[Piece] = []
        for part in even_parts(rows, len(self._block)):
            gather(self._template, records, part, self._block)
            pieces += self._cut(self._block[: len(part)])
        return pieces

    def _split(self, chunks: Callable[[], Iterable[States]], outcome: Outcome) -> Outcome:
        """Share out all of a range's closed records between it and up to three new ranges."""
        words = self._layout.words
        samples = [chunk[:: len(chunk) // _SAMPLE + 1, :words].copy() for chunk in chunks()]
        keys = sorted(np.concatenate(samples).tolist())
        distinct = 1 + sum(left != right for left, right in pairwise(keys))
        if distinct <= len(keys) // 2:  # a few states, re-opened again and again
            cheapest = _cheapest(self._layout, chunks())
            return self._split(lambda: [cheapest], outcome)
        bounds = quartering_bounds(keys)
        outcome.replaces_closed, outcome.split_off = True, [(bound, []) for bound in bounds]
        parts = [outcome.closed, *(pieces for _, pieces in outcome.split_off)]
        starts = np.array([np.zeros(words, np.uint64), *bounds])
        for chunk in chunks():
            places, rows = np.empty((2, len(chunk)), np.int32)
            partition(self._template, chunk, starts, places, rows, self._parcels)
            ends = pairwise([0, *self._parcels[: len(parts), 0].tolist()])
            for pieces, (start, end) in zip(parts, ends, strict=True):
                pieces += self._pieces(chunk, rows[start:end])
        return outcome


def _cheapest(layout: Layout, chunks: Iterable[States]) -> States:
    """Each state's record of least g."""
    kept = np.empty((0, layout.width), np.uint64)
    for chunk in chunks:
        kept = np.concatenate([kept, chunk])
        kept = kept[np.argsort(layout.costs(kept)[0], kind="stable")]
        kept = kept[np.sort(np.unique(kept[:, : layout.words], axis=0, return_index=True)[1])]
    return kept
