"""The closure test behind every proof. It uses the stored states and their g, and trusts no more.

Each range of members is loaded and expanded. Successors that belong elsewhere wait in a scratch
store, and a second pass looks for them in their own ranges.
"""

import threading
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from humanfriendly import format_size

from extsearch.domain.kernels import States
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.stored_shard import StoredShard
from extsearch.engine.memory import spare_memory
from extsearch.errors import ResourceError
from extsearch.options import Resources
from extsearch_storage.piles import Piece, Pile, Piles
from extsearch_storage.store import Store, StoreLimits

_MARGIN = 48 << 20
_MOST_PENDING = 256 << 20


class Refuted(Exception):
    """The stored states do not show the claim."""


class Address(NamedTuple):
    shard: int
    number: int  # of the range


class Closure(ABC):
    """The two passes. How a range is held in memory is left to a subclass."""

    def __init__(self, problem: Problem, shards: list[StoredShard], scratch: Store) -> None:
        self._problem, self._shards, self._scratch = problem, shards, scratch
        self._share = shards[0].share._replace(shards=len(shards))
        self._largest_range = max(pile.count for shard in shards for pile in shard.closed)
        self._piles = Piles(scratch, b"waiting", problem.layout.width)
        self._waiting: dict[Address, Pile] = defaultdict(self._piles.new)
        self._lock, self._per_thread = threading.Lock(), threading.local()

    def check(self, resources: Resources) -> int:
        """Returns the number of distinct members, or raises Refuted."""
        threads = self._share_out(resources, self._prepare())
        start = self._problem.layout.start_record(self._problem.packed_start(), 0)
        self._post_start(np.array([start], np.uint64))
        ranges = [
            Address(at, number)
            for at, shard in enumerate(self._shards)
            for number in range(len(shard.ranges))
        ]
        members = sum(_for_each(self._expand_members, ranges, threads))
        _for_each(self._find_waiting, list(self._waiting), threads)
        return members

    @abstractmethod
    def _prepare(self) -> int:
        """Compile the kernels, and return the bytes that each thread needs."""

    @abstractmethod
    def _post_start(self, record: States) -> None: ...

    @abstractmethod
    def _expand_members(self, address: Address) -> int:
        """The first pass over a range. Returns the number of its distinct members."""

    @abstractmethod
    def _find_waiting(self, address: Address) -> None: ...

    def _share_out(self, resources: Resources, per_thread: int) -> int:
        spare = spare_memory(resources, _MARGIN)
        if spare < per_thread:
            least = format_size(resources.memory - spare + per_thread + _MARGIN, binary=True)
            raise ResourceError(f"this store needs a --memory of {least} to verify")
        wanted = 1 if self._problem.interpreted else resources.threads
        threads = max(min(wanted, spare * 2 // 3 // per_thread), 1)
        pending = max((spare - threads * per_thread) // 5, StoreLimits().pending)
        self._scratch.allow_pending(min(pending, _MOST_PENDING))
        return threads

    def _members(self, address: Address) -> Iterable[Piece]:
        shard = self._shards[address.shard]
        return self._under_lock(shard.reader.pieces(shard.closed[address.number]))

    def _waiting_for(self, address: Address) -> Iterable[Piece]:
        return self._under_lock(self._piles.pieces(self._waiting[address]))

    def _under_lock(self, pieces: Iterable[Piece]) -> Iterable[Piece]:
        def read_one() -> Piece | None:
            with self._lock:
                return next(source, None)

        source = iter(pieces)
        while (piece := read_one()) is not None:
            yield piece

    def _post(self, parcels: Iterable[tuple[Address, list[Piece]]]) -> None:
        parcels = list(parcels)  # packed before the lock is taken
        with self._lock:
            for address, pieces in parcels:
                self._piles.add(self._waiting[address], pieces)
            if self._scratch.is_due:
                if not self._scratch.on_disk:
                    self._scratch.create()
                self._scratch.commit(wait=False)

    def _misfiled(self) -> Refuted:
        return Refuted("a state is stored in the wrong key range")

    def _missing(self, record: list[int], condition: str = "") -> Refuted:
        board = self._write(record)
        return Refuted(f"a state that the proof needs is not stored{condition}:\n{board}")

    def _write(self, record: list[int]) -> str:
        puzzle = self._problem.puzzle
        return puzzle.write(puzzle.unpack(record[: self._problem.layout.words]))


def _for_each(work: Callable[[Address], Any], ranges: list[Address], threads: int) -> list[Any]:
    if threads == 1 or len(ranges) == 1:
        return [work(address) for address in ranges]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, ranges))
