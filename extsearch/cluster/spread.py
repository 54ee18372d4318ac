"""Many positions on a cluster: each idle worker solves the next one by itself."""

import os
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

from extsearch.cluster.connection import connect
from extsearch.cluster.worker import require_same_puzzle
from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.events import Event, Remark, Result
from extsearch.options import Method
from extsearch.runs import signals
from extsearch.runs.batch import announce_iterations, run_batch
from extsearch.runs.feed import Feed
from extsearch.runs.position import Solver
from extsearch.runs.settings import Settings
from extsearch.runs.store import Keep, RunStore

_cancelled: set[str] = set()  # the names of batches, on a worker


def _solve(
    batch: str, puzzle: Puzzle[Any], description: Any, request: Method, settings: Settings
) -> tuple[Result, list[Remark]]:
    remarks = []

    def listen(event: Event) -> None:
        if batch in _cancelled:
            raise BrokenPipeError("nobody waits for this result")
        if isinstance(event, Remark) and event.position is None:
            remarks.append(event)

    require_same_puzzle(puzzle, description)
    settings = replace(settings, on_event=listen)
    store = RunStore.unnamed(request, Feed([puzzle]), settings, Keep.NEVER)
    (result,) = run_batch(store, settings, Solver)
    return replace(result, _find_path=None), remarks  # a user's states may not pickle


def _cancel(batch: str) -> None:
    _cancelled.add(batch)


class _Loan(NamedTuple):
    """A position that a worker is solving."""

    number: int
    worker: str


class Spread:
    def __init__(self, store: RunStore, settings: Settings, cleanup: ExitStack, address: str):
        self._store, self._tell, self._name = store, settings.on_event, os.urandom(4).hex()
        self._cluster = cleanup.enter_context(connect(address))
        cleanup.callback(self._cluster.tell_survivors, _cancel, self._name)
        self._worker_settings = self._cluster.settings_for_workers(settings)
        self._solve_here = Solver(store, settings, cleanup)
        self._loans: dict[Any, _Loan] = {}  # by Dask's future
        self._offered = 0  # positions
        self._told: set[Remark] = set()

    def __call__(self, number: int, puzzle: Puzzle[Any]) -> Result:
        """Results that come early are recorded meanwhile, so that an interrupt keeps them."""
        if self._store.checkpoint(number):  # its states are here
            return self._solve_here(number, puzzle)
        self._offered = max(self._offered, number - 1)
        with signals.interruptible():
            self._hand_out()
            while any(loan.number == number for loan in self._loans.values()):
                signals.check()
                self._collect()
                self._hand_out()
                self._store.commit_if_due()
        result = self._store.result(number)
        assert result
        announce_iterations(result, self._tell)
        return result

    def _hand_out(self) -> None:
        store = self._store
        idle = sorted(set(self._cluster.workers) - {loan.worker for loan in self._loans.values()})
        while idle and store.has(self._offered + 1):
            number = self._offered = self._offered + 1
            result = store.result(number)
            if (result and result.verdict != "aborted") or store.checkpoint(number):
                continue
            if not isinstance(puzzle := store.position(number), InputError):
                arguments = puzzle, store.description(number), store.request, self._worker_settings
                future = self._cluster.submit(idle[-1], _solve, self._name, *arguments)
                self._loans[future] = _Loan(number, idle.pop())

    def _collect(self) -> None:
        workers = [loan.worker for loan in self._loans.values()]
        for future in self._cluster.some_done(list(self._loans), workers):
            number, worker = self._loans.pop(future)
            ((result, remarks),) = self._cluster.gather([future], [worker])
            is_final = result.verdict != "aborted"
            self._store.record(replace(result, position=number), is_final=is_final)
            for remark in remarks:
                if remark not in self._told:
                    self._told.add(remark)
                    self._tell(remark)
