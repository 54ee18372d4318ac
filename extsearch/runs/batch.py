"""A batch of positions, solved in order."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any

from extsearch.domain import Puzzle
from extsearch.errors import InputError
from extsearch.events import Compiling, Iteration, Kept, Listener, Result
from extsearch.runs import layout
from extsearch.runs.journal import Journal
from extsearch.runs.settings import Settings
from extsearch.runs.signals import deferred_interrupts
from storage.errors import Damaged, StoreError

if TYPE_CHECKING:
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
                for f, expanded in result.iterations:
                    self._settings.on_event(Iteration(number, f, expanded))
            elif not (position := journal.position(number)):
                return
            elif isinstance(position, InputError):
                result = Result(number, "invalid", error=str(position))
                journal.record(result)
            else:
                result = self._solve(number, position)
            self._finished = number
            yield replace(result, store=journal.kept_at)
            if journal.is_due and (journal.store.is_due or journal.store.on_disk):
                journal.commit(wait=False)

    def _solve(self, number: int, puzzle: Puzzle[Any]) -> Result:
        journal = self._journal
        with deferred_interrupts() as interrupted:
            if not journal.temporary and not journal.store.on_disk:
                journal.commit()  # a bad folder is refused before any work is done
            from extsearch.runs.solver import Solver

            solver = Solver(number, puzzle, journal, self._searches, self._settings, interrupted)
            try:
                result = solver.solve()
            except BaseException:
                if not solver.consistent:
                    journal.abandon(number)
                raise
            journal.record(result)
        if interrupted.is_set():
            raise KeyboardInterrupt
        return result

    @cached_property
    def _searches(self) -> "Searches":
        from extsearch.runs.searches import Searches

        self._cleanup.enter_context(_telling_of_compilation(self._settings.on_event))
        return Searches(self._journal.store, self._settings.resources())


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
