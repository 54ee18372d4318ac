"""The events that tell a listener how one position's search is going."""

import math
from bisect import bisect_right
from operator import itemgetter
from typing import Any

from extsearch.domain.puzzle import Puzzle
from extsearch.engine.search import Progress
from extsearch.events import Building, Iteration, Listener, Remark, Status
from extsearch.runs import signals

_STATUS_SECONDS = 1.0


class SearchEvents:
    def __init__(self, number: int, listener: Listener, progress: Progress) -> None:
        self._number, self._tell = number, listener
        self._highest_f = -1  # that was told; a search can go back to a checkpoint
        self._status_at = progress.seconds

    def iterations(self, progress: Progress) -> None:
        new = bisect_right(progress.iterations, self._highest_f, key=itemgetter(0))
        for f, expanded in progress.iterations[new:]:
            self._highest_f = f
            self._tell(Iteration(self._number, f, expanded))

    def is_status_due(self, progress: Progress) -> bool:
        return progress.seconds - self._status_at >= _STATUS_SECONDS

    def status(self, progress: Progress, seconds_left: float, disk_bytes: int) -> None:
        self._status_at = progress.seconds
        f = progress.iterations[-1][0] if progress.iterations else None
        left = None if math.isinf(seconds_left) else seconds_left
        self._tell(Status(self._number, f, progress.expanded, progress.seconds, left, disk_bytes))

    def building(self, task: str, done: int, total: int) -> None:
        signals.check()  # a table takes long, and has no other place to stop
        self._tell(Building(task, done, total))

    def remarks(self, puzzle: Puzzle[Any]) -> None:
        for text in puzzle.remarks():
            self._tell(Remark(text))

    def starting_again(self, reason: str) -> None:
        self._tell(Remark(f"{reason}, so the search starts again", self._number))
