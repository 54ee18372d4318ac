"""One position: each stage of its plan in turn, and then its Result."""

import math
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache, partial
from typing import Any

from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.domain.shape import Outgrown, Shape
from extsearch.engine.best_first.problem import first_shape
from extsearch.engine.search import Progress, Search
from extsearch.events import Compiling, Result
from extsearch.jit.progress import on_compiler_pass
from extsearch.runs import results, signals
from extsearch.runs.checkpoint import Checkpoint, Snapshot
from extsearch.runs.search_events import SearchEvents
from extsearch.runs.searches import Searches, heuristic_for
from extsearch.runs.settings import Settings
from extsearch.runs.store import RunStore

_SLICE_SECONDS = 1.0
_NOTABLE_EXPANSIONS, _NOTABLE_SECONDS = 1000, 0.5  # a loss of less work is not worth a remark


class Solver:
    """Solves positions, one at a time."""

    def __init__(
        self,
        store: RunStore,
        settings: Settings,
        cleanup: ExitStack,
        searches: Searches | None = None,
    ) -> None:
        self._store, self._settings = store, settings
        self._searches = searches or Searches(store, settings.resources())
        self._last: Puzzle[Any] | None = None
        tell_once = cache(lambda: settings.on_event(Compiling()))

        def before_compiler_pass() -> None:
            tell_once()
            signals.check()

        cleanup.enter_context(on_compiler_pass(before_compiler_pass))
        cleanup.callback(self._end_run)

    def _end_run(self) -> None:
        if self._last:
            self._last.after_search()

    def __call__(self, number: int, puzzle: Puzzle[Any]) -> Result:
        self._last = puzzle
        self._store.reopen(number)
        with signals.interruptible():
            if self._store.request.count or not (refutation := puzzle.refutation()):
                return _Stages(number, puzzle, self._store, self._searches, self._settings).solve()
        self._store.record(result := Result(number, "unsolvable", note=refutation))
        return result


class _Stages:
    def __init__(
        self,
        number: int,
        puzzle: Puzzle[Any],
        store: RunStore,
        searches: Searches,
        settings: Settings,
    ) -> None:
        self._number, self._puzzle = number, puzzle
        self._store, self._searches = store, searches
        self._checkpoint = self._last_checkpoint()
        self._events = SearchEvents(number, settings.on_event, self._checkpoint.progress)
        self._heuristic: Heuristic | None = None
        self._seconds_left = math.inf if settings.time_limit is None else settings.time_limit
        self._stage_seconds = 0.0  # in this run
        self._charged_until = 0.0  # by the store's clock; opening a search is not charged

    def solve(self) -> Result:
        """Raises KeyboardInterrupt, with the search saved, if the run is interrupted."""
        if self._checkpoint.upgraded and self._puzzle.may_have_misread:
            self._begin_afresh()
        while True:
            try:
                self._run_stage()
            except Outgrown as larger:
                self._make_room(larger.shape)
                continue
            if not self._hands_over():
                break
            self._checkpoint.next_stage()
            self._store.begin_stage(self._number, self._checkpoint)
        is_final = self._checkpoint.progress.verdict is not None
        if not is_final:
            signals.check()
        result = results.conclude(self._number, self._puzzle, self._checkpoint, self._heuristic)
        self._store.record(result, is_final=is_final)
        return result

    def _run_stage(self) -> None:
        """Search until there is a verdict, the stage's budget is spent, or the run must stop."""
        checkpoint, store = self._checkpoint, self._store
        self._prepare()
        if checkpoint.progress.verdict:  # reached in an earlier run
            return
        with store.searching(self._number, checkpoint), closing(self._open()) as search:
            snapshot = partial(self._searches.snapshot, search, checkpoint)
            self._report(snapshot)
            while not self._is_over():
                self._advance(search)
                self._report(snapshot)
                if not self._is_over():
                    store.checkpoint_if_due(snapshot, self._seconds_left)
            if not self._hands_over():
                store.save_if_kept(snapshot)

    def _is_over(self) -> bool:
        must_stop = signals.received() or self._seconds_left <= 0
        return bool(self._checkpoint.progress.verdict) or self._hands_over() or must_stop

    def _hands_over(self) -> bool:
        """Whether the next stage is to take over."""
        checkpoint = self._checkpoint
        method, verdict = checkpoint.method, checkpoint.progress.verdict
        if checkpoint.stage == len(checkpoint.plan) - 1:
            return False
        if verdict == "solved":  # the next stage has to beat this solution, or prove it shortest
            return self._store.request.mode.shortest and not method.mode.shortest
        is_spent = method.budget is not None and checkpoint.stage_expanded >= method.budget
        return is_spent and not verdict

    def _last_checkpoint(self) -> Checkpoint:
        return self._store.checkpoint(self._number) or self._first_checkpoint()

    def _first_checkpoint(self) -> Checkpoint:
        plan = self._searches.plan(self._puzzle, self._store.request)
        return Checkpoint(plan, first_shape(self._puzzle, plan[0]), self._searches.resources.memory)

    def _prepare(self) -> None:
        """Make the stage's heuristic, which may compile kernels and build tables."""
        signals.check()
        checkpoint = self._checkpoint
        self._events.iterations(checkpoint.progress)
        resources = replace(self._searches.resources, report=self._events.building)
        self._puzzle = self._puzzle.with_shape(checkpoint.shape)
        self._heuristic = heuristic_for(self._puzzle, checkpoint, resources)
        checkpoint.dead_end_rules = list(self._heuristic.dead_end_rules if self._heuristic else ())

    def _open(self) -> Search:
        search = self._searches.open(self._number, self._puzzle, self._checkpoint, self._heuristic)
        self._stage_seconds, self._charged_until = 0.0, self._store.clock()
        return search

    def _advance(self, search: Search) -> None:
        """One slice. Those of a stage with a budget start short, so as not to overrun it."""
        has_budget = self._checkpoint.method.budget is not None
        seconds = min(self._stage_seconds / 4, _SLICE_SECONDS) if has_budget else _SLICE_SECONDS
        clock, is_signalled = self._store.clock, signals.flag()
        deadline = self._charged_until + self._seconds_left
        try:
            search.advance(seconds, lambda: is_signalled() or clock() >= deadline)
        finally:
            spent = clock() - self._charged_until
            self._charged_until += spent
            self._checkpoint.progress.seconds += spent
            self._stage_seconds += spent
            self._seconds_left -= spent

    def _make_room(self, shape: Shape) -> None:
        """Go on with a larger shape. Stored records suit it only if just `branching` has grown."""
        checkpoint = self._checkpoint
        if shape._replace(branching=0) == checkpoint.shape._replace(branching=0):
            self._checkpoint = self._last_checkpoint()
            self._checkpoint.shape = shape
            self._checkpoint.progress.seconds = checkpoint.progress.seconds
            return
        lost_expansions, lost_seconds = checkpoint.stage_expanded, self._stage_seconds
        if lost_expansions > _NOTABLE_EXPANSIONS or lost_seconds > _NOTABLE_SECONDS:
            what = "a state" if shape.words > checkpoint.shape.words else "a cost"
            self._events.starting_again(f"{what} needs more room than any before it")
        checkpoint.repeat_stage(shape)
        self._store.begin_stage(self._number, checkpoint)

    def _begin_afresh(self) -> None:
        self._events.starting_again("release 0.2.0 may have misread these states")
        checkpoint = self._checkpoint
        checkpoint.progress, checkpoint.upgraded = Progress(), False
        checkpoint.repeat_stage(checkpoint.shape)
        self._store.begin_stage(self._number, checkpoint)

    def _report(self, snapshot: Callable[[], Snapshot]) -> None:
        progress, events = self._checkpoint.progress, self._events
        try:
            events.remarks(self._puzzle)
            events.iterations(progress)
            if events.is_status_due(progress):
                events.status(progress, self._seconds_left, self._store.file_bytes)
        except BaseException:  # of the listener, as at a closed pipe: the search itself is sound
            self._store.save(snapshot)
            raise
