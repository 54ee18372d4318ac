"""The closure test behind every proof. It uses the stored states and their g, and trusts no more.

Each range of members is loaded and expanded. Successors that belong elsewhere wait in a scratch
store, and a second pass looks for them in their own ranges.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from humanfriendly import format_size

from extsearch.domain.kernels import DEAD_END, GOAL, States, evaluate_all
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.stored_shard import StoredShard
from extsearch.engine.certificate.membership import (
    Batch,
    address_all,
    count_distinct,
    find_missing,
    find_missing_successors,
)
from extsearch.engine.memory import spare_memory
from extsearch.engine.records import MAX_COST, MAX_H
from extsearch.engine.table import MAX_RECORDS, SIZE, Table, update_index
from extsearch.errors import ResourceError
from extsearch.options import Resources
from extsearch_storage import codec
from extsearch_storage.piles import Pile, Piles, stream, unpack
from extsearch_storage.store import Store, StoreLimits

_MARGIN = 48 << 20
_PLACE_BITS = 32
_NEVER = 4 * MAX_COST  # the h of a dead end


class Refuted(Exception):
    """The stored states do not show the claim."""


class Closure:
    """A problem with no `evaluate` is a count, in which every state is needed."""

    def __init__(
        self,
        problem: Problem,
        shards: list[StoredShard],
        length: int | None,
        resources: Resources,
        scratch: Store,
    ) -> None:
        """The claim: no solution costs less than `length`. For None, there is no solution."""
        self._puzzle = problem.puzzle
        self._shards, self._length, self._scratch = shards, length, scratch
        self._problem, self._expand, self._evaluate = problem, problem.expand, problem.evaluate
        self._layout, self._template = problem.layout, problem.template
        self._piles = Piles(scratch, b"waiting", self._layout.width)
        self._waiting: dict[tuple[int, int], Pile] = defaultdict(self._piles.new)
        self._lock, self._tables = threading.Lock(), threading.local()
        self._compile()
        self._share_out(resources)

    def _compile(self) -> None:
        """Call each kernel with nothing to do."""
        table = Table.empty(4, self._layout)
        self._clear(table)
        nothing, batch = table.filled, Batch.empty(1, self._layout.words, 1)
        find_missing(self._template, table, table, nothing, True)
        find_missing_successors(self._template, table, table, self._expand.handle, batch, 0, True)
        self._addresses(nothing)
        self._require_needless(nothing)
        codec.compile_kernels()

    def _share_out(self, resources: Resources) -> None:
        largest = max(pile.count for shard in self._shards for pile in shard.closed)
        self._capacity = min(
            1 << max(largest, 16 * self._puzzle.shape.branching).bit_length(), MAX_RECORDS
        )
        self._room = max(
            min(self._capacity, 1 << 17), 1 << (16 * self._puzzle.shape.branching).bit_length()
        )
        per_thread = (self._capacity + 4 * self._room) * Table.bytes_per_record(self._layout.width)
        used = resources.memory - spare_memory(resources, _MARGIN)
        if resources.memory < used + per_thread:
            least = format_size(used + per_thread + _MARGIN, binary=True)
            raise ResourceError(f"this store needs a --memory of {least} to verify")
        wanted = 1 if self._problem.interpreted else resources.threads
        self._threads = max(min(wanted, (resources.memory - used) * 2 // 3 // per_thread), 1)
        spare = resources.memory - used - self._threads * per_thread
        self._scratch.allow_pending(min(max(spare // 5, StoreLimits().pending), 256 << 20))

    def check(self) -> int:
        """Returns the number of distinct members, or raises Refuted."""
        start = self._layout.start_record(list(self._puzzle.pack(self._puzzle.start)), 0)
        self._post(np.array([start], np.uint64))
        ranges = [
            (at, place) for at, s in enumerate(self._shards) for place in range(len(s.ranges))
        ]
        members = sum(self._for_each(self._expand_members, ranges))
        self._for_each(self._find_waiting, list(self._waiting))
        return members

    def _for_each(
        self, work: Callable[[int, int], Any], ranges: list[tuple[int, int]]
    ) -> list[Any]:
        if self._threads == 1 or len(ranges) == 1:
            return [work(*address) for address in ranges]
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(work, *zip(*ranges, strict=True)))

    def _load(self, at: int, place: int) -> tuple[Table, Table]:
        """A range's members, and an empty table for the states that are not among them."""
        if not hasattr(self._tables, "pair"):
            self._tables.pair = [Table.empty(n, self._layout) for n in (self._capacity, self._room)]
        members, missing = self._tables.pair
        shard = self._shards[at]
        with self._lock:
            pieces = list(shard.reader.pieces(shard.closed[shard.ranges.numbers[place]]))
        records = unpack(pieces, members.records)
        if self._length is not None:  # the others may be the last layer's, and unfinished
            records = records[sum(self._layout.costs(records)) < self._length]
            members.records[: len(records)] = records
        members.reset(len(records))
        update_index(self._template, members, len(members.filled))
        self._clear(missing)
        return members, missing

    def _clear(self, table: Table) -> None:
        table.reset()
        update_index(self._template, table, len(table.records))

    def _expand_members(self, at: int, place: int) -> int:
        members, missing = self._load(at, place)
        records = members.filled
        if (self._addresses(records) != at << _PLACE_BITS | place).any():
            raise Refuted("a state is stored in the wrong key range")
        if self._evaluate:
            self._estimates(records, known=MAX_H)  # only for goals
        self._problem.audit(records)
        done, branching, with_g = 0, self._problem.branching, self._length is not None
        size = max(min(256, self._room // 4 // branching), 1)
        batch = Batch.empty(size, self._layout.words, branching)
        while done < len(records):
            arguments = self._template, members, missing, self._expand.handle, batch, done, with_g
            done = self._expand.check(find_missing_successors(*arguments))
            absent = missing.filled
            here = self._addresses(absent) == at << _PLACE_BITS | place
            self._require_needless(absent[here])
            self._post(absent[~here])
            self._clear(missing)
        return count_distinct(members)

    def _find_waiting(self, at: int, place: int) -> None:
        members, missing = self._load(at, place)
        for records in stream(self._take_waiting(at, place), self._layout.width):
            for start in range(0, len(records), self._room // 2):
                if missing.counts[SIZE] > self._room // 2:
                    self._require_needless(missing.filled)
                    self._clear(missing)
                some = records[start : start + self._room // 2]
                find_missing(self._template, members, missing, some, self._length is not None)
        self._require_needless(missing.filled)

    def _take_waiting(self, at: int, place: int) -> Iterator[Any]:
        pieces = self._piles.pieces(self._waiting[at, place])
        while True:
            with self._lock:
                piece = next(pieces, None)
            if piece is None:
                return
            yield piece

    def _addresses(self, records: States) -> Any:
        addresses = np.empty(len(records), np.int64)
        for at, shard in enumerate(self._shards):
            share = self._shards[0].share._replace(shard=at, shards=len(self._shards))
            address_all(
                self._template, records, share, shard.ranges.bounds, at << _PLACE_BITS, addresses
            )
        return addresses

    def _post(self, records: States) -> None:
        addresses = self._addresses(records)
        order = np.argsort(addresses, kind="stable")
        targets, starts = np.unique(addresses[order], return_index=True)
        groups = [self._piles.cut(group) for group in np.split(records[order], starts[1:])]
        with self._lock:
            for target, pieces in zip(targets.tolist(), groups, strict=False):
                self._piles.add(self._waiting[divmod(target, 1 << _PLACE_BITS)], pieces)
            if self._scratch.is_due:
                if not self._scratch.on_disk:
                    self._scratch.create()
                self._scratch.commit(wait=False)

    def _estimates(self, records: States, known: int = 0) -> Any:
        """Each state's h, which is beyond any length at a dead end. No goal may beat the claim."""
        assert self._evaluate
        estimates = np.concatenate(
            [
                evaluate_all(
                    self._evaluate, records[start : start + 4096, : self._layout.words], known
                )
                for start in range(0, len(records) + 1, 4096)
            ]
        )
        length = self._length
        for record in records[estimates == GOAL].tolist():
            if length is None:
                raise Refuted(f"a goal can be reached:\n{self._write(record)}")
            if (g := self._layout.costs(record)[0]) < length:
                raise Refuted(f"a goal is reached at a cost of {g}:\n{self._write(record)}")
        return np.where(estimates == DEAD_END, _NEVER, np.clip(estimates, 0, MAX_H))

    def _require_needless(self, absent: States) -> None:
        """These are reachable, and not stored with so low a g. The claim must not need them."""
        self._problem.audit(absent)
        if self._evaluate:
            f = self._estimates(absent) + self._layout.costs(absent)[0]
            absent = absent[f < (_NEVER if self._length is None else self._length)]
        if len(absent):
            g = f" with g <= {self._layout.costs(absent[0])[0]}" if self._length is not None else ""
            board = self._write(absent[0].tolist())
            raise Refuted(f"a state that the proof needs is not stored{g}:\n{board}")

    def _write(self, record: list[int]) -> str:
        return self._puzzle.write(self._puzzle.unpack(record[: self._layout.words]))
