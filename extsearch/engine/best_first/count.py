"""Counting every reachable state, perhaps by depth.

A count begins with hash tables. If its states are one word long and its frontier grows wide, it
goes on by sorting, a layer at a time. Where every move can be undone, a new layer need be compared
only with the two before it (Korf's frontier search). Nobody's word is taken for that: a state that
slips through is merely closed again, deeper than it belongs, and from time to time a purge removes
such repeats. A layer is final once it is purged. If a purge finds anything, every later layer is
compared with all before it.
"""

from collections.abc import Callable
from typing import Any

from extsearch.engine.best_first.order import H_BITS, Band, Duplicates, f_of
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.space import Space
from extsearch.engine.records import MAX_NARROW
from extsearch.engine.search import Progress
from extsearch.errors import ResourceError

_WIDE_FRONTIER = 1 / 32  # open states for each closed one
LEAST_TO_SORT = 1 << 14  # open states
_GROWTH_BETWEEN_PURGES = 1.5
_FIRST_SLICE = 0.01  # seconds


class Count:
    def __init__(self, problem: Problem, space: Space, progress: Progress, saved: Any = None):
        self._problem, self._space, self._progress = problem, space, progress
        saved = saved or self._open_start()
        if "bound" in saved:  # before format 3, `by_depth` ended with the unfinished layer
            depth, sizes = f_of(saved["bound"]), progress.by_depth or []
            saved = {"depth": depth, "recent": sizes[depth:] or [0]}
            progress.by_depth = sizes[:depth] if problem.method.by_depth else None
        self._depth: int = saved["depth"]
        self._recent: list[int] = saved["recent"]  # sizes of the layers that are not yet final
        self._duplicates = Duplicates[saved.get("duplicates", "HASH")]
        self._is_purging: bool = saved.get("purging", False)
        progress.open, progress.closed = space.sizes()

    def advance(self, seconds: float, stop: Callable[[], bool]) -> None:
        last = (self._depth + 1 << H_BITS) - 1
        self._work_on(Band(last), seconds, stop)
        head = self._space.head()
        if head is not None and head <= last:
            if not self._problem.method.by_depth:
                self._sort_if_wide()
        elif self._needs_purge(is_last=head is None):
            self._is_purging = True
        elif head is None:
            self._finish()
        else:
            self._begin_next_layer()

    def _work_on(self, band: Band, seconds: float, stop: Callable[[], bool]) -> None:
        progress, limit = self._progress, self._problem.method.depth
        first_recent = self._depth + 1 - len(self._recent)
        duplicates = Duplicates.PURGE if self._is_purging else self._duplicates
        band = band._replace(duplicates=duplicates.value, first_recent=first_recent)
        if duplicates == Duplicates.HASH and self._problem.can_sort:  # to notice a wide frontier
            seconds = min(seconds, _FIRST_SLICE + progress.seconds / 4)
        tally = self._space.work(
            band, (MAX_NARROW + 1 if limit is None else limit) + 1, seconds, stop
        )
        progress.add(tally)
        progress.open, progress.closed = self._space.sizes()
        self._recent[-1] += tally.expanded
        for depth, repeats in tally.purged.items():
            self._recent[depth - first_recent] -= repeats
        if tally.purged.total():
            self._duplicates = Duplicates.SORT_ALL

    def _needs_purge(self, is_last: bool) -> bool:
        closed = self._progress.closed
        has_grown = closed >= _GROWTH_BETWEEN_PURGES * (closed - sum(self._recent))
        return self._is_unproven and (is_last or has_grown)

    @property
    def _is_unproven(self) -> bool:
        return self._duplicates == Duplicates.SORT_RECENT and not self._is_purging

    def _begin_next_layer(self) -> None:
        if self._depth == MAX_NARROW:
            raise ResourceError(f"a count can go at most {MAX_NARROW:,} moves deep")
        if not self._is_unproven:
            self._make_final()
        self._depth, self._is_purging = self._depth + 1, False
        self._recent.append(0)
        self._sort_if_wide()

    def _make_final(self) -> None:
        if self._progress.by_depth is not None:
            self._progress.by_depth += filter(None, self._recent)
        self._recent = []

    def _sort_if_wide(self) -> None:
        progress = self._progress
        is_wide = progress.open > max(progress.closed * _WIDE_FRONTIER, LEAST_TO_SORT)
        if is_wide and self._problem.can_sort and self._duplicates == Duplicates.HASH:
            self._duplicates = Duplicates.SORT_RECENT

    def _finish(self) -> None:
        progress, is_cut = self._progress, self._depth == self._problem.method.depth
        if is_cut and self._recent[-1]:
            progress.verdict = "aborted"
        else:
            progress.verdict, progress.states = "counted", progress.closed
        self._make_final()

    def _open_start(self) -> dict[str, Any]:
        self._space.seed(self._problem.layout.start_record(self._problem.packed_start(), 0), 0)
        self._progress.by_depth = [] if self._problem.method.by_depth else None
        return {"depth": 0, "recent": [0]}

    def snapshot(self) -> dict[str, Any]:
        ours = {"depth": self._depth, "recent": self._recent, "purging": self._is_purging}
        return {**ours, "duplicates": self._duplicates.name, **self._space.snapshot()}

    def close(self) -> None:
        self._space.close()
