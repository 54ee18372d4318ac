"""One thread's visit to one key range. It touches nothing that is shared."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from extsearch.engine import expansion
from extsearch.engine.expansion import Task, Work, expand_range
from extsearch.engine.labels import MAX_COST, costs_in
from extsearch.engine.order import LAST_LAYER, LAYER_BITS
from extsearch.engine.problem import Problem
from extsearch.engine.ranges import Ranges, middle_bound
from extsearch.engine.routing import partition, settle
from extsearch.engine.table import SIZE, Table, update_index
from extsearch.errors import ResourceError
from extsearch.kernels import FAILED, States
from storage.piles import Piece, count_of, stream, unpack

Mail = tuple[int, int, list[Piece]]  # a range's number or `~index` of a shard; a layer; records

_SAMPLE = 256
_CALL_SECONDS = 0.01  # between looks at the clock


@dataclass
class Tally:
    expanded: int = 0
    generated: int = 0
    evaluated: int = 0
    h_sum: int = 0
    goal: list[int] | None = None  # the record of a goal cheaper than any before

    def add(self, other: "Tally") -> None:
        self.expanded += other.expanded
        self.generated += other.generated
        self.evaluated += other.evaluated
        self.h_sum += other.h_sum
        goals = filter(None, (self.goal, other.goal))
        self.goal = min(goals, key=lambda record: costs_in(record[-1])[0], default=None)


@dataclass(frozen=True)
class Job:
    number: int  # of the range
    ranges: Ranges
    table: Table
    unloaded: list[Piece] | None  # the closed records, unless the table has them
    seeds: list[Piece]
    bound: int
    best: int  # the cost of the best solution so far
    batch: int


@dataclass
class Outcome:
    tally: Tally = field(default_factory=Tally)
    mail: list[Mail] = field(default_factory=list)
    closed: list[Piece] = field(default_factory=list)  # new records, or after a split all of them
    upper: list[Piece] = field(default_factory=list)  # the closed records that split off
    split_at: States | None = None


def split_size(capacity: int) -> int:
    """A range with more closed records than this is split."""
    return capacity * 3 // 4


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
        self._mail = np.empty((room, words + 1), np.uint64)  # first the seeds, then what is sent
        self._groups = np.empty((room, 2), np.int64)

    def visit(self, job: Job, stop: Callable[[], bool]) -> Outcome:
        table = job.table
        if job.unloaded is not None:
            table.reset(len(unpack(job.unloaded, table.records)))
        known = int(table.counts[SIZE])
        update_index(self._shape, table, known)
        place = job.ranges.place_of(job.number)
        outcome = Outcome(self._expand(job, place, self.capacity - known, stop))
        outcome.mail = self._send(table, job.ranges, place)
        if table.counts[SIZE] > split_size(self.capacity):
            self.split(lambda: [table.filled], outcome)
            table.reset(sum(map(count_of, outcome.closed)))
        else:
            outcome.closed = self._cut(table.filled[known:])
        return outcome

    def _expand(self, job: Job, place: int, room: int, stop: Callable[[], bool]) -> Tally:
        problem, fresh, work = self.problem, self._fresh, self._work
        seeds = unpack(job.seeds, self._mail)
        fresh.reset()
        work.reset(job.best)
        batch, evaluate = min(job.batch, self._batch), problem.evaluate or problem.expand
        span = job.ranges.bounds[place : place + 2]
        task = Task(
            problem.expand.handle,
            evaluate.handle,
            problem.branching,
            batch,
            job.bound,
            problem.share,
            span,
        )
        burst, size, done = batch * problem.branching, 0, 0
        while True:
            update_index(self._shape, fresh, max(2 * size, 8 * len(seeds)) + burst)
            until, began = min(done + self._pace, room), time.monotonic()
            why = expand_range(
                self._shape, job.table, fresh, work, problem.order, task, seeds, until
            )
            size, done = int(fresh.counts[SIZE]), int(work.tally[expansion.EXPANSIONS])
            if time.monotonic() - began > 4 * _CALL_SECONDS:
                self._pace = max(self._pace // 4, 1)
            elif time.monotonic() - began < _CALL_SECONDS and done == until < room:
                self._pace *= 2
            full = done == room or size + burst > len(fresh.records)
            if why != expansion.PAUSED or full or stop():
                break
        if why == expansion.KERNEL_FAILED:
            (problem.expand if problem.expand.errors else evaluate).check(FAILED)
        if why == expansion.TOO_COSTLY:
            raise ResourceError(f"a path costs more than {MAX_COST:,}, the most that can be stored")
        assert work.tally[expansion.ADMITTED] == len(seeds), "a seed would be lost"
        expanded, generated, evaluated, h_sum = work.tally[expansion.EXPANSIONS :].tolist()
        goal = work.goal.tolist() if why == expansion.FOUND_GOAL else None
        return Tally(expanded, generated, evaluated, h_sum, goal)

    def _send(self, closed: Table, ranges: Ranges, place: int) -> list[Mail]:
        tables, order = (closed, self._fresh), self.problem.order
        count = settle(
            self._shape,
            *tables,
            self._work,
            order,
            self.problem.share,
            ranges.bounds,
            place,
            self._mail,
            self._groups,
        )
        mail, start = [], 0
        for address, end in self._groups[:count].tolist():
            place = address >> LAYER_BITS
            number = ranges.numbers.item(place) if place >= 0 else place
            mail.append((number, address & LAST_LAYER, self._cut(self._mail[start:end])))
            start = end
        return mail

    def sort(self, ranges: Ranges, pieces: list[Piece]) -> Iterator[Mail]:
        """Address records from another shard to the ranges here."""
        fresh, room = self._fresh, len(self._mail)
        for records in stream(pieces, self.problem.words + 1):
            for start in range(0, len(records), room // 2):
                some = records[start : start + room // 2]
                fresh.reset()
                update_index(self._shape, fresh, len(some))
                fresh.records[: len(some)], fresh.counts[SIZE] = some, len(some)
                self._work.status[: len(some)] = expansion.FOREIGN
                yield from self._send(fresh, ranges, 0)

    def split_stored(self, pieces: list[Piece]) -> Outcome:
        """Split a range that is too large to load, as after a resume with less memory."""
        return self.split(lambda: stream(pieces, self.problem.words + 1), Outcome())

    def split(self, chunks: Callable[[], Iterable[States]], outcome: Outcome) -> Outcome:
        samples = [chunk[:: len(chunk) // _SAMPLE + 1, :-1].copy() for chunk in chunks()]
        outcome.split_at = middle_bound(np.concatenate(samples))
        for chunk in chunks():
            upper = self._mail if len(chunk) <= len(self._mail) else np.empty_like(chunk)
            kept = partition(self._shape, chunk, outcome.split_at, upper)
            outcome.closed += self._cut(chunk[:kept])
            outcome.upper += self._cut(upper[: len(chunk) - kept])
        return outcome
