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
    address_all,
    count_distinct,
    sift_records,
    sift_successors,
)
from extsearch.engine.labels import MAX_COST, costs_in
from extsearch.engine.table import MAX_RECORDS, SIZE, Table, update_index
from extsearch.errors import ResourceError
from extsearch.options import Resources
from extsearch_storage import codec
from extsearch_storage.piles import Pile, Piles, stream, unpack
from extsearch_storage.store import Store, StoreLimits
from extsearch_storage.system import resident_bytes

_MARGIN = 48 << 20
_PLACE_BITS = 32


class Refuted(Exception):
    """The stored states do not show the claim."""


class Closure:
    """A problem with no `evaluate` is a count, which excuses nothing."""

    def __init__(
        self,
        problem: Problem,
        shards: list[StoredShard],
        length: int | None,
        resources: Resources,
        scratch: Store,
    ) -> None:
        """The claim: no solution costs less than `length`. For None, there is no solution."""
        puzzle = self._puzzle = problem.puzzle
        self._shards, self._length, self._scratch = shards, length, scratch
        self._expand, self._evaluate, self._words = problem.expand, problem.evaluate, problem.words
        self._shape = problem.shape
        self._piles = Piles(scratch, b"waiting", puzzle.shape.words + 1)
        self._waiting: dict[tuple[int, int], Pile] = defaultdict(self._piles.new)
        self._lock, self._tables = threading.Lock(), threading.local()
        self._compile()
        self._share_out(resources)

    def _compile(self) -> None:
        """Call each kernel with nothing to do."""
        table = Table.empty(4, self._words)
        self._clear(table)
        nothing, integers = table.filled, np.empty((4, 1), np.int64)
        sift_records(self._shape, table, table, nothing, True)
        arguments = table, table, 0, 1, 1, nothing, integers
        sift_successors(self._shape, self._expand.handle, True, *arguments)
        self._addresses(nothing)
        self._excuse(nothing)
        codec.compile_kernels()

    def _share_out(self, resources: Resources) -> None:
        largest = max(pile.count for shard in self._shards for pile in shard.closed)
        self._capacity = min(
            1 << max(largest, 16 * self._puzzle.shape.branching).bit_length(), MAX_RECORDS
        )
        self._room = max(
            min(self._capacity, 1 << 17), 1 << (16 * self._puzzle.shape.branching).bit_length()
        )
        a_thread = (self._capacity + 4 * self._room) * Table.bytes_a_record(self._words)
        used = resident_bytes(resources.memory // 3) + _MARGIN
        if resources.memory < used + a_thread:
            least = format_size(used + a_thread + _MARGIN, binary=True)
            raise ResourceError(f"this store needs a --memory of {least} to verify")
        kernels = filter(None, (self._expand, self._evaluate))
        wanted = 1 if any(kernel.interpreted for kernel in kernels) else resources.threads
        self._threads = max(min(wanted, (resources.memory - used) * 2 // 3 // a_thread), 1)
        spare = resources.memory - used - self._threads * a_thread
        self._scratch.allow_pending(min(max(spare // 5, StoreLimits().pending), 256 << 20))

    def check(self) -> int:
        """Returns the number of distinct members, or raises Refuted."""
        self._post(np.array([[*self._puzzle.pack(self._puzzle.start), 0]], np.uint64))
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
            self._tables.pair = [Table.empty(n, self._words) for n in (self._capacity, self._room)]
        members, missing = self._tables.pair
        shard = self._shards[at]
        with self._lock:
            pieces = list(shard.reader.pieces(shard.closed[shard.ranges.numbers[place]]))
        records = unpack(pieces, members.records)
        if self._length is not None:  # the others may be the last layer's, and unfinished
            records = records[sum(costs_in(records[:, -1])) < self._length]
            members.records[: len(records)] = records
        members.reset(len(records))
        update_index(self._shape, members, len(members.filled))
        self._clear(missing)
        return members, missing

    def _clear(self, table: Table) -> None:
        table.reset()
        update_index(self._shape, table, len(table.records))

    def _expand_members(self, at: int, place: int) -> int:
        members, missing = self._load(at, place)
        records = members.filled
        if (self._addresses(records) != at << _PLACE_BITS | place).any():
            raise Refuted("a state is stored in the wrong key range")
        if self._evaluate:
            self._judge(records, known=MAX_COST)  # only for goals
        done, branching = 0, self._puzzle.shape.branching
        batch = max(min(256, self._room // 4 // branching), 1)
        states = np.empty((batch * (branching + 1) + 1, self._words), np.uint64)
        integers = np.empty((4, batch * branching + 1), np.int64)
        while done < len(records):
            arguments = members, missing, done, batch, branching, states, integers
            counted = self._length is not None
            done = self._expand.check(
                sift_successors(self._shape, self._expand.handle, counted, *arguments)
            )
            absent = missing.filled
            here = self._addresses(absent) == at << _PLACE_BITS | place
            self._excuse(absent[here])
            self._post(absent[~here])
            self._clear(missing)
        return count_distinct(members)

    def _find_waiting(self, at: int, place: int) -> None:
        members, missing = self._load(at, place)
        for records in stream(self._take_waiting(at, place), self._words + 1):
            for start in range(0, len(records), self._room // 2):
                if missing.counts[SIZE] > self._room // 2:
                    self._excuse(missing.filled)
                    self._clear(missing)
                some = records[start : start + self._room // 2]
                sift_records(self._shape, members, missing, some, self._length is not None)
        self._excuse(missing.filled)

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
                self._shape, records, share, shard.ranges.bounds, at << _PLACE_BITS, addresses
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

    def _judge(self, records: States, known: int = 0) -> Any:
        """Each state's h, which is beyond any length at a dead end. No goal may beat the claim."""
        assert self._evaluate
        estimates = np.concatenate(
            [
                evaluate_all(self._evaluate, records[start : start + 4096, :-1], known)
                for start in range(0, len(records) + 1, 4096)
            ]
        )
        length = self._length
        for record in records[estimates == GOAL].tolist():
            if length is None:
                raise Refuted(f"a goal can be reached:\n{self._write(record)}")
            if (g := costs_in(record[-1])[0]) < length:
                raise Refuted(f"a goal is reached at a cost of {g}:\n{self._write(record)}")
        return np.where(estimates == DEAD_END, 2 * MAX_COST, np.clip(estimates, 0, MAX_COST))

    def _excuse(self, absent: States) -> None:
        """These are reachable, and not stored with so low a g. The claim must not need them."""
        if self._evaluate:
            f = self._judge(absent) + costs_in(absent[:, -1])[0].astype(np.int64)
            absent = absent[f < (2 * MAX_COST if self._length is None else self._length)]
        if len(absent):
            g = f" with g <= {costs_in(absent.item(0, -1))[0]}" if self._length is not None else ""
            board = self._write(absent[0].tolist())
            raise Refuted(f"a state that the proof needs is not stored{g}:\n{board}")

    def _write(self, record: list[int]) -> str:
        return self._puzzle.write(self._puzzle.unpack(record[:-1]))
