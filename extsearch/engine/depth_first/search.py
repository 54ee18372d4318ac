"""Depth-first search under a bound on f = g + weight * h. It has three modes:

    search    g counts   weight     the bound
    dfs       moves      0          is the depth; with no depth, g stays 0 and nothing is cut
    iddfs     costs      0          rises to the least f that was cut
    idastar   costs      as asked   rises to the least f that was cut

With a puzzle's own step, threads share the tree, and a snapshot names the parts that are left.
Otherwise one thread searches with a transposition table. Its snapshot is the stack itself, since a
user's successors may come in another order next time. A resumed search fills the table again.
"""

import base64
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from extsearch.domain.descent import (
    BOUND,
    EXPANDED,
    FOUND,
    H_SUM,
    LEAST_CUT,
    MAX_H,
    NO_CUT,
    UNIT_WEIGHT,
    WEIGHT,
    Descent,
)
from extsearch.domain.kernels import DEAD_END, FAILED, GOAL, evaluate_all, raise_failure
from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.engine.depth_first.transpositions import Transpositions
from extsearch.engine.depth_first.walker import WHOLE_TREE, Part, Walker, share_work
from extsearch.engine.memory import spare_memory
from extsearch.engine.pace import Pace
from extsearch.engine.records import MAX_COST, too_costly
from extsearch.engine.search import Effort, Progress
from extsearch.options import Method, Resources

_FIRST_ROUND = 8192  # expansions; a smaller iteration is not shared between threads
_GRAIN = 100_000  # expansions so far for each subtree that an iteration is cut into
_MEMORY_MARGIN = 24 << 20
_LEAST_TABLE = _LEAST_STACK = 1 << 20


class DepthFirst:
    def __init__(
        self,
        puzzle: Puzzle[Any],
        method: Method,
        heuristic: Heuristic,
        resources: Resources,
        progress: Progress,
        saved: dict[str, Any] | None = None,
    ) -> None:
        self._puzzle, self._method, self._progress = puzzle, method, progress
        self._weight = int(method.weight * UNIT_WEIGHT) if method.mode.uses_h else 0
        self._iterates = method.mode.shortest
        self._root = np.array([puzzle.pack(puzzle.start)], np.uint64)
        self._kernels = [heuristic.evaluate]
        self._estimate = int(evaluate_all(heuristic.evaluate, self._root)[0])
        self._table: Transpositions | None = None
        self._walkers = self._new_walkers(heuristic, resources)
        self._pool, self._halt = ThreadPoolExecutor(resources.threads), np.zeros(1, np.uint8)
        self._bound: int | None = None
        self._parts: list[Part] = []  # that no walker has begun
        if saved and saved["bound"] is not None:
            self._resume(saved)

    def advance(self, seconds: float, stop: Callable[[], bool]) -> None:
        deadline = time.monotonic() + seconds
        if self._bound is None:
            return self._start()
        while self._progress.verdict is None and not stop():
            share_work(self._walkers, self._parts, (self._progress.expanded // _GRAIN).bit_length())
            if not any(walker.busy for walker in self._walkers):
                return self._end_iteration()
            self._run_round()
            if time.monotonic() >= deadline:
                return

    def _start(self) -> None:
        progress = self._progress
        self._puzzle.audit(self._root, self._method.heuristic)
        if self._estimate == DEAD_END:
            progress.verdict = "unsolvable"
            return
        h = min(max(self._estimate, 0), MAX_H)
        progress.add(Effort(evaluated=1, h_sum=h))
        f = max(h * self._weight // UNIT_WEIGHT, progress.lower_bound)
        self._begin_iteration(f if self._iterates else self._method.depth or 0, [WHOLE_TREE])
        progress.lower_bound = max(progress.lower_bound, h)
        if self._estimate == GOAL:
            progress.verdict, progress.path, progress.cost = "solved", self._root.tolist(), 0

    def _begin_iteration(self, bound: int, parts: list[Part], resumed: bool = False) -> None:
        self._bound, self._parts = bound, parts
        self._pace = Pace(1 if self._interpreted else _FIRST_ROUND)
        for walker in self._walkers:
            tally = walker.tally
            tally[BOUND], tally[WEIGHT], tally[LEAST_CUT] = bound, self._weight, NO_CUT
        if self._table:
            self._table.begin_iteration(resumed)
        if self._iterates:
            self._progress.begin_iteration(bound)
            self._prove(bound)

    def _end_iteration(self) -> None:
        table, least_cut = self._table, self._least_cut()
        if least_cut == NO_CUT or (table and table.is_exhausted):
            self._progress.verdict = "unsolvable"
        elif self._iterates:
            self._begin_iteration(least_cut, [WHOLE_TREE])
        else:
            self._progress.verdict = "aborted"
            if table and not table.met_free_move:  # so many moves cost at least as much
                self._prove(least_cut)

    def _prove(self, f: int) -> None:
        """Some node of every shortest solution has this f or more."""
        cost = -(-f * UNIT_WEIGHT // max(self._weight, UNIT_WEIGHT))
        self._progress.lower_bound = max(self._progress.lower_bound, cost)

    def _least_cut(self) -> int:
        return min(int(walker.tally[LEAST_CUT]) for walker in self._walkers)

    def _run_round(self) -> None:
        """Let every busy walker go on until one of them stops."""
        first, *others = busy = [walker for walker in self._walkers if walker.busy]
        work, began, self._halt[0] = self._pace.expansions, time.monotonic(), 0
        futures = [self._pool.submit(walker.walk, work, self._halt) for walker in others]
        results = [first.walk(work, self._halt), *(future.result() for future in futures)]
        self._pace.adjust(began, used_up=any(2 * walker.tally[EXPANDED] > work for walker in busy))
        if FAILED in results:
            raise_failure(*self._kernels)
        if self._table:
            met = self._table.newly_met()
            self._puzzle.audit(met if len(met) else first.states(), self._method.heuristic)
        for walker in busy:
            self._collect(walker)

    def _collect(self, walker: Walker) -> None:
        progress, counts = self._progress, walker.tally[EXPANDED : H_SUM + 1]
        progress.add(Effort(*counts.tolist()))
        counts[:] = 0
        if walker.tally[FOUND]:
            path = walker.path()
            cost = walker.last_note if self._table else len(path) - 1
            if cost > MAX_COST:
                raise too_costly()
            progress.verdict, progress.path, progress.cost = "solved", path, cost

    def snapshot(self) -> dict[str, Any]:
        saved: dict[str, Any] = {"bound": self._bound, "least_cut": self._least_cut()}
        if self._table and not self._parts:
            stack = _as_text(self._walkers[0].stack())
            return saved | {"stack": stack, "met_free_move": self._table.met_free_move}
        parts = self._parts + [walker.remaining() for walker in self._walkers if walker.busy]
        return saved | {"parts": [_as_text(part) for part in parts]}

    def _resume(self, saved: dict[str, Any]) -> None:
        parts = [_from_text(text, np.uint32).reshape(-1, 2) for text in saved.get("parts", ())]
        if parts and self._interpreted:  # before format 3; its moves may now be in another order
            parts = [WHOLE_TREE]
        self._begin_iteration(saved["bound"], parts, resumed=True)
        walker = self._walkers[0]
        walker.tally[LEAST_CUT] = saved["least_cut"]
        if self._table and "stack" in saved:
            walker.restore(_from_text(saved["stack"], np.uint64))
            self._table.restore(walker.stack(), saved["met_free_move"])

    def close(self) -> None:
        self._pool.shutdown()
        self._walkers, self._table = [], None

    @property
    def _interpreted(self) -> bool:
        return any(kernel.interpreted for kernel in self._kernels)

    def _new_walkers(self, heuristic: Heuristic, resources: Resources) -> list[Walker]:
        root, branching = self._root[0].tolist(), self._puzzle.shape.branching
        own_step = heuristic.descent() if heuristic.descent and self._method.mode.uses_h else None
        if not own_step:
            self._kernels.append(self._puzzle.expander())
        warm_up = Walker(own_step or self._new_table(0), root, branching, 0)
        warm_up.walk(0, np.zeros(1, np.uint8))
        if self._table:
            self._table.restore(warm_up.stack(), met_free_move=False)
        memory = spare_memory(resources, _MEMORY_MARGIN)  # now that all is compiled
        threads = resources.threads if own_step else 1
        step = own_step or self._new_table(memory * 5 // 8)
        # A snapshot, or the path that is handed back, takes several times the room of the stack.
        stack = max(memory // 16 // threads, _LEAST_STACK)
        return [Walker(step, root, branching, stack) for _ in range(threads)]

    def _new_table(self, memory: int) -> Descent:
        evaluate, expand = self._kernels
        counts_moves, is_bounded = self._method.mode.counts_moves, self._method.depth is not None
        self._table = Transpositions(
            expand,
            evaluate,
            self._puzzle.shape,
            max(memory, _LEAST_TABLE),
            per_cost=not counts_moves,
            per_move=is_bounded,
        )
        return self._table.descent


def _as_text(array: NDArray[Any]) -> str:
    return base64.b64encode(zstandard.compress(array.ravel().data)).decode()


def _from_text(text: str, kind: Any) -> NDArray[Any]:
    return np.frombuffer(zstandard.decompress(base64.b64decode(text)), kind).copy()
