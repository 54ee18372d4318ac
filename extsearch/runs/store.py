"""A run's store: its keys, when it is committed, what an error undoes, and whether it is kept."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.events import Kept, Remark, Result
from extsearch.options import Method
from extsearch.puzzles import registry
from extsearch.runs import documents, places, signals, upgrade
from extsearch.runs.checkpoint import Checkpoint, Snapshot
from extsearch.runs.documents import Batch, Document
from extsearch.runs.feed import Arrival, Feed, Position
from extsearch.runs.settings import Settings
from extsearch_storage import folder as folders
from extsearch_storage.errors import Damaged, StoreError
from extsearch_storage.store import Source, Store, StoreLimits, document

CHECKPOINT_SECONDS = 15.0
_SOON_SECONDS = 1.0  # the least time between commits that only the clock asks for
_WIND_UP_SECONDS = 3.0  # before a time limit, commit often, so that the last commit is short
_IDLE_SECONDS = 0.2  # of waiting for input, before results are committed

_BATCH, _POSITION, _RESULT, _SEARCH = b"batch", b"problem", b"result", b"search"
_CHECKPOINT, _SNAPSHOT, _PILES = b"checkpoint", b"snapshot", b"piles"  # parts of a search
_OLD_COUNT = b"count"  # of positions, in formats 1 and 2


def _key(name: bytes, number: int, part: bytes = b"") -> bytes:
    return name + number.to_bytes(8) + part


class RunReader:
    """The reading half of a RunStore, which is all that `inspect` and `verify` need."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def batch(self) -> Batch:
        found = self._required(_BATCH)
        if "kind" not in found:
            found = upgrade.batch(found, self._required(_OLD_COUNT))
        return documents.to_batch(found)

    def description(self, number: int) -> Document:
        """Of a position's puzzle, or of the `error` in its input."""
        return self._required(_key(_POSITION, number))

    def result(self, number: int) -> Result | None:
        found = document(self._source, _key(_RESULT, number))
        return found and documents.to_result(found)

    def checkpoint(self, number: int) -> Checkpoint | None:
        found = document(self._source, _key(_SEARCH, number, _CHECKPOINT))
        if not found:
            return None
        return documents.to_checkpoint(found if "kind" in found else upgrade.checkpoint(found))

    def snapshot(self, number: int) -> Snapshot | None:
        """None before a stage's first checkpoint."""
        found = document(self._source, _key(_SEARCH, number, _SNAPSHOT))
        if not found:
            return None
        return documents.to_snapshot(found if "kind" in found else upgrade.snapshot(found))

    def require_same_code(self, number: int, code: registry.UserCode, positions: int) -> None:
        """Refuse a changed definition, even where a stored result makes it needless."""
        is_one_of_several = isinstance(code.puzzle, Puzzle) and positions > 1
        if (code.puzzle or code.heuristic) and not is_one_of_several:
            description = self.description(number)
            if "error" not in description:
                registry.rebuild(description, code)

    def piles_prefix(self, number: int, stage: int) -> bytes:
        return _key(_SEARCH, number, _PILES + stage.to_bytes(1))

    def _required(self, key: bytes) -> Any:
        found = document(self._source, key)
        if found is None:
            raise Damaged("a document is missing")
        return found


class Keep(Enum):
    ALWAYS = auto()  # the user has named it
    UNTIL_DECIDED = auto()  # it has no name, but has been kept once
    IF_STOPPED = auto()  # it has no name


class WorkerStore(NamedTuple):
    """The store of one position of a batch, which a cluster's worker keeps until it is decided."""

    name: str
    inside: Path | None  # the batch's own store, or None for the worker's cache folder
    keep: Keep

    def find(self) -> Path | None:
        candidates = [self.inside / self.name] if self.inside else places.unnamed(self.name)
        return next((folder for folder in candidates if (folder / folders.DATA).exists()), None)


class RunStore(RunReader, AbstractContextManager["RunStore"]):
    """Changes gather in memory, so a short run without --store never touches the disk."""

    def __init__(
        self, store: Store, request: Method, feed: Feed, keep: Keep, settings: Settings
    ) -> None:
        super().__init__(store)
        self.request, self.code = request, registry.UserCode(feed.definition)
        self.name = os.urandom(4).hex()  # by which a cluster's workers know the batch
        self.positions = 0  # that have arrived
        self._store, self._feed, self._keep, self._tell = store, feed, keep, settings.on_event
        self.was_cut_short = False  # an earlier run stopped before its input had ended
        self._puzzles: dict[int, Puzzle[Any]] = {}  # that are not to be rebuilt
        self._reported = 0  # results that the caller has taken
        self._unfinished: set[int] = set()  # positions whose search can go on
        self._search: tuple[int, Checkpoint]  # the position that is being searched
        self._is_saved = True  # whether a snapshot describes its piles as they are
        self._remove_shards: Callable[[], None] | None = None  # of the current stage
        # What is on disk must stay until the checkpoint that needs it has been replaced.
        self._dropped_piles: list[bytes] = []
        self._dropped_shards: list[Callable[[], None]] = []
        self._reading_seconds = 0.0
        self._began = self._committed = time.monotonic()

    @classmethod
    def named(cls, folder: Path, request: Method, feed: Feed, settings: Settings) -> Self:
        folders.require_local(folder)
        folders.require_vacant(folder)
        store = Store(folder, StoreLimits(disk=settings.disk_bytes))
        return cls(store, request, feed, Keep.ALWAYS, settings)

    @classmethod
    def unnamed(cls, request: Method, feed: Feed, settings: Settings) -> Self:
        store = places.UnnamedStore(places.store_name(), StoreLimits(disk=settings.disk_bytes))
        return cls(store, request, feed, Keep.IF_STOPPED, settings)

    @classmethod
    def resume(cls, folder: Path, code: registry.UserCode, settings: Settings) -> Self:
        store = Store.resume(folder, StoreLimits(disk=settings.disk_bytes))
        try:
            batch = RunReader(store).batch()
        except BaseException:
            store.close()
            raise
        keep = Keep.ALWAYS if batch.named else Keep.UNTIL_DECIDED
        run = cls(store, batch.request, Feed(()), keep, settings)
        run.code, run.positions, run.was_cut_short = code, batch.positions, not batch.whole
        run.name = batch.name or run.name
        return run

    @classmethod
    def on_worker(
        cls, wanted: WorkerStore, request: Method, puzzle: Puzzle[Any], settings: Settings
    ) -> Self:
        """For one position of a batch on a cluster. It goes on from an earlier run's store."""
        if folder := wanted.find():
            run = cls.resume(folder, registry.UserCode(), settings)
            run._puzzles[1] = puzzle
            return run
        limits = StoreLimits(disk=settings.disk_bytes)
        if wanted.inside:
            store = Store(wanted.inside / wanted.name, limits)
        else:
            store = places.UnnamedStore(wanted.name, limits)
        return cls(store, request, Feed([puzzle]), wanted.keep, settings)

    def worker_store(self, number: int, is_local: bool) -> WorkerStore:
        is_inside = is_local and self._keep is Keep.ALWAYS
        keep = Keep.UNTIL_DECIDED if self._keeps_states(is_final=False) else Keep.IF_STOPPED
        name = f"{folders.SHARD}{self.name}-{number}"
        return WorkerStore(name, self.folder.resolve() if is_inside else None, keep)

    @property
    def folder(self) -> Path:
        return self._store.folder

    @property
    def file_bytes(self) -> int:
        return self._store.file_bytes

    def clock(self) -> float:
        """Seconds, without those spent on reading ahead, which no time limit is charged for."""
        return time.monotonic() - self._reading_seconds

    # Positions and results

    def has(self, number: int, timeout: float = 0) -> bool:
        """Whether this position, the next at most, has arrived."""
        if number > self.positions and (arrival := self._feed.take(timeout)):
            self._store.put_document(*self._enter(arrival))
        return number <= self.positions

    def wait_for(self, number: int) -> bool:
        """Whether there is such a position."""
        if not self.has(number, _IDLE_SECONDS) and not self._feed.has_ended and self._store.on_disk:
            self.commit()
        while not self.has(number, _IDLE_SECONDS):
            if self._feed.has_ended and self._feed.failure:
                raise self._feed.failure
            if self._feed.has_ended:
                return False
            signals.check()
        return True

    def position(self, number: int) -> Position:
        if number in self._puzzles:
            return self._puzzles[number]
        description = self.description(number)
        if "error" in description:
            return InputError(description["error"])
        with signals.interruptible():
            return registry.rebuild(description, self.code)

    def puzzle_maker(self, number: int) -> Callable[[], Puzzle[Any]]:
        """It works even after the store is gone."""
        if number in self._puzzles:
            return partial(registry.as_puzzle, self._puzzles[number])
        return partial(registry.rebuild, self.description(number), self.code)

    def _enter(self, arrival: Arrival) -> tuple[bytes, Document]:
        self.positions += 1
        if arrival.puzzle:
            self._puzzles[self.positions] = arrival.puzzle
        return _key(_POSITION, self.positions), arrival.document

    def reopen(self, number: int) -> None:
        """Withdraw a position's result, as its search goes on."""
        if self.result(number):
            self._store.put_document(_key(_RESULT, number), None)

    def record(self, result: Result, *, is_final: bool = True) -> None:
        """A result is final unless more time could change it."""
        number = result.position
        with signals.protected():
            self._store.put_document(_key(_RESULT, number), documents.of_result(result))
            self._unfinished.discard(number)
            if not self._keeps_states(is_final):
                self._drop_search(number)
            elif not is_final:
                self._unfinished.add(number)

    def lasting_folder(self, number: int) -> str | None:
        """Where this position's search can be found after the run."""
        return str(self.folder) if self._keep is Keep.ALWAYS or number in self._unfinished else None

    @contextmanager
    def reporting(self, number: int) -> Iterator[None]:
        """Around handing a result to the caller, who may then ask for no more."""
        self._puzzles.pop(number, None)
        self._reported = number
        try:
            yield
        except (Exception, KeyboardInterrupt):
            self._reported = number - 1
            raise

    # Searches

    def piles(self, number: int, stage: int) -> tuple[Store, bytes]:
        """Where an engine keeps its states: in this store, under this prefix."""
        return self._store, self.piles_prefix(number, stage)

    def adopt_shards(self, remove: Callable[[], None]) -> None:
        """The current stage has states on a cluster, which `remove` deletes."""
        self._remove_shards = remove

    @contextmanager
    def searching(self, number: int, checkpoint: Checkpoint) -> Iterator[None]:
        """Around a search. Unless it ends in `save`, its piles go back to the last commit."""
        self._search, self._is_saved = (number, checkpoint), False
        try:
            yield
        finally:
            with signals.protected():
                if not self._is_saved:
                    self._store.forget(self.piles_prefix(number, checkpoint.stage))

    def save(self, snapshot: Callable[[], Snapshot]) -> None:
        """Make the search as it stands, between two steps, part of the next commit."""
        with signals.protected():
            self._put_search(*self._search, snapshot())
            self._is_saved = True

    def save_if_kept(self, snapshot: Callable[[], Snapshot]) -> None:
        """At the end of a position's last stage, or of its time."""
        _, checkpoint = self._search
        is_final = checkpoint.progress.verdict is not None
        if self._keeps_states(is_final) or (signals.received() and not is_final):
            self.save(snapshot)

    def checkpoint_if_due(self, snapshot: Callable[[], Snapshot], seconds_left: float) -> None:
        with signals.protected():
            self._attend_to_input()
            if self._is_due(seconds_left):
                self.save(snapshot)
                self.commit(wait=False)
                self._is_saved = False

    def begin_stage(self, number: int, checkpoint: Checkpoint) -> None:
        """The checkpoint has moved on to a new stage, and the states of the last one can go."""
        with signals.protected():
            self._drop(self.piles_prefix(number, checkpoint.stage - 1))
            self._put_search(number, checkpoint, None)

    def _put_search(self, number: int, checkpoint: Checkpoint, snapshot: Snapshot | None) -> None:
        checkpoint.written = time.time()
        put = self._store.put_document
        put(_key(_SEARCH, number, _CHECKPOINT), documents.of_checkpoint(checkpoint))
        put(_key(_SEARCH, number, _SNAPSHOT), snapshot and documents.of_snapshot(snapshot))
        self._unfinished.add(number)

    def _keeps_states(self, is_final: bool) -> bool:
        """`verify` needs those of a finished search, and `resume` those of any other."""
        return self._keep is Keep.ALWAYS or (self._keep is Keep.UNTIL_DECIDED and not is_final)

    def _drop_search(self, number: int) -> None:
        self._store.forget(_key(_SEARCH, number))
        if self._store.on_disk and self.checkpoint(number):
            for part in _CHECKPOINT, _SNAPSHOT:
                self._store.put_document(_key(_SEARCH, number, part), None)
            self._drop(_key(_SEARCH, number, _PILES))

    def _drop(self, piles: bytes) -> None:
        self._store.forget(piles)
        if self._store.on_disk:
            self._dropped_piles.append(piles)
        if self._remove_shards:
            self._dropped_shards.append(self._remove_shards)
            self._remove_shards = None

    # Commits

    def claim_folder(self) -> None:
        """Make a named store now, so that a bad folder is refused before any work is done."""
        if self._keep is Keep.ALWAYS and not self._store.on_disk:
            self.commit()

    def request_commit(self) -> None:
        self._store.request_commit()

    def finish_writing(self) -> None:
        self._store.finish_writing()

    def commit_if_due(self) -> None:
        """Between searches."""
        self._attend_to_input()
        if self._is_due(math.inf):
            self.commit(wait=False)

    def _is_due(self, seconds_left: float) -> bool:
        period = CHECKPOINT_SECONDS
        if self._keeps_states(is_final=False) and 0.5 < seconds_left < _WIND_UP_SECONDS:
            period = _SOON_SECONDS
        elif self._keep is Keep.ALWAYS:  # it is there to be looked at, so the first come sooner
            period = min(max(self._committed - self._began, _SOON_SECONDS), period)
        return self._store.is_due or time.monotonic() - self._committed > period

    def commit(self, *, wait: bool = True) -> None:
        """Write all that has been saved, with every position that has arrived."""
        with signals.protected():
            self._take_input()
            if not self._store.on_disk:
                self._create(iter(()))
            self._store.put_document(_BATCH, self._batch_document())
            self._store.commit(wait=wait)
            self._committed = time.monotonic()
            while self._dropped_piles:
                self._store.purge(self._dropped_piles.pop())
            while self._dropped_shards:
                self._store.finish_writing()
                self._dropped_shards.pop()()

    def _attend_to_input(self) -> None:
        """Take in a file once the run is worth keeping, so that no signal has to wait for it."""
        is_worth_keeping = time.monotonic() - self._began > _SOON_SECONDS
        if not self._feed.is_whole() and not self._feed.is_live and is_worth_keeping:
            self._take_input()

    def _take_input(self) -> None:
        arrivals, began = self._feed.rest(), time.monotonic()
        for arrival in arrivals:
            self._store.put_document(*self._enter(arrival))
            if self._store.is_due and not self._store.on_disk:
                self._create(arrivals)
        self._reading_seconds += time.monotonic() - began

    def _create(self, arrivals: Iterator[Arrival]) -> None:
        """The store appears on disk with these positions too, however many, or not at all."""

        def rest() -> Iterator[tuple[bytes, Document]]:
            yield from map(self._enter, arrivals)
            yield _BATCH, self._batch_document()

        self._store.create(_POSITION, more=rest())

    def _batch_document(self) -> Document:
        is_whole = self._feed.is_whole() and not self.was_cut_short
        is_named = self._keep is Keep.ALWAYS
        return documents.of_batch(
            Batch(self.request, self.positions, is_whole, is_named, self.name)
        )

    # The end of a run

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        stays = True
        try:
            stays = self._stays(error)
            if stays and self.positions and not isinstance(error, StoreError):
                self.commit()
        except StoreError as unwritten:
            error = unwritten
            raise
        finally:
            last_event = self._last_event(error) if stays else None
            self._store.close(remove=not stays)
            if last_event:
                with suppress(BrokenPipeError):
                    self._tell(last_event)
        for remove in () if stays else self._dropped_shards:
            remove()

    def _stays(self, error: BaseException | None) -> bool:
        if self._keep is Keep.ALWAYS:
            return True
        if self._keep is Keep.UNTIL_DECIDED:
            return self._has_work() or self.was_cut_short
        if isinstance(error, KeyboardInterrupt) or signals.received():
            return self._has_work()
        if error is None or isinstance(error, GeneratorExit | BrokenPipeError):
            # Nobody wants the rest, but a search that was long enough to be written is kept.
            return self._store.on_disk and bool(self._unfinished)
        return self._store.on_disk and self._has_work()

    def _has_work(self) -> bool:
        return bool(self._unfinished) or self.has(self._reported + 1)

    def _last_event(self, error: BaseException | None) -> Kept | Remark | None:
        """For a store that should stay."""
        if isinstance(self._feed.failure, KeyboardInterrupt) and not self._store.on_disk:
            return Remark("Stopped while the input was being read, so there is no store.")
        is_sound = self._store.on_disk and not isinstance(error, Damaged)
        if is_sound and (self._has_work() or isinstance(error, StoreError)):
            return Kept(str(self.folder))
        return None
