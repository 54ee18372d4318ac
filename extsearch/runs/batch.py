"""A batch of positions, solved in order."""

import threading
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any

from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError, missing_extra
from extsearch.events import Compiling, Iteration, Kept, Listener, Result
from extsearch.runs import layout
from extsearch.runs.journal import Journal
from extsearch.runs.settings import Settings
from extsearch.runs.signals import deferred_interrupts
from extsearch_storage.errors import Damaged, StoreError

if TYPE_CHECKING:
    from extsearch.cluster.spread import Spread
    from extsearch.runs.searches import Searches


class Batch:
    def __init__(self, journal: Journal, settings: Settings) -> None:
        self._journal, self._settings = journal, settings
        self._cleanup = ExitStack()
        self._finished = 0  # positions

    def run(self) -> Generator[Result, None, None]:
        journal, keep = self._journal, not self._journal.temporary
        try:
            with self._cleanup:
                yield from self._results()
                if keep and journal.count:
                    journal.commit()
        except (GeneratorExit, BrokenPipeError):  # nobody wants the rest
            if keep and journal.count:
                journal.commit()
            raise
        except BaseException as error:
            keep |= self._salvage(error)
            raise
        finally:
            journal.store.close(remove=not keep)

    def _salvage(self, error: BaseException) -> bool:
        """Save what can be saved. Returns whether there is something to resume."""
        journal, store = self._journal, self._journal.store
        unfinished = self._finished < journal.count
        worth_a_store = unfinished and isinstance(error, KeyboardInterrupt)
        if (store.on_disk or worth_a_store) and not isinstance(error, StoreError):
            with deferred_interrupts():
                journal.commit()
        resumable = store.on_disk and (unfinished or isinstance(error, StoreError))
        if resumable and not isinstance(error, Damaged):
            with suppress(BrokenPipeError):
                self._settings.on_event(Kept(str(store.folder)))
        return resumable

    def _results(self) -> Iterator[Result]:
        journal = self._journal
        for number in count(1):
            result = layout.read_result(journal.store, number) if number <= journal.count else None
            if result and result.verdict != "aborted":
                self._replay_iterations(result)
            elif not (position := journal.position(number)):
                return
            elif isinstance(position, InputError):
                result = Result(number, "invalid", error=str(position))
                journal.record(result)
            else:
                result = self._solve(number, position)
            self._finished = number
            journal.done_with(number)
            yield replace(result, store=journal.kept_at)
            if journal.is_due and (journal.store.is_due or journal.store.on_disk):
                journal.commit(wait=False)

    def _solve(self, number: int, puzzle: Puzzle[Any]) -> Result:
        journal = self._journal
        is_many = self._settings.cluster and (journal.count > 1 or journal.position(2))
        with deferred_interrupts() as interrupted:
            if not journal.temporary and not journal.store.on_disk:
                journal.commit()  # a bad folder is refused before any work is done
            if is_many and not layout.read_checkpoint(journal.store, number):
                result = self._spread.result(number, interrupted)
                self._replay_iterations(result)
            else:
                result = self._solve_here(number, puzzle, interrupted)
        if interrupted.is_set():
            raise KeyboardInterrupt
        return result

    def _solve_here(self, number: int, puzzle: Puzzle[Any], interrupted: threading.Event) -> Result:
        from extsearch.runs.solver import Solver

        journal = self._journal
        journal.store.put_document(layout.result_key(number), None)  # no longer "aborted"
        solver = Solver(number, puzzle, journal, self._searches, self._settings, interrupted)
        try:
            result = solver.solve()
        except BaseException:
            if not solver.consistent:
                journal.abandon(number)
            raise
        journal.record(result)
        return result

    def _replay_iterations(self, result: Result) -> None:
        for f, expanded in result.iterations:
            self._settings.on_event(Iteration(result.position, f, expanded))

    @cached_property
    def _searches(self) -> "Searches":
        from extsearch.runs.searches import Searches

        journal, settings = self._journal, self._settings
        self._cleanup.enter_context(_telling_of_compilation(settings.on_event))
        first = layout.read_checkpoint(journal.store, 1)
        if journal.count > 1 or not (settings.cluster or (first and first.shards)):
            return Searches(journal, settings.resources())
        with missing_extra("cluster", "Clusters"):
            from extsearch.cluster.searches import ClusterSearches
        return ClusterSearches(journal, settings, self._cleanup)

    @cached_property
    def _spread(self) -> "Spread":
        with missing_extra("cluster", "Clusters"):
            from extsearch.cluster.spread import Spread
        return Spread(self._journal, self._settings, self._cleanup)


@contextmanager
def _telling_of_compilation(listener: Listener) -> Iterator[None]:
    from numba.core import event

    class FirstPass(event.Listener):
        told = False

        def on_start(self, _: object) -> None:
            if not self.told:
                self.told = True
                listener(Compiling())

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:run_pass", FirstPass()):
        yield
