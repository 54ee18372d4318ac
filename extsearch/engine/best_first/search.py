"""Best-first search: A*, weighted A*, uniform cost, breadth-first and greedy search.

This decides which band of the open list is due, and when there is a verdict. A Space expands the
band: see `Shard.work` for that loop, and `expand_range` for the kernel inside it.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from extsearch.domain.kernels import DEAD_END, GOAL, evaluate_all
from extsearch.engine.best_first.band_width import BandWidth
from extsearch.engine.best_first.order import H_BITS, OWN_COST, TOO_COSTLY, Band, f_of
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.space import Space
from extsearch.engine.best_first.visit import Tally
from extsearch.engine.records import MAX_COST, too_costly
from extsearch.engine.search import Effort, Progress
from extsearch_storage.errors import Damaged

_NO_SOLUTION_YET = 4 * MAX_COST
_ROUNDING = 1e-14  # of a float, which must not raise a bound


class BestFirst:
    def __init__(self, problem: Problem, space: Space, progress: Progress, saved: Any = None):
        self._problem, self._order = problem, problem.order
        self._space, self._progress = space, progress
        self._width = BandWidth(saved.get("width_bits", 0) if saved else 0)
        self._band: Band | None = None
        self._f = 0  # the highest that the head of the open list has had
        # A number of moves bounds their cost only until one is found to be free.
        self._f_bounds_cost = saved.get("f_bounds_cost", True) if saved else True
        if not saved:
            self._open_start()
        elif self._order.layered:
            self._f = saved.get("f", f_of(saved.get("bound", 0)))  # "bound" before format 3
        self._move_on()

    def advance(self, seconds: float, stop: Callable[[], bool]) -> None:
        tally = self._expand_band(seconds, stop)
        if tally.goal:
            self._keep_solution(tally.goal)
        self._move_on()

    def _open_start(self) -> None:
        problem, progress = self._problem, self._progress
        assert problem.evaluate
        start = problem.packed_start()
        h = min(
            evaluate_all(problem.evaluate, np.array([start], np.uint64)).item(),
            problem.layout.most_h,
        )
        progress.add(Effort(evaluated=int(h != DEAD_END), h_sum=max(h, 0)))
        if h == GOAL:
            progress.path, progress.cost = [start], 0
        elif h != DEAD_END:
            self._space.seed(problem.layout.start_record(start, h), self._order.bucket(0, h))

    def _expand_band(self, seconds: float, stop: Callable[[], bool]) -> Tally:
        assert self._band
        progress = self._progress
        best = _NO_SOLUTION_YET if progress.cost is None else progress.cost
        band = self._band if self._order.greedy else self._band.up_to((best << H_BITS) - 1)
        tally = self._space.work(band, best, seconds, stop)
        progress.add(tally)
        self._width.observe(tally)
        self._f_bounds_cost &= not (tally.free_moves and self._order.move_cost != OWN_COST)
        return tally

    def _keep_solution(self, found: list[list[int]]) -> None:
        problem, records = self._problem, [*found, *self._space.trace(found[-1])]
        if not problem.layout.is_start(records[-1]):
            raise Damaged("the path to a goal breaks off")
        self._progress.path = path = problem.path_of(records, problem.puzzle.is_goal)
        self._progress.cost = int(problem.layout.costs(found[0])[0]) + len(path) - len(records)

    def _move_on(self) -> None:
        """Open the band at the head of the open list, and reach the verdict if there is one."""
        progress, head = self._progress, self._space.head()
        progress.open, progress.closed = self._space.sizes()
        if head == TOO_COSTLY and progress.cost is None:
            raise too_costly()
        if head is not None:
            self._open_band(head)
        if head is None and progress.cost is None:
            progress.verdict = "unsolvable"
        elif not self._order.layered or self._prove_bound(head):
            progress.verdict = None if progress.cost is None else "solved"

    def _open_band(self, head: int) -> None:
        """Under an inconsistent heuristic the head can fall back, but the band does not."""
        if not self._order.layered:
            self._band = Band.at(self._order, head, 0)
        elif not self._band or head > self._band.last:
            head = max(head, self._f << H_BITS)
            self._f = f_of(head)
            self._band = Band.at(self._order, head, self._width.next_bits(self._progress.closed))

    def _prove_bound(self, head: int | None) -> bool:
        """Raise the lower bound, and say whether the search for a better solution is over."""
        progress, weight = self._progress, max(self._order.weight, 1)
        cost = math.inf if progress.cost is None else progress.cost
        f = math.inf if head is None else self._f
        # A* goes on while any state is open below the cost, because `verify` needs them expanded.
        least_open = f if head is None or self._order.greedy else f_of(head)
        # Some state on a shortest path is open with its least g, and so with f <= weight * L.
        proven = min(max(f, least_open) / weight, cost)
        if self._f_bounds_cost:
            progress.lower_bound = max(progress.lower_bound, math.ceil(proven * (1 - _ROUNDING)))
        progress.begin_iteration(int(min(f, cost)))
        return cost <= least_open

    def snapshot(self) -> dict[str, Any]:
        ours = {"f": self._f, "width_bits": self._width.bits, "f_bounds_cost": self._f_bounds_cost}
        return ours | self._space.snapshot()

    def close(self) -> None:
        self._space.close()
