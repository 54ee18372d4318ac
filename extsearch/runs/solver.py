"""One position, from its plan of methods to its Result."""

import math
import threading
import time
from contextlib import closing
from dataclasses import replace
from typing import Any

from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.domain.shape import Outgrown
from extsearch.engine.search import Search
from extsearch.events import Building, Iteration, Result, Status
from extsearch.runs import layout, solutions
from extsearch.runs.journal import Journal
from extsearch.runs.layout import Checkpoint
from extsearch.runs.searches import Searches, heuristic_for
from extsearch.runs.settings import Settings

_SLICE_SECONDS = 1.0
_WIND_UP_SECONDS = 3.0  # before a time limit, commit often, so that the last commit is short


class Solver:
    def __init__(
        self,
        number: int,
        puzzle: Puzzle[Any],
        journal: Journal,
        searches: Searches,
        settings: Settings,
        interrupted: threading.Event,
    ) -> None:
        self._number, self._puzzle = number, puzzle
        self._journal, self._searches = journal, searches
        self._resources = replace(searches.resources, report=self._report_building)
        self._listener, self._interrupted = settings.on_event, interrupted
        self._seconds_left = math.inf if settings.time_limit is None else settings.time_limit
        self._announced = 0  # iterations
        self._heuristic: Heuristic | None = None
        self.consistent = True  # whether the store's pending changes make a checkpoint

    def solve(self) -> Result:
        """Raises KeyboardInterrupt, with a checkpoint pending, if the run is interrupted."""
        puzzle, journal, asked = self._puzzle, self._journal, self._journal.method
        if not asked.count and (refutation := puzzle.refutation()):
            return Result(self._number, "unsolvable", note=refutation)
        self._checkpoint = checkpoint = layout.read_checkpoint(journal.store, self._number) or (
            Checkpoint(
                self._searches.plan(puzzle, asked, self._resources),
                puzzle.shape.words,
                puzzle.shape.branching,
                self._resources.memory,
                list(puzzle.shape.field_order),
            )
        )
        self._announce()
        while self._run_stage():
            self._searches.discard(self._number, checkpoint.stage)
            checkpoint.next_stage()
            self._save(None)
        if self._interrupted.is_set() and not checkpoint.progress.verdict:
            raise KeyboardInterrupt
        if journal.temporary:
            self._searches.discard(self._number, checkpoint.stage)
            journal.store.put_document(layout.checkpoint_key(self._number), None)
            journal.store.put_document(layout.snapshot_key(self._number), None)
        return solutions.conclude(self._number, self._puzzle, checkpoint, self._heuristic)

    def _run_stage(self) -> bool:
        """Search by the current method. Returns whether to go on with the next."""
        checkpoint, progress = self._checkpoint, self._checkpoint.progress
        self._puzzle = self._puzzle.with_shape(checkpoint.shape)
        self._heuristic = heuristic_for(self._puzzle, checkpoint, self._resources)
        checkpoint.dead_end_rules = list(self._heuristic.dead_end_rules if self._heuristic else ())
        if progress.verdict and not self._hands_over():
            return False
        self.consistent = False
        search = self._searches.open(self._number, self._puzzle, checkpoint, self._heuristic)
        with closing(search):
            try:
                self._drive(search)
            except Outgrown as larger:
                checkpoint.repeat_with(larger.shape)
                return True
            hands_over = self._hands_over()
            resumable = self._interrupted.is_set() or not self._journal.temporary
            if resumable and not hands_over:
                self._save(search)
        return hands_over

    def _hands_over(self) -> bool:
        checkpoint, progress = self._checkpoint, self._checkpoint.progress
        if checkpoint.stage == len(checkpoint.methods) - 1:
            return False
        if progress.verdict == "solved":  # by a probe, which gives the next method a bound
            return checkpoint.method.search == "any" and self._journal.method.search != "any"
        spent, budget = progress.expanded - checkpoint.stage_began, checkpoint.method.budget
        return not progress.verdict and budget is not None and spent >= budget

    def _drive(self, search: Search) -> None:
        progress, clock = self._checkpoint.progress, time.monotonic
        began = reported = clock()
        deadline, before = began + self._seconds_left, progress.seconds

        def stop() -> bool:
            return self._interrupted.is_set() or clock() >= deadline

        self._announce()
        while not (progress.verdict or self._hands_over() or stop()):
            hurried = self._checkpoint.method.budget is not None
            search.advance(
                min((clock() - began) / 4, _SLICE_SECONDS) if hurried else _SLICE_SECONDS, stop
            )
            progress.seconds, self._seconds_left = before + clock() - began, deadline - clock()
            self._announce()
            is_tick = clock() - reported >= _SLICE_SECONDS
            is_over = progress.verdict or stop()
            if not is_over and (self._journal.is_due or (is_tick and self._is_winding_up())):
                self._save(search)
                self._journal.commit(wait=False)
                self.consistent = False
            if is_tick:
                reported = clock()
                self._report_status()

    def _is_winding_up(self) -> bool:
        return not self._journal.temporary and 0.5 < self._seconds_left < _WIND_UP_SECONDS

    def _save(self, search: Search | None) -> None:
        store = self._journal.store
        self._checkpoint.written = time.time()
        store.put_document(layout.snapshot_key(self._number), search and search.snapshot())
        store.put_document(layout.checkpoint_key(self._number), self._checkpoint.as_json())
        self.consistent = True

    def _announce(self) -> None:
        iterations = self._checkpoint.progress.iterations
        for f, expanded in iterations[self._announced :]:
            self._listener(Iteration(self._number, f, expanded))
        self._announced = len(iterations)

    def _report_status(self) -> None:
        progress = self._checkpoint.progress
        f = progress.iterations[-1][0] if progress.iterations else None
        left = None if math.isinf(self._seconds_left) else self._seconds_left
        disk = self._journal.store.file_bytes
        self._listener(Status(self._number, f, progress.expanded, progress.seconds, left, disk))

    def _report_building(self, task: str, done: int, total: int) -> None:
        if self._interrupted.is_set():
            raise KeyboardInterrupt
        self._listener(Building(task, done, total))
