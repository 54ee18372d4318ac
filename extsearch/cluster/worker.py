"""What runs on a Dask worker: the same Shard as on one machine, and the mail between shards."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from extsearch.cluster.shard_store import PILES, commit_snapshot, read_snapshot, shard_folder
from extsearch.domain.puzzle import Puzzle
from extsearch.engine.best_first.opening import open_shard
from extsearch.engine.best_first.order import Band
from extsearch.engine.best_first.ownership import Share
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.visit import Tally
from extsearch.errors import InputError
from extsearch.puzzles import registry
from extsearch.runs.checkpoint import Checkpoint, Shards
from extsearch.runs.searches import heuristic_for
from extsearch.runs.settings import Settings
from extsearch_storage import codec
from extsearch_storage.environment import Environment
from extsearch_storage.piles import Piece, count_of, pack_blocks
from extsearch_storage.store import Store, StoreLimits, open_environment

_FOR_MAIL = 24 << 20  # of --memory, for batches on their way

_servers: dict[str, "ShardServer"] = {}  # by the name of their shards
_being_read: dict[str, dict[int, Environment]] = defaultdict(dict)  # by name and index
_turn = threading.RLock()  # a worker may have several threads


@dataclass(frozen=True)
class ShardSetup:
    """What a worker needs to open its shard."""

    index: int
    shards: Shards
    main: Path  # the main store's folder
    puzzle: Puzzle[Any]
    description: dict[str, Any]  # of the puzzle, as the client has it
    checkpoint: Checkpoint
    settings: Settings


class Round(NamedTuple):
    """The arguments of `Shard.work`."""

    band: Band
    best: int
    seconds: float


@dataclass(frozen=True)
class ShardReport:
    """How a shard stands after a round."""

    tally: Tally
    head: int | None  # mail that waits to be collected included
    open: int
    closed: int
    busy: bool  # has states that are due
    mail: dict[int, int]  # bytes for each other shard
    commit_due: bool


def require_same_puzzle(puzzle: Puzzle[Any], description: dict[str, Any]) -> None:
    """A user's file is run again on each worker, where it may find other data.

    Any other definition is sent as it is.
    """
    own = getattr(puzzle, "puzzle", puzzle)  # under a heuristic of the user's
    is_run_again = isinstance(getattr(getattr(own, "family", own), "rules", None), ModuleType)
    if is_run_again and registry.describe(puzzle) != description:
        raise InputError(
            "the puzzle's definition comes out differently on a worker: give the workers the "
            "same modules, data files and PYTHONHASHSEED (Dask's default is 6640)"
        )


class ShardServer:
    def __init__(self, setup: ShardSetup) -> None:
        self.index, shards, checkpoint = setup.index, setup.shards, setup.checkpoint
        require_same_puzzle(setup.puzzle, setup.description)
        puzzle = setup.puzzle.with_shape(checkpoint.shape)
        resources = setup.settings.resources()
        resources = replace(resources, memory=resources.memory - _FOR_MAIL)
        heuristic = heuristic_for(puzzle, checkpoint, resources)
        share = Share(self.index, shards.total, shards.key_bits)
        problem = replace(Problem.of(puzzle, checkpoint.method, heuristic), share=share)
        folder = shard_folder(setup.main, shards, self.index)
        limits = StoreLimits(disk=setup.settings.disk_bytes)
        open_store = Store.resume if shards.epoch else Store
        self.store = open_store(folder, limits, keeps_previous=True)
        try:
            saved = read_snapshot(self.store, shards, self.index) if shards.epoch else None
            self.shard = open_shard(problem, resources, self.store, PILES, saved)
        except BaseException:
            self.store.close()
            raise
        self._parcels: dict[int, deque[list[bytes]]] = defaultdict(deque)

    def seed(self, record: list[int], bucket: int) -> None:
        self.shard.seed(record, bucket)

    def trace(self, record: list[int]) -> list[list[int]]:
        return self.shard.trace(record)

    def collect(self, recipient: int) -> list[bytes]:
        return self._parcels[recipient].popleft()

    def step(self, work: Round | None, *parcels: list[Piece]) -> ShardReport:
        shard = self.shard
        if parcels:
            shard.receive([block for parcel in parcels for block in parcel])
        tally = shard.work(*work, lambda: False) if work else Tally()
        mail, shard.outbox = shard.outbox, []
        addressed: dict[int, list[Piece]] = defaultdict(list)
        for address, _, pieces in mail:
            addressed[~address] += pieces
        parcels_out = {recipient: _parcel(pieces) for recipient, pieces in addressed.items()}
        for recipient, parcel in parcels_out.items():
            self._parcels[recipient].append(parcel)
        heads = [bucket for _, bucket, _ in mail] + [shard.head()]
        return ShardReport(
            tally=tally,
            head=min((head for head in heads if head is not None), default=None),
            open=shard.open.count + sum(count_of(p) for _, _, pieces in mail for p in pieces),
            closed=shard.closed.count,
            busy=bool(shard.open.due.any()),
            mail={recipient: sum(map(len, parcel)) for recipient, parcel in parcels_out.items()},
            commit_due=self.store.is_due,
        )

    def checkpoint(self, shards: Shards) -> int:
        commit_snapshot(self.store, shards, self.shard.snapshot())
        return self.store.file_bytes


def _parcel(pieces: list[Piece]) -> list[bytes]:
    blocks = [piece for piece in pieces if isinstance(piece, bytes)]
    if loose := [piece for piece in pieces if not isinstance(piece, bytes)]:
        blocks += pack_blocks(np.concatenate(loose))
    return [codec.compress(block) for block in blocks]


def start(setup: ShardSetup) -> None:
    with _turn:
        stop(setup.shards.name)  # one that a killed client has left
        _servers[setup.shards.name] = ShardServer(setup)


def serve(name: str, method: Callable[..., Any], *arguments: Any) -> Any:
    """Call a method of this worker's ShardServer."""
    with _turn:
        return method(_servers[name], *arguments)


def stop(name: str) -> None:
    with _turn:
        stop_reading(name)
        if server := _servers.pop(name, None):
            server.shard.close()
            server.store.close()
            server.shard.problem.puzzle.after_search()


def stop_reading(name: str) -> None:
    with _turn:
        for environment in _being_read.pop(name, {}).values():
            environment.close()


def read(main: Path, shards: Shards, index: int, keys: list[bytes]) -> list[bytes | None]:
    """Values from a shard on this machine, whether or not a search is using it."""
    with _turn:
        server = _servers.get(shards.name)
        if server and server.index == index:
            return server.store.read_committed(keys)
        environments = _being_read[shards.name]
        if index not in environments:
            environments[index] = open_environment(shard_folder(main, shards, index))
        return environments[index].read(keys)
