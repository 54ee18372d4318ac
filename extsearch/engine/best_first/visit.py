"""One thread's visit to one key range. It touches nothing that is shared."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from extsearch.domain.kernels import States, raise_failure
from extsearch.engine.best_first import expansion
from extsearch.engine.best_first.expansion import Task, Work, expand_range
from extsearch.engine.best_first.order import LAST_LAYER, LAYER_BITS
from extsearch.engine.best_first.ownership import ALONE, Share
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.ranges import Ranges, quartering_bounds
from extsearch.engine.best_first.routing import partition, settle
from extsearch.engine.best_first.tracing import ancestors_among
from extsearch.engine.labels import MAX_COST, costs_in
from extsearch.engine.table import SIZE, Table, gather, update_index
from extsearch.errors import ResourceError
from extsearch_storage.codec import records_a_block
from extsearch_storage.piles import Piece, count_of, even_parts, stream, unpack

Rows = NDArray[np.int32]  # numbers of records
Mail = tuple[int, int, list[Piece]]  # a range's number or `~index` of a shard; a layer; records

_SAMPLE = 256
_CALL_SECONDS = 0.01  # between looks at the clock


@dataclass
class Tally:
    expanded: int = 0
    generated: int = 0
    evaluated: int = 0
    h_sum: int = 0
    goal: list[list[int]] | None = None  # the best goal yet, then any ancestors not closed

    def add(self, other: "Tally") -> None:
        self.expanded += other.expanded
        self.generated += other.generated
        self.evaluated += other.evaluated
        self.h_sum += other.h_sum
        goals = filter(None, (self.goal, other.goal))
        self.goal = min(goals, key=lambda records: costs_in(records[0][-1])[0], default=None)


@dataclass(frozen=True)
class Job:
    number: int  # of the range
    ranges: Ranges
    table: Table
    unloaded: list[Piece]  # the closed records that the table lacks
    seeds: list[Piece]
    bound: int
    best: int  # the cost of the best solution so far
    batch: int


@dataclass
class Outcome:
    tally: Tally = field(default_factory=Tally)
    mail: list[Mail] = field(default_factory=list)
    closed: list[Piece] = field(default_factory=list)  # new records, or after a split all it keeps
    split_off: list[tuple[States, list[Piece]]] = field(default_factory=list)  # from each bound on


def split_size(capacity: int) -> int:
    """A range with more closed records than this is split."""
    return capacity * 7 // 8


class Visitor:
    def __init__(self, problem: Problem, capacity: int, cut: Callable[[States], list[Piece]]):
        self.problem, self.capacity, self._cut = problem, capacity, cut
        self._shape, words, room = problem.shape, problem.words, 2 * capacity
        self._batch = max(
            min(1024 if problem.interpreted else 128, capacity // 4 // problem.branching), 1
        )
        self._pace = 1 if problem.interpreted else 4096  # expansions a call
        self._fresh = Table.empty(room, words)
        self._work = Work.empty(room, words, self._batch, problem.branching)
        self._block = np.empty((records_a_block(words + 1), words + 1), np.uint64)
        self._rows = np.empty(max(room, len(self._block)), np.int32)
        self._groups = np.empty((room + 2, 2), np.int64)

    def visit(self, job: Job, stop: Callable[[], bool]) -> Outcome:
        table, known = job.table, self._load(job.table, job.unloaded)
        place = job.ranges.place_of(job.number)
        outcome = Outcome(self._expand(job, self.problem.share, place, self.capacity - known, stop))
        expanded, outcome.mail = self._settle(job.ranges, place)
        if known + len(expanded) > split_size(self.capacity):
            gather(self._shape, self._fresh.records, expanded, table.records[known:])
            table.reset()
            self._split(lambda: [table.records[: known + len(expanded)]], outcome)
        else:
            outcome.closed = self._pieces(self._fresh.records, expanded)
        return outcome

    def look_ahead(self, seeds: States, bound: int, best: int, stop: Callable[[], bool]) -> Tally:
        """Expand from the seeds as if nothing were closed, until the fresh table is full."""
        words, fresh = self.problem.words, self._fresh
        nothing = Table.empty(4, words)
        self._load(nothing, [])
        job = Job(0, Ranges.whole(words), nothing, [], [seeds], bound, best, self._batch)
        tally = self._expand(job, ALONE, 0, len(fresh.records), stop)
        while tally.goal and (more := ancestors_among(self.problem, fresh.filled, tally.goal[-1])):
            tally.goal += more
        return tally

    def _load(self, table: Table, pieces: list[Piece]) -> int:
        size = len(table.filled)
        table.counts[SIZE] = size = size + len(unpack(pieces, table.records[size:]))
        update_index(self._shape, table, size)
        return size

    def _expand(
        self, job: Job, share: Share, place: int, room: int, stop: Callable[[], bool]
    ) -> Tally:
        problem, fresh, work, shape = self.problem, self._fresh, self._work, self._shape
        batch, evaluate = min(job.batch, self._batch), problem.evaluate or problem.expand
        handles = problem.expand.handle, evaluate.handle
        span = job.ranges.bounds[place : place + 2]
        task = Task(*handles, problem.branching, batch, job.bound, share, span)
        burst, size, done = batch * problem.branching, 0, 0

        def run(seeds: States, until: int) -> int:
            work.tally[expansion.ADMITTED] = 0
            why = expand_range(shape, job.table, fresh, work, problem.order, task, seeds, until)
            assert work.tally[expansion.ADMITTED] == len(seeds), "a seed would be lost"
            return why

        fresh.reset()
        work.reset(job.best)
        update_index(shape, fresh, 4 * sum(map(count_of, job.seeds)) + burst)
        for piece in job.seeds:
            run(unpack([piece], self._block) if isinstance(piece, bytes) else piece, 0)
        while True:
            until, began = min(done + self._pace, room), time.monotonic()
            why = run(self._block[:0], until)
            size, done = int(fresh.counts[SIZE]), int(work.tally[expansion.EXPANSIONS])
            if time.monotonic() - began > 4 * _CALL_SECONDS:
                self._pace = max(self._pace // 4, 1)
            elif time.monotonic() - began < _CALL_SECONDS and done == until < room:
                self._pace *= 2
            is_full = done == room or size + burst > len(fresh.records)
            if why != expansion.PAUSED or is_full or stop():
                break
            if done < until:  # the index is full
                update_index(shape, fresh, 3 * size + burst)
        if why == expansion.KERNEL_FAILED:
            raise_failure(problem.expand, evaluate)
        if why == expansion.TOO_COSTLY:
            raise ResourceError(f"a path costs more than {MAX_COST:,}, the most that can be stored")
        expanded, generated, evaluated, h_sum = work.tally[expansion.EXPANSIONS :].tolist()
        goal = [work.goal.tolist()] if why == expansion.FOUND_GOAL else None
        return Tally(expanded, generated, evaluated, h_sum, goal)

    def _settle(self, ranges: Ranges, place: int) -> tuple[Rows, list[Mail]]:
        """The fresh records that were expanded, and the open ones as mail."""
        problem, fresh, rows = self.problem, self._fresh, self._rows
        arguments = problem.order, problem.share, ranges.bounds, place, rows, self._groups
        groups = self._groups[: settle(self._shape, fresh, self._work, *arguments)].tolist()
        mail = []
        for (_, start), (address, end) in pairwise(groups[1:]):
            place = address >> LAYER_BITS
            number = ranges.numbers.item(place) if place >= 0 else place
            mail.append(
                (number, address & LAST_LAYER, self._pieces(fresh.records, rows[start:end]))
            )
        return rows[: groups[0][1]], mail

    def _pieces(self, records: States, rows: Rows) -> list[Piece]:
        pieces: list[Piece] = []
        for part in even_parts(rows, len(self._block)):
            gather(self._shape, records, part, self._block)
            pieces += self._cut(self._block[: len(part)])
        return pieces

    def sort(self, ranges: Ranges, pieces: list[Piece]) -> Iterator[Mail]:
        """Address records from another shard to the ranges here."""
        fresh = self._fresh
        for records in stream(pieces, self.problem.words + 1):
            for some in even_parts(records, len(fresh.records)):
                fresh.reset()
                update_index(self._shape, fresh, len(some))
                fresh.records[: len(some)], fresh.counts[SIZE] = some, len(some)
                self._work.status[: len(some)] = expansion.FOREIGN
                yield from self._settle(ranges, 0)[1]

    def split_stored(self, pieces: list[Piece]) -> Outcome:
        """Split a range that is too large to load, as after a resume with less memory."""
        return self._split(lambda: stream(pieces, self.problem.words + 1), Outcome())

    def _split(self, chunks: Callable[[], Iterable[States]], outcome: Outcome) -> Outcome:
        samples = [chunk[:: len(chunk) // _SAMPLE + 1, :-1].copy() for chunk in chunks()]
        bounds = quartering_bounds(np.concatenate(samples))
        outcome.split_off = [(bound, []) for bound in bounds]
        parts = [outcome.closed, *(pieces for _, pieces in outcome.split_off)]
        starts = np.array([np.zeros_like(bounds[0]), *bounds])
        for chunk in chunks():
            places = np.empty(len(chunk), np.int32)
            partition(self._shape, chunk, starts, places, self._rows, self._groups)
            ends = pairwise([0, *self._groups[: len(parts), 1].tolist()])
            for pieces, (start, end) in zip(parts, ends, strict=True):
                pieces += self._pieces(chunk, self._rows[start:end])
        return outcome
