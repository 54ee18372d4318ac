"""A batch's store: which positions it holds, when it is written, and whether it is kept."""

import os
import queue
import time
from pathlib import Path
from typing import Any

from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.events import Result
from extsearch.options import Method
from extsearch.puzzles import registry
from extsearch.runs import layout
from extsearch.runs.feed import Feed, Position
from extsearch_storage import folder as folders
from extsearch_storage.store import Store, StoreLimits

CHECKPOINT_SECONDS = 15.0
_IDLE_SECONDS = 0.2  # of waiting for input, before results are committed


class Journal:
    def __init__(self, store: Store, method: Method, temporary: bool, feed: Feed, count: int):
        self.store, self.method, self.temporary, self.count = store, method, temporary, count
        self._feed = feed
        self._given: dict[int, Puzzle[Any]] = {}  # users' puzzles, which no store can rebuild
        self._garbage: list[bytes] = []
        self._began = self._committed = time.monotonic()
        self.code: registry.UserCode = registry.UserCode()

    @classmethod
    def begin(cls, folder: Path | None, method: Method, feed: Feed, disk: int | None) -> "Journal":
        if folder:
            folders.require_local(folder)
            folders.require_vacant(folder)
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
        store = Store(folder or layout.cache_folder() / name, StoreLimits(disk=disk))
        return cls(store, method, folder is None, feed, 0)

    @classmethod
    def resume(cls, folder: Path, disk: int | None, code: registry.UserCode) -> "Journal":
        store = Store.resume(folder, StoreLimits(disk=disk))
        try:
            batch, count = (layout.required(store, key) for key in (layout.BATCH, layout.COUNT))
        except BaseException:
            store.close()
            raise
        journal = cls(store, Method(**batch["method"]), batch["temporary"], Feed(()), count)
        journal.code = code
        return journal

    @property
    def kept_at(self) -> str | None:
        return None if self.temporary else str(self.store.folder)

    def position(self, number: int) -> Position | None:
        """The positions in turn, from the store or as they arrive, and then None."""
        if number <= self.count:
            entry = layout.required(self.store, layout.problem_key(number))
            if "error" in entry:
                return InputError(entry["error"])
            return self._given.get(number) or registry.rebuild(entry, self.code)
        try:
            position = self._feed.next(_IDLE_SECONDS)
        except queue.Empty:
            if self.store.on_disk:
                self._write()
            position = self._feed.next()
        if position:
            self._enter(position)
        return position

    def has_arrived(self, number: int) -> bool:
        """Whether `position` can give this one, the next at most, without waiting."""
        if number > self.count and (position := next(self._feed.arrived(), None)):
            self._enter(position)
        return number <= self.count

    def _enter(self, position: Position) -> None:
        self.count += 1
        if isinstance(position, InputError):
            entry = {"error": str(position)}
        else:
            entry = registry.describe(position)
            if not registry.is_built_in(position):
                self._given[self.count] = position
        self.store.put_document(layout.problem_key(self.count), entry)

    def record(self, result: Result) -> None:
        self.store.put_document(layout.result_key(result.position), vars(result))

    def done_with(self, number: int) -> None:
        self._given.pop(number, None)

    def discard(self, prefix: bytes) -> None:
        """Drop piles that the next checkpoint will not refer to."""
        self.store.forget(prefix)
        if self.store.on_disk:
            self._garbage.append(prefix)

    def abandon(self, number: int) -> None:
        """Fall back to a position's last committed checkpoint, after a failure in mid-step."""
        self.store.forget(layout.search_prefix(number))
        self._garbage.clear()  # that checkpoint may still need it

    @property
    def is_due(self) -> bool:
        # A named store is there to be looked at, so its first checkpoints come sooner.
        early = CHECKPOINT_SECONDS if self.temporary else max(self._committed - self._began, 1)
        waited = time.monotonic() - self._committed
        return self.store.is_due or waited > min(early, CHECKPOINT_SECONDS)

    def commit(self, *, wait: bool = True) -> None:
        """Write a checkpoint, with every position that has arrived."""
        for position in self._feed.arrived():
            self._enter(position)
            if self.store.is_due:
                self._write(wait=False)
        self._write(wait=wait)
        while self._garbage:
            self.store.purge(self._garbage.pop())

    def _write(self, *, wait: bool = True) -> None:
        self.store.put_document(layout.COUNT, self.count)
        if not self.store.on_disk:
            batch = {"method": vars(self.method), "temporary": self.temporary}
            self.store.put_document(layout.BATCH, batch)
            self.store.create(layout.BATCH, layout.COUNT, layout.PROBLEMS)
        self.store.commit(wait=wait)
        self._committed = time.monotonic()
