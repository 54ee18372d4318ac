"""What runs on a Dask worker: the same Shard as on one machine."""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from extsearch.cluster import mail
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
from extsearch_storage.environment import Environment
from extsearch_storage.piles import Piece, count_of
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
    workers: list[str]  # the address for each shard
    inbox: str  # the name of each one's


class Round(NamedTuple):
    """The arguments of `Shard.work`."""

    band: Band
    best: int
    seconds: float


@dataclass(frozen=True)
class ShardReport:
    """How a shard stands after a round."""

    tally: Tally
    head: int | None  # the mail that it has just sent included
    open: int
    closed: int
    busy: bool  # has states that are due
    bytes_sent: int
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
        self.inbox, self._workers = mail.Inbox(setup.inbox), setup.workers

    def seed(self, record: list[int], bucket: int) -> None:
        self.shard.seed(record, bucket)

    def trace(self, record: list[int]) -> list[list[int]]:
        return self.shard.trace(record)

    def step(self, work: Round | None) -> tuple[ShardReport, dict[str, list[bytes]]]:
        """Take in the mail, and work. Returns also the new mail, by its worker's address."""
        shard = self.shard
        if arrived := list[Piece](self.inbox.take()):
            shard.receive(arrived)
        tally = shard.work(*work, lambda: False) if work else Tally()
        outbox, shard.outbox = shard.outbox, []
        addressed: dict[str, list[Piece]] = defaultdict(list)
        for address, _, pieces in outbox:
            addressed[self._workers[~address]] += pieces
        parcels = {worker: mail.as_blocks(pieces) for worker, pieces in addressed.items()}
        blocks = [block for parcel in parcels.values() for block in parcel]
        heads = [bucket for _, bucket, _ in outbox] + [shard.head()]
        report = ShardReport(
            tally=tally,
            head=min((head for head in heads if head is not None), default=None),
            open=shard.open.count + sum(map(count_of, blocks)),
            closed=shard.closed.count,
            busy=bool(shard.open.due.any()),
            bytes_sent=sum(map(len, blocks)),
            commit_due=self.store.is_due,
        )
        return report, parcels

    def checkpoint(self, shards: Shards) -> int:
        commit_snapshot(self.store, shards, self.shard.snapshot())
        return self.store.file_bytes


def start(setup: ShardSetup) -> None:
    with _turn:
        stop(setup.shards.name)  # one that a killed client has left
        _servers[setup.shards.name] = ShardServer(setup)


def serve(name: str, method: Callable[..., Any], *arguments: Any) -> Any:
    """Call a method of this worker's ShardServer."""
    with _turn:
        return method(_servers[name], *arguments)


def step(name: str, work: Round | None) -> ShardReport:
    with _turn:
        server = _servers[name]
        report, parcels = server.step(work)
    mail.send(server.inbox.name, parcels)  # without the lock: `stop` takes it in the event loop
    return report


def stop(name: str) -> None:
    with _turn:
        stop_reading(name)
        if server := _servers.pop(name, None):
            server.inbox.close()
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
