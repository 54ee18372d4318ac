"""Which of a search's states are compared with the plain rules, and when."""

import random
import threading
from collections import defaultdict, deque
from collections.abc import Hashable
from time import perf_counter
from typing import Any

from extsearch.domain.kernels import States
from extsearch.domain.puzzle import Puzzle
from extsearch.puzzles.custom.twins import Twins

FIRST_STATES = 10_000
FIRST_STARTS = 200  # a misjudged start ends its search before a sample could meet it
SHARE_OF_TIME = 0.025  # for the sample of later states
_FEWEST, _MOST = 16, 512  # states that are compared together


class Auditor:
    """Serves all positions of one definition. No thread ever waits for it."""

    def __init__(self) -> None:
        self._starts: set[tuple[Hashable, str | None]] = set()  # positions, with the heuristic
        self._first: dict[str | None, set[tuple[Hashable, bytes]]] = defaultdict(set)
        self._backlog: deque[tuple[Twins, States | None]] = deque()  # None stands for the start
        self._busy = threading.Lock()
        self._idle_since, self._seconds_per_state = perf_counter(), 1e-3

    def show(
        self, position: Hashable, puzzle: Puzzle[Any], states: States, heuristic: str | None
    ) -> None:
        """`position` is the same for all copies of one puzzle."""
        is_early = len(self._first[heuristic]) < FIRST_STATES
        if (is_early or len(self._starts) < FIRST_STARTS) and self._is_new(position, heuristic):
            self._backlog.append((Twins(puzzle, heuristic), None))
        rows = self._unseen(position, states, heuristic) if is_early else self._sample(len(states))
        for first in range(0, len(rows), _MOST):
            self._backlog.append((Twins(puzzle, heuristic), states[rows[first : first + _MOST]]))
        # A thread that finds the lock taken leaves its states to the holder, who looks again.
        while self._backlog and self._busy.acquire(blocking=False):
            try:
                while self._backlog:
                    self._compare(*self._backlog.popleft())
            except BaseException:
                self._forget()
                raise
            finally:
                self._busy.release()

    def _is_new(self, position: Hashable, heuristic: str | None) -> bool:
        is_new = (position, heuristic) not in self._starts
        self._starts.add((position, heuristic))
        return is_new

    def _unseen(self, position: Hashable, states: States, heuristic: str | None) -> list[int]:
        seen, rows = self._first[heuristic], []
        for row, words in enumerate(states):
            if len(seen) >= FIRST_STATES:
                break
            if (key := (position, words.tobytes())) not in seen:
                seen.add(key)
                rows.append(row)
        return rows

    def _sample(self, shown: int) -> list[int]:
        """As many rows as the time since the last comparison pays for."""
        earned = (perf_counter() - self._idle_since) * SHARE_OF_TIME
        affordable = int(earned / self._seconds_per_state)
        if affordable < _FEWEST or self._busy.locked():
            return []
        # Not the module's generator, which the user's own code may have seeded.
        return random.Random().sample(range(shown), min(shown, affordable, _MOST))

    def _compare(self, twins: Twins, states: States | None) -> None:
        if states is None:
            return twins.compare_start()
        began = perf_counter()
        twins.compare_stored(states)
        self._idle_since = perf_counter()
        self._seconds_per_state = (self._idle_since - began) / max(len(states), _FEWEST)

    def _forget(self) -> None:
        """So that another search meets the same difference, and misses nothing that was due."""
        for collection in self._starts, self._first, self._backlog:
            collection.clear()
