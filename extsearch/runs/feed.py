"""Positions on their way into a run."""

import queue
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.puzzles import registry
from extsearch.runs import documents, signals

Position: TypeAlias = Puzzle[Any] | InputError

_READ_AHEAD = 20_000  # positions
_HELD_AHEAD = 1000  # of those, as puzzles: more could fill the memory
_END_SECONDS = 0.25  # in which a pipe that brings just a few positions will have ended
_HURRIED_SECONDS = 1.0  # that the rest of a file may take to read, once a signal has come


class Arrival(NamedTuple):
    document: documents.Document
    puzzle: Puzzle[Any] | None  # None where the document must do


class Feed:
    """Positions that are all there, as in a list or a file."""

    is_live = False

    def __init__(self, positions: Iterable[Position], definition: Any = None) -> None:
        """With a `definition`, these are the positions that its `read_position` has made."""
        self._positions, self.definition = iter(positions), definition
        self.has_ended = False
        self.failure: BaseException | None = None  # that ended it early

    def is_whole(self) -> bool:
        """Whether every position of the input has been taken."""
        return self.has_ended and not self.failure

    def take(self, timeout: float = 0) -> Arrival | None:
        """The next position, if one has come within so many seconds."""
        arrival = None if self.has_ended else self._read()
        self.has_ended = arrival is None
        if isinstance(self.failure, KeyboardInterrupt):  # a file is stored whole or not at all
            raise self.failure
        return arrival

    def rest(self) -> Iterator[Arrival]:
        """All that can be had without waiting."""
        began = time.monotonic()
        for ahead, arrival in enumerate(iter(self.take, None)):
            yield self._for_waiting(arrival, ahead)
            if signals.received() and time.monotonic() - began > _HURRIED_SECONDS:
                self.has_ended, self.failure = True, KeyboardInterrupt()

    def _read(self) -> Arrival | None:
        try:
            with signals.interruptible():
                position = next(self._positions)
                if isinstance(position, InputError):
                    return Arrival(documents.of_invalid_position(position), None)
                return Arrival(registry.describe(position), position)
        except StopIteration:
            return None
        except BaseException as error:  # the positions before it are still to be solved
            self.failure = error
            return None

    def _for_waiting(self, arrival: Arrival, ahead: int) -> Arrival:
        """Let go of a puzzle that has so many before it, if it can be rebuilt."""
        puzzle = arrival.puzzle
        if ahead >= _HELD_AHEAD and puzzle and (self.definition or registry.is_built_in(puzzle)):
            return arrival._replace(puzzle=None)
        return arrival


class LiveFeed(Feed):
    """Positions that arrive when they will, as on a pipe. A thread reads ahead."""

    is_live = True

    def __init__(self, positions: Iterable[Position], definition: Any = None) -> None:
        super().__init__(positions, definition)
        self._queue: queue.Queue[Arrival | None] = queue.Queue(_READ_AHEAD)
        self._reader = threading.Thread(target=self._read_all, name="input", daemon=True)
        self._is_first, self._ended_by_itself = True, False

    def _read_all(self) -> None:
        while arrival := self._read():
            self._queue.put(self._for_waiting(arrival, self._queue.qsize()))
        self._queue.put(None)

    def is_whole(self) -> bool:
        """Ctrl-C also kills the writer of a pipe, so only an end seen before any signal counts.

        That is why a run asks between all of its steps.
        """
        if self._reader.ident and not self._reader.is_alive() and not signals.received():
            self._ended_by_itself = True
        return self._ended_by_itself and super().is_whole()

    def take(self, timeout: float = 0) -> Arrival | None:
        if not self._reader.ident:
            self._reader.start()
        try:
            arrival = None if self.has_ended else self._queue.get(timeout=timeout)
        except queue.Empty:
            return None
        self.has_ended = arrival is None
        if self._is_first or self.has_ended:
            self._reader.join(None if self.has_ended else _END_SECONDS)
        self._is_first = False
        self.is_whole()
        return arrival

    def rest(self) -> Iterator[Arrival]:
        return filter(None, (self.take() for _ in range(self._queue.qsize())))
