"""Positions on their way into a run."""

import queue
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeAlias

from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError

Position: TypeAlias = Puzzle[Any] | InputError

_READ_AHEAD = 20_000


class Feed:
    """Positions that are all there, as in a list or a file."""

    def __init__(self, positions: Iterable[Position]) -> None:
        self._positions = iter(positions)

    def next(self, timeout: float | None = None) -> Position | None:
        """None at the end. Raises queue.Empty after the timeout."""
        return next(self._positions, None)

    def arrived(self) -> Iterator[Position]:
        """All that can be had without waiting."""
        return self._positions


class LiveFeed(Feed):
    """Positions that arrive when they will, as on a pipe."""

    def __init__(self, positions: Iterable[Position]) -> None:
        super().__init__(positions)
        self._queue: queue.Queue[Position | BaseException | None] = queue.Queue(_READ_AHEAD)
        self._ended = False
        threading.Thread(target=self._read, name="input", daemon=True).start()

    def _read(self) -> None:
        try:
            for position in self._positions:
                self._queue.put(position)
            self._queue.put(None)
        except BaseException as error:
            self._queue.put(error)

    def next(self, timeout: float | None = None) -> Position | None:
        item = None if self._ended else self._queue.get(timeout=timeout)
        self._ended = item is None
        if isinstance(item, BaseException) and not isinstance(item, InputError):
            raise item
        return item

    def arrived(self) -> Iterator[Position]:
        with suppress(queue.Empty):
            for _ in range(self._queue.qsize()):
                if position := self.next(0):
                    yield position
