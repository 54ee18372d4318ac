"""Best-first search: A*, weighted A*, uniform cost, greedy search and counting.

This decides which layer is due and when there is a verdict. A Space does the expanding.
"""

import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from extsearch.domain.kernels import DEAD_END, GOAL, evaluate_all
from extsearch.engine.best_first.order import H_BITS, LAST_LAYER
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.visit import Tally
from extsearch.engine.labels import COST_BITS, MAX_COST, costs_in
from extsearch.engine.search import Progress
from extsearch_storage.errors import Damaged

_NO_SOLUTION_YET = 4 * MAX_COST


class Space(Protocol):
    """Open and closed states: one Shard, or one on each worker of a cluster."""

    def seed(self, record: list[int], layer: int) -> None: ...
    def head(self) -> int | None: ...
    def sizes(self) -> tuple[int, int]: ...
    def work(self, bound: int, best: int, seconds: float, stop: Callable[[], bool]) -> Tally: ...
    def trace(self, record: list[int]) -> list[list[int]]: ...
    def snapshot(self) -> dict[str, Any]: ...
    def close(self) -> None: ...


class BestFirst:
    def __init__(
        self,
        problem: Problem,
        space: Space,
        progress: Progress,
        saved: Any = None,
    ) -> None:
        self._problem, self._order = problem, problem.order
        self._space, self._progress = space, progress
        self._bound = saved["bound"] if saved else 0 if self._order.layered else LAST_LAYER
        if not saved:
            self._open_start(list(problem.puzzle.pack(problem.puzzle.start)))
        self._take_stock()

    def _open_start(self, start: list[int]) -> None:
        progress, evaluate, h = self._progress, self._problem.evaluate, 0
        if evaluate:
            h = min(int(evaluate_all(evaluate, np.array([start], np.uint64))[0]), MAX_COST)
            progress.evaluated += h != DEAD_END
            progress.h_sum += max(h, 0)
        if h == GOAL:
            progress.path, progress.cost = [start], 0
        elif h != DEAD_END:
            self._space.seed([*start, h << COST_BITS], self._order.layer(0, h))

    def advance(self, seconds: float, stop: Callable[[], bool]) -> None:
        progress = self._progress
        best = _NO_SOLUTION_YET if progress.cost is None else progress.cost
        bound = self._bound if self._order.greedy else min(self._bound, (best << H_BITS) - 1)
        tally = self._space.work(bound, best, seconds, stop)
        progress.expanded += tally.expanded
        progress.generated += tally.generated
        progress.evaluated += tally.evaluated
        progress.h_sum += tally.h_sum
        if self._order.unit_cost == 1 and tally.expanded:
            depths = progress.by_depth = progress.by_depth or []
            depths += [0] * ((self._bound >> H_BITS) + 1 - len(depths))
            depths[-1] += tally.expanded
        if tally.goal:
            self._keep_solution(tally.goal)
        self._take_stock()

    def _keep_solution(self, found: list[list[int]]) -> None:
        records = [*found, *self._space.trace(found[-1])]
        if costs_in(records[-1][-1])[0]:
            raise Damaged("the path to a goal breaks off")
        path = [record[:-1] for record in reversed(records)]
        self._progress.path = unfolded = self._problem.unfold(path, self._problem.puzzle.is_goal)
        self._progress.cost = costs_in(found[0][-1])[0] + len(unfolded) - len(path)

    def _take_stock(self) -> None:
        """Move on to the layer at the head of the open list, or reach the verdict."""
        progress, order, head = self._progress, self._order, self._space.head()
        progress.open, progress.closed = self._space.sizes()
        if head is not None:
            self._bound = max(self._bound, order.end_of_band(head))  # the head can fall back
        if not order.informed:
            if head is None:
                progress.verdict, progress.states = "counted", progress.closed
        elif head is None and progress.cost is None:
            progress.verdict = "unsolvable"
        elif not order.layered:
            progress.verdict = None if progress.cost is None else "solved"
        else:
            f = math.inf if head is None else self._bound >> H_BITS
            cost = math.inf if progress.cost is None else progress.cost
            # Some state on a shortest path is open with its least g, and so with f <= weight * L.
            proven = min(f / max(order.weight, 1), cost)
            progress.lower_bound = max(progress.lower_bound, math.ceil(proven - 1e-9))
            progress.begin_iteration(int(min(f, cost)))
            # An inconsistent h can leave states open below f. `verify` needs them expanded.
            if cost <= (f if head is None or order.greedy else head >> H_BITS):
                progress.verdict = "solved"

    def snapshot(self) -> dict[str, Any]:
        return {"bound": self._bound, **self._space.snapshot()}

    def close(self) -> None:
        self._space.close()
