"""Depth-first search under a bound on f = g + weight * h. It has three settings:

    search    g counts   weight     the bound
    dfs       moves      0          is the depth; with no depth, g stays 0 and nothing is cut
    iddfs     costs      0          rises to the least f that was cut
    idastar   costs      as asked   rises to the least f that was cut

A snapshot names the parts of the tree that are left. It leaves out the duplicate table, which a
resumed search fills again.
"""

import base64
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import zstandard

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
from extsearch.engine.depth_first.transpositions import DuplicateTest
from extsearch.engine.depth_first.walker import WHOLE_TREE, Part, Walker, forks_of, split
from extsearch.engine.search import Progress
from extsearch.options import Method, Resources
from extsearch_storage.system import resident_bytes

_ROUND_SECONDS = 0.02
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
        self._method, self._progress = method, progress
        self._weight = int(method.weight * UNIT_WEIGHT) if method.search == "idastar" else 0
        self._kernels = [heuristic.evaluate]
        self._duplicates: DuplicateTest | None = None
        self._root = list(puzzle.pack(puzzle.start))
        self._halt = np.zeros(1, np.uint8)
        self._estimate = int(evaluate_all(heuristic.evaluate, np.array([self._root], np.uint64))[0])
        self._hire_walkers(puzzle, heuristic, resources)
        self._pool = ThreadPoolExecutor(resources.threads)
        self._bound: int | None = None
        self._parts: list[Part] = []
        if saved and saved["bound"] is not None:
            self._begin_iteration(saved["bound"], [_decode(text) for text in saved["parts"]], True)
            self._walkers[0].tally[LEAST_CUT] = saved["least_cut"]

    def _hire_walkers(self, puzzle: Puzzle[Any], heuristic: Heuristic, given: Resources) -> None:
        descent: Descent | None = None
        if self._method.search == "idastar" and heuristic.descent:
            descent = heuristic.descent()
        else:
            self._kernels.insert(0, puzzle.expander())
        threads, step = (given.threads, descent) if descent else (1, self._new_table(puzzle, 0))
        Walker(step, self._root, puzzle.shape.branching, 0).walk(0, self._halt)  # compiles
        memory = given.memory - resident_bytes(given.memory // 3) - _MEMORY_MARGIN
        descent = descent or self._new_table(puzzle, memory * 5 // 8)
        # The path that is handed back takes several times the room of the stack.
        stack = max(memory // 8 // threads, _LEAST_STACK)
        self._walkers = [
            Walker(descent, self._root, puzzle.shape.branching, stack) for _ in range(threads)
        ]

    def _new_table(self, puzzle: Puzzle[Any], memory: int) -> Descent:
        is_dfs, is_bounded = self._method.search == "dfs", self._method.depth is not None
        shape = puzzle.shape.words, puzzle.shape.branching, max(memory, _LEAST_TABLE)
        self._duplicates = DuplicateTest(
            self._kernels, *shape, per_cost=not is_dfs, per_move=is_bounded
        )
        return self._duplicates.descent

    def advance(self, seconds: float, stop: Callable[[], bool]) -> None:
        deadline = time.monotonic() + seconds
        if self._bound is None:
            return self._start()
        while self._progress.verdict is None and not stop():
            self._share_work()
            if not any(walker.busy for walker in self._walkers):
                return self._end_iteration()
            self._run_round()
            if time.monotonic() >= deadline:
                return

    def _start(self) -> None:
        progress = self._progress
        if self._estimate == DEAD_END:
            progress.verdict = "unsolvable"
            return
        h = min(max(self._estimate, 0), MAX_H)
        progress.evaluated += 1
        progress.h_sum += h
        if self._method.search == "dfs":
            self._begin_iteration(self._method.depth or 0, [WHOLE_TREE])
        else:
            f = max(h * self._weight // UNIT_WEIGHT, progress.lower_bound)
            self._begin_iteration(f, [WHOLE_TREE])
        progress.lower_bound = max(progress.lower_bound, h)
        if self._estimate == GOAL:
            progress.verdict, progress.path, progress.cost = "solved", [self._root], 0

    def _begin_iteration(self, bound: int, parts: list[Part], resumed: bool = False) -> None:
        self._bound, self._parts = bound, parts
        self._work = 1 if any(kernel.interpreted for kernel in self._kernels) else _FIRST_ROUND
        for walker in self._walkers:
            tally = walker.tally
            tally[BOUND], tally[WEIGHT], tally[LEAST_CUT] = bound, self._weight, NO_CUT
        if self._duplicates:
            self._duplicates.begin_iteration(resumed)
        if self._method.search != "dfs":
            self._progress.begin_iteration(bound)
            self._prove(bound)

    def _prove(self, f: int) -> None:
        """Some node of every shortest solution has this f or more."""
        cost = -(-f * UNIT_WEIGHT // max(self._weight, UNIT_WEIGHT))
        self._progress.lower_bound = max(self._progress.lower_bound, cost)

    def _least_cut(self) -> int:
        return min(int(walker.tally[LEAST_CUT]) for walker in self._walkers)

    def _end_iteration(self) -> None:
        least_cut = self._least_cut()
        if least_cut == NO_CUT or (self._duplicates and self._duplicates.closed):
            self._progress.verdict = "unsolvable"
        elif self._method.search == "dfs":
            self._prove(least_cut)
            self._progress.verdict = "aborted"
        else:
            self._begin_iteration(least_cut, [WHOLE_TREE])

    def _share_work(self) -> None:
        """Hand out small subtrees in order, so that all threads near the first solution at once."""
        idlers = [walker for walker in self._walkers if not walker.busy]
        if self._parts:
            for idle in idlers[: len(self._parts)]:
                idle.begin(self._parts.pop())
            return
        depth = (self._progress.expanded // _GRAIN).bit_length()
        for idle in idlers:
            parts = {walker: walker.remaining() for walker in self._walkers if walker.busy}
            forks = {walker: at for walker, part in parts.items() if (at := forks_of(part))}
            if not forks:
                return
            donor = min(forks, key=forks.__getitem__)
            fork = max((at for at in forks[donor] if at < depth), default=forks[donor][0])
            current, later = split(parts[donor], fork)
            donor.begin(current)
            idle.begin(later)

    def _run_round(self) -> None:
        """Let every busy walker go on until one of them stops."""
        first, *others = busy = [walker for walker in self._walkers if walker.busy]
        began, self._halt[0] = time.monotonic(), 0
        futures = [self._pool.submit(walker.walk, self._work, self._halt) for walker in others]
        results = [first.walk(self._work, self._halt), *(future.result() for future in futures)]
        was_full = any(walker.tally[EXPANDED] * 2 > self._work for walker in busy)
        if time.monotonic() - began > 2 * _ROUND_SECONDS:
            self._work = max(self._work // 4, 1)
        elif time.monotonic() - began < _ROUND_SECONDS and was_full:
            self._work *= 2
        for walker in busy:
            self._collect(walker)
        if FAILED in results:
            raise_failure(*self._kernels)

    def _collect(self, walker: Walker) -> None:
        progress, counts = self._progress, walker.tally[EXPANDED : H_SUM + 1]
        expanded, generated, evaluated, h_sum = counts.tolist()
        counts[:] = 0
        progress.expanded += expanded
        progress.generated += generated
        progress.evaluated += evaluated
        progress.h_sum += h_sum
        if walker.tally[FOUND]:
            progress.verdict, progress.path = "solved", walker.path()
            progress.cost = walker.last_note if self._duplicates else len(progress.path) - 1

    def snapshot(self) -> dict[str, Any]:
        parts = self._parts + [walker.remaining() for walker in self._walkers if walker.busy]
        encoded = [base64.b64encode(zstandard.compress(part.tobytes())).decode() for part in parts]
        return {"bound": self._bound, "least_cut": self._least_cut(), "parts": encoded}

    def close(self) -> None:
        self._pool.shutdown()
        self._walkers, self._duplicates = [], None


def _decode(text: str) -> Part:
    ordinals = np.frombuffer(zstandard.decompress(base64.b64decode(text)), np.uint32)
    return ordinals.reshape(-1, 2).copy()
