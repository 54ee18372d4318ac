"""A store opened for reading. It never writes, and never blocks a running search."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from extsearch.domain.puzzle import Puzzle
from extsearch.engine.search import Progress
from extsearch.errors import InputError
from extsearch.puzzles.registry import UserCode, rebuild
from extsearch.runs import documents
from extsearch.runs.checkpoint import Shards
from extsearch.runs.store import RunReader
from extsearch_storage import folder as folders
from extsearch_storage.store import Source, open_environment

if TYPE_CHECKING:
    from extsearch.runs.stored_states import StoredStates

# For each shard of the store in a folder: its source, its piles' prefix, and its snapshot.
OpenShards: TypeAlias = Callable[[Path, Shards, ExitStack], list[tuple[Source, bytes, Any]]]


@dataclass(frozen=True)
class Summary:
    position: int
    status: str  # running, interrupted, waiting, or a verdict
    problem: dict[str, Any]  # the position's description
    method: dict[str, Any]
    f: int | None
    lower_bound: int | None
    length: int | None  # of the best solution found
    expanded: int
    open: int  # duplicates and states that are already closed included
    closed: int
    shards: int  # on a cluster
    traffic: int  # bytes sent between them
    bytes: int  # of the whole store
    bytes_a_state: float | None
    seconds: float
    rate: float | None  # expansions a second
    checkpoint_age: float | None  # seconds
    iterations: list[tuple[int, int]]
    by_depth: list[int] | None  # states at each depth that a count has finished
    cut_short: bool  # the run stopped before its input ended, so the batch lacks positions


class StoredRun(AbstractContextManager["StoredRun"]):
    def __init__(self, folder: Path, code: UserCode, open_shards: OpenShards | None = None):
        self.folder, self.code, self._open_shards = folder, code, open_shards
        self.environment = open_environment(folder)
        self.reader = RunReader(self.environment)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.environment.close()

    @property
    def is_running(self) -> bool:
        return folders.is_running(self.folder)

    def positions(self, only: int | None = None) -> range:
        count = self.reader.batch().positions
        if only is not None and not 1 <= only <= count:
            raise InputError(f"there is no position {only}: the store has {count}")
        return range(1, count + 1) if only is None else range(only, only + 1)

    def summary(self, position: int = 1) -> Summary:
        return self.summaries(position)[0]

    def summaries(self, only: int | None = None) -> list[Summary]:
        running, wanted, size = self.is_running, self.positions(only), folders.size(self.folder)
        with self.environment.transaction() as source:
            reader = RunReader(source)
            batch = reader.batch()
            numbers = range(1, batch.positions + 1)
            checkpoints = {number: reader.checkpoint(number) for number in numbers}
            results = {number: reader.result(number) for number in numbers}
            descriptions = {number: reader.description(number) for number in wanted}
        kept = [checkpoint for checkpoint in checkpoints.values() if checkpoint]
        states = sum(each.progress.open + each.progress.closed for each in kept)
        size += sum(each.bytes_elsewhere for each in kept)
        current = next((number for number in numbers if not results[number]), None)

        def summarise(number: int) -> Summary:
            result, checkpoint = results[number], checkpoints[number]
            status = "waiting" if number != current else "running" if running else "interrupted"
            progress = checkpoint.progress if checkpoint else Progress()
            figures, method = result or progress, checkpoint.method if checkpoint else batch.request
            bounded = result or not method.count
            return Summary(
                position=number,
                status=result.verdict if result else status,
                problem=descriptions[number],
                method=documents.of_method(method),
                f=figures.iterations[-1][0] if figures.iterations else None,
                lower_bound=figures.lower_bound if bounded else None,
                length=figures.cost,
                expanded=figures.expanded,
                open=progress.open,
                closed=progress.closed,
                shards=checkpoint.shards if checkpoint else 0,
                traffic=checkpoint.traffic if checkpoint else 0,
                bytes=size,
                bytes_a_state=size / states if states else None,
                seconds=figures.seconds,
                rate=figures.expanded / figures.seconds if figures.seconds else None,
                checkpoint_age=time.time() - checkpoint.written if checkpoint else None,
                iterations=figures.iterations,
                by_depth=figures.by_depth if method.by_depth else None,
                cut_short=not batch.whole and not running,
            )

        return [summarise(number) for number in wanted]

    def puzzle(self, position: int = 1) -> Puzzle[Any]:
        self.positions(position)
        return self._puzzle_in(self.reader, position)

    def _puzzle_in(self, reader: RunReader, position: int) -> Puzzle[Any]:
        description = reader.description(position)
        if "error" in description:
            raise InputError(f"position {position} is invalid: {description['error']}")
        return rebuild(description, self.code)

    @contextmanager
    def states(self, position: int = 1) -> Iterator[StoredStates]:
        """The open and closed states at the last checkpoint.

        While a search runs, its store cannot reuse space until the `with` ends.
        """
        from extsearch.engine.best_first.stored_shard import StoredShard
        from extsearch.runs.stored_states import StoredStates

        self.positions(position)
        with ExitStack() as stack:
            result = self.reader.result(position)
            source: Source = self.environment
            if not result or result.verdict == "aborted":  # a run may go on with it meanwhile
                source = stack.enter_context(self.environment.transaction())
            reader = RunReader(source)
            checkpoint, snapshot = reader.checkpoint(position), reader.snapshot(position)
            shards: list[tuple[Source, bytes, Any]] = []
            if snapshot and snapshot.shards and self._open_shards:
                shards = self._open_shards(self.folder, snapshot.shards, stack)
            elif checkpoint and snapshot and snapshot.engine == "best-first":
                prefix = reader.piles_prefix(position, checkpoint.stage)
                shards = [(source, prefix, snapshot.content)]
            stored = [StoredShard(*shard, checkpoint.shape) for shard in shards if checkpoint]
            yield StoredStates(lambda: self._puzzle_in(reader, position), checkpoint, stored)
