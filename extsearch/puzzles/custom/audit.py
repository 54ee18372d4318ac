"""Which of a search's states are compared with the plain rules, and when."""

import threading
from collections import defaultdict, deque
from time import perf_counter
from typing import Any

import numpy as np

from extsearch.domain.kernels import States
from extsearch.domain.puzzle import Puzzle
from extsearch.puzzles.custom.twins import Twins

FIRST_STATES = 10_000
SHARE_OF_TIME = 0.02  # for the sample of later states
_SAMPLE = 32  # states at a time
_BATCH = 512  # states whose children are in memory together


class Auditor:
    """Serves all positions of one definition. No thread ever waits for it."""

    def __init__(self) -> None:
        # For each heuristic, the first states: each as its position's start and its own bytes.
        self._first: dict[str | None, set[tuple[int, bytes]]] = defaultdict(set)
        self._starts: dict[tuple[int, str | None], Any] = {}  # keeps their ids from being reused
        self._backlog: deque[tuple[Twins, States, bool]] = deque()
        self._busy = threading.Lock()
        self._next_sample = 0.0

    def show(self, puzzle: Puzzle[Any], states: States, heuristic: str | None) -> None:
        if len(self._first[heuristic]) < FIRST_STATES:
            self._take_first(puzzle, states, heuristic)
        elif perf_counter() >= self._next_sample and len(states) and not self._busy.locked():
            rows = np.random.default_rng().integers(len(states), size=_SAMPLE)
            self._backlog.append((Twins(puzzle, heuristic), states[np.unique(rows)], False))
        # A thread that finds the lock taken leaves its states to the holder, who looks again.
        while self._backlog and self._busy.acquire(blocking=False):
            try:
                self._work_off_backlog()
            except BaseException:
                self._forget()
                raise
            finally:
                self._busy.release()

    def _take_first(self, puzzle: Puzzle[Any], states: States, heuristic: str | None) -> None:
        position, seen, rows = id(puzzle.start), self._first[heuristic], []
        if is_new := (position, heuristic) not in self._starts:
            self._starts[position, heuristic] = puzzle.start
        for row, words in enumerate(states):
            if len(seen) >= FIRST_STATES:
                break
            if (key := (position, words.tobytes())) not in seen:
                seen.add(key)
                rows.append(row)
        if rows:
            self._backlog.append((Twins(puzzle, heuristic), states[rows], is_new))

    def _work_off_backlog(self) -> None:
        while self._backlog:
            began = perf_counter()
            twins, states, with_start = self._backlog.popleft()
            if with_start:
                twins.compare_start()
            for first in range(0, len(states), _BATCH):
                twins.compare_stored(states[first : first + _BATCH])
            spent = (perf_counter() - began) * min(_SAMPLE / len(states), 1)
            self._next_sample = perf_counter() + spent / SHARE_OF_TIME

    def _forget(self) -> None:
        """So that another search meets the same difference, and misses nothing that was due."""
        for collection in self._first, self._starts, self._backlog:
            collection.clear()
