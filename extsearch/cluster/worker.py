"""What runs on a Dask worker: the same Shard as on one machine, and its post office."""

import threading
from collections import defaultdict, deque
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from extsearch.cluster.shard_store import PILES, ShardStore, read_snapshot, shard_folder
from extsearch.domain.puzzle import Puzzle
from extsearch.engine.best_first.opening import open_shard
from extsearch.engine.best_first.ownership import Share
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.visit import Tally
from extsearch.runs.layout import Checkpoint
from extsearch.runs.searches import heuristic_for
from extsearch.runs.settings import Settings
from extsearch_storage import codec
from extsearch_storage.piles import Piece, count_of, pack_blocks
from extsearch_storage.store import StoreLimits, open_environment

_FOR_MAIL = 24 << 20  # of --memory, for batches on their way

_servers: dict[str, "Server"] = {}  # by run
_turn = threading.RLock()  # a worker may have several threads


@dataclass(frozen=True)
class Assignment:
    run: str
    inside: str | None
    puzzle: Puzzle[Any]
    checkpoint: Checkpoint
    share: Share
    settings: Settings
    saved: dict[str, Any] | None


@dataclass(frozen=True)
class Report:
    tally: Tally
    head: int | None  # mail that waits to be collected included
    open: int
    closed: int
    busy: bool  # has states that are due
    mail: dict[int, int]  # bytes for each other shard
    commit_due: bool


class Server:
    def __init__(self, job: Assignment) -> None:
        resources = job.settings.resources()
        resources = replace(resources, memory=resources.memory - _FOR_MAIL)
        heuristic = heuristic_for(job.puzzle, job.checkpoint, resources)
        problem = replace(Problem.of(job.puzzle, job.checkpoint.method, heuristic), share=job.share)
        folder = shard_folder(job.inside, job.run, job.share.shard)
        limits = StoreLimits(disk=job.settings.disk_bytes)
        self.store = ShardStore.resume(folder, limits) if job.saved else ShardStore(folder, limits)
        try:
            snapshot = job.saved and read_snapshot(self.store, job.saved, job.share.shard)
            self.shard = open_shard(problem, resources, self.store, PILES, snapshot)
        except BaseException:
            self.store.close()
            raise
        self._parcels: dict[int, deque[list[bytes]]] = defaultdict(deque)

    def seed(self, record: list[int], layer: int) -> None:
        self.shard.seed(record, layer)

    def trace(self, record: list[int]) -> list[list[int]]:
        return self.shard.trace(record)

    def collect(self, recipient: int) -> list[bytes]:
        return self._parcels[recipient].popleft()

    def step(self, work: tuple[int, int, float] | None, *parcels: list[Piece]) -> Report:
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
        heads = [layer for _, layer, _ in mail] + [shard.head()]
        return Report(
            tally=tally,
            head=min((head for head in heads if head is not None), default=None),
            open=shard.open.count + sum(count_of(p) for _, _, pieces in mail for p in pieces),
            closed=shard.closed.count,
            busy=bool(shard.open.due.any()),
            mail={recipient: sum(map(len, parcel)) for recipient, parcel in parcels_out.items()},
            commit_due=self.store.is_due,
        )

    def checkpoint(self, epoch: int, token: str) -> int:
        if not self.store.on_disk:
            self.store.create()
        self.store.checkpoint(epoch, token, self.shard.snapshot())
        return self.store.file_bytes


def _parcel(pieces: list[Piece]) -> list[bytes]:
    blocks = [piece for piece in pieces if isinstance(piece, bytes)]
    if loose := [piece for piece in pieces if not isinstance(piece, bytes)]:
        blocks += pack_blocks(np.concatenate(loose))
    return [codec.compress(block) for block in blocks]


def start(job: Assignment) -> None:
    with _turn:
        stop(job.run)  # one that a killed client has left
        _servers[job.run] = Server(job)


def serve(run: str, action: str, *arguments: Any) -> Any:
    with _turn:
        return getattr(_servers[run], action)(*arguments)


def stop(run: str) -> None:
    with _turn:
        if server := _servers.pop(run, None):
            server.shard.close()
            server.store.close()


def read(run: str, index: int, keys: list[bytes]) -> list[bytes | None]:
    """Values from a shard on this machine, whether or not a search is using it."""
    with _turn:
        server = _servers.get(run)
        if server and server.shard.problem.share.shard == index:
            return server.store.read_committed(keys)
        with closing(open_environment(shard_folder(None, run, index))) as environment:
            return environment.read(keys)
