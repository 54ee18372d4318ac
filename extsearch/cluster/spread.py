"""Many positions on a cluster: each idle worker solves the next one by itself."""

import os
import threading
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from extsearch.cluster.connection import connect
from extsearch.cluster.searches import for_workers
from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.events import Event, Result
from extsearch.options import Method
from extsearch.runs import layout
from extsearch.runs.batch import Batch
from extsearch.runs.feed import Feed
from extsearch.runs.journal import Journal
from extsearch.runs.settings import Settings

_cancelled: set[str] = set()  # runs, on a worker


def _solve(run: str, puzzle: Puzzle[Any], method: Method, settings: Settings) -> Result:
    def stop_if_cancelled(_: Event) -> None:
        if run in _cancelled:
            raise BrokenPipeError("nobody waits for this result")

    journal = Journal.begin(None, method, Feed([puzzle]), settings.disk_bytes)
    (result,) = Batch(journal, replace(settings, on_event=stop_if_cancelled)).run()
    return result


def _cancel(run: str) -> None:
    _cancelled.add(run)


class Spread:
    def __init__(self, journal: Journal, settings: Settings, cleanup: ExitStack) -> None:
        self._journal, self._run = journal, os.urandom(4).hex()
        self._cluster = cleanup.enter_context(connect(settings.cluster or ""))
        cleanup.callback(self._cluster.tell_survivors, _cancel, self._run)
        self._settings = for_workers(settings, self._cluster)
        self._busy: dict[Any, tuple[str, int]] = {}  # a future's worker and position
        self._offered = 0  # positions

    def result(self, number: int, interrupted: threading.Event) -> Result:
        """Results that come early are recorded meanwhile, so that an interrupt keeps them."""
        journal, cluster = self._journal, self._cluster
        self._offered = max(self._offered, number - 1)
        self._hand_out()
        while any(position == number for _, position in self._busy.values()):
            if interrupted.is_set():
                raise KeyboardInterrupt
            for future in cluster.some_done(
                list(self._busy), [at for at, _ in self._busy.values()]
            ):
                worker, position = self._busy.pop(future)
                journal.record(replace(cluster.gather([future], [worker])[0], position=position))
            self._hand_out()
            if journal.is_due:
                journal.commit(wait=False)
        result = layout.read_result(journal.store, number)
        assert result
        return result

    def _hand_out(self) -> None:
        journal = self._journal
        idle = sorted(set(self._cluster.workers) - {worker for worker, _ in self._busy.values()})
        while idle and journal.has_arrived(self._offered + 1):
            number = self._offered = self._offered + 1
            result = layout.read_result(journal.store, number)
            if result and result.verdict != "aborted":
                continue
            if not isinstance(puzzle := journal.position(number), InputError):
                arguments = self._run, puzzle, journal.method, self._settings
                self._busy[self._cluster.submit(idle[-1], _solve, *arguments)] = idle[-1], number
                idle.pop()
