"""Many positions on a cluster: each idle worker solves the next one by itself."""

import os
import time
from collections import defaultdict
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from extsearch.cluster.connection import connect
from extsearch.cluster.worker import require_same_puzzle
from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError, ResourceError
from extsearch.events import Event, Kept, Remark, Result
from extsearch.options import Method
from extsearch.runs import places, signals
from extsearch.runs.batch import announce_iterations, run_batch
from extsearch.runs.listing import remove_store
from extsearch.runs.position import Solver
from extsearch.runs.settings import Settings
from extsearch.runs.store import RunStore, WorkerStore
from extsearch_storage import folder as folders

_WIND_DOWN_SECONDS = 15.0  # for the workers to write their checkpoints

_clients: dict[str, str] = {}  # on a worker: for each batch's name, the run that waits for it


class _PositionSetup(NamedTuple):
    """One position for a worker to solve."""

    batch: str
    client: str
    puzzle: Puzzle[Any]
    description: dict[str, Any]
    request: Method
    settings: Settings
    store: WorkerStore


def _solve(setup: _PositionSetup) -> tuple[Result, list[Remark]] | None:
    """On a worker. None if the run has stopped meanwhile."""
    remarks = []

    def listen(event: Event) -> None:
        if _clients.get(setup.batch) != setup.client and not isinstance(event, Kept):
            raise KeyboardInterrupt  # which keeps the store, as at a terminal
        if isinstance(event, Remark) and event.position is None:
            remarks.append(event)

    require_same_puzzle(setup.puzzle, setup.description)
    settings = replace(setup.settings, on_event=listen)
    store = RunStore.on_worker(setup.store, setup.request, setup.puzzle, settings)
    with suppress(KeyboardInterrupt), closing(run_batch(store, settings, Solver)) as results:
        result = next(results)
        if _clients.get(setup.batch) != setup.client:
            results.throw(KeyboardInterrupt())
        return replace(result, find_path=None), remarks  # a user's states may not pickle
    return None


def _stores_here(batch: str) -> list[Path]:
    return places.unnamed(f"{folders.SHARD}{batch}-*")


def _set_client(batch: str, client: str) -> None:
    """This also stops whatever a killed client has left running."""
    _clients[batch] = client


def _clear_client(batch: str) -> None:
    _clients.pop(batch, None)


def _remove_stores_here(batch: str) -> None:
    for folder in _stores_here(batch):
        remove_store(folder)


class _InFlight(NamedTuple):
    """A position that a worker is solving."""

    number: int
    worker: str


class Spread:
    def __init__(self, store: RunStore, settings: Settings, cleanup: ExitStack, address: str):
        self._store, self._tell, self._client = store, settings.on_event, os.urandom(4).hex()
        self._cluster = cluster = cleanup.enter_context(connect(address))
        self._worker_settings = cluster.settings_for_workers(settings)
        self._solve_here = Solver(store, settings, cleanup)
        self._in_flight: dict[Any, _InFlight] = {}  # by Dask's future
        self._offered = 0  # positions
        self._told: set[Remark] = set()
        cleanup.callback(self._wind_down)
        cluster.on_all_now(_set_client, store.name, self._client)
        self._holders: dict[int, set[str]] = defaultdict(set)  # of a position's earlier store
        for worker, stores in cluster.on_all_now(_stores_here, store.name).items():
            for folder in stores:
                self._holders[int(folder.name.rpartition("-")[2])].add(worker)

    def __call__(self, number: int, puzzle: Puzzle[Any]) -> Result:
        """Results that come early are recorded meanwhile, so that an interrupt keeps them."""
        if self._store.checkpoint(number):  # its states are here
            return self._solve_here(number, puzzle)
        self._offered = max(self._offered, number - 1)
        with signals.interruptible():
            self._hand_out()
            while self._offered < number or any(at == number for at, _ in self._in_flight.values()):
                signals.check()
                self._collect()
                self._hand_out()
                self._store.commit_if_due()
        result = self._store.result(number)
        assert result
        announce_iterations(result, self._tell)
        return result

    def _hand_out(self) -> None:
        store, cluster = self._store, self._cluster
        idle = set(cluster.workers) - {sent.worker for sent in self._in_flight.values()}
        while store.has(number := self._offered + 1):
            if not (able := idle & self._holders.get(number, idle)):
                return
            self._offered = number
            result = store.result(number)
            if (result and result.verdict != "aborted") or store.checkpoint(number):
                continue
            if not isinstance(puzzle := store.position(number), InputError):
                setup = _PositionSetup(
                    store.name,
                    self._client,
                    puzzle,
                    store.description(number),
                    store.request,
                    self._worker_settings,
                    store.worker_store(number, cluster.is_local),
                )
                store.reopen(number)
                idle.remove(worker := min(able))
                self._in_flight[cluster.submit(worker, _solve, setup)] = _InFlight(number, worker)

    def _collect(self) -> None:
        workers = [sent.worker for sent in self._in_flight.values()]
        for future in self._cluster.some_done(list(self._in_flight), workers):
            number, worker = self._in_flight.pop(future)
            if not (answer := self._cluster.gather([future], [worker])[0]):
                raise ResourceError("another run has taken this batch over on the cluster")
            result, remarks = answer
            is_final = result.verdict != "aborted"
            self._store.record(replace(result, position=number), is_final=is_final)
            for remark in remarks:
                if remark not in self._told:
                    self._told.add(remark)
                    self._tell(remark)

    def _wind_down(self) -> None:
        """The batch's store is closed by now. The workers' stores stay if it has."""
        cluster, deadline = self._cluster, time.monotonic() + _WIND_DOWN_SECONDS
        cluster.tell_survivors(_clear_client, self._store.name)
        for future, sent in self._in_flight.items():
            with suppress(ResourceError):
                while not future.done() and time.monotonic() < deadline:
                    cluster.some_done([future], [sent.worker])
        if not (self._store.folder / folders.DATA).exists():
            cluster.tell_survivors(_remove_stores_here, self._store.name)
