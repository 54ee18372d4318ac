"""A store opened for reading. It never writes, and never blocks a running search."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from extsearch.domain.puzzle import Puzzle
from extsearch.engine.search import Progress
from extsearch.errors import InputError
from extsearch.options import Method
from extsearch.puzzles.registry import UserCode, rebuild
from extsearch.runs import layout
from extsearch_storage import folder as folders
from extsearch_storage.store import Source, document, open_environment

if TYPE_CHECKING:
    from extsearch.runs.stored_states import StoredStates


@dataclass(frozen=True)
class Summary:
    position: int
    status: str  # running, interrupted, waiting, or a verdict
    problem: dict[str, Any]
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


def inspect(
    store: str | PathLike[str],
    *,
    puzzle: Puzzle[Any] | None = None,
    heuristic: Callable[[Any], int] | None = None,
    cluster: str | None = None,
) -> StoredRun:
    """Open a store, best in a `with`. Boards of your own puzzle need that `puzzle`."""
    return StoredRun(Path(store), UserCode(puzzle, heuristic), cluster)


class StoredRun(AbstractContextManager["StoredRun"]):
    def __init__(self, folder: Path, code: UserCode, cluster: str | None = None) -> None:
        self.folder, self._code, self._cluster = folder, code, cluster
        self.environment = open_environment(folder)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.environment.close()

    @property
    def is_running(self) -> bool:
        return folders.is_running(self.folder)

    def positions(self, only: int | None = None) -> range:
        count = layout.required(self.environment, layout.COUNT)
        if only is not None and not 1 <= only <= count:
            raise InputError(f"there is no position {only}: the store has {count}")
        return range(1, count + 1) if only is None else range(only, only + 1)

    def summary(self, position: int = 1) -> Summary:
        return self.summaries(position)[0]

    def summaries(self, only: int | None = None) -> list[Summary]:
        running, wanted, size = self.is_running, self.positions(only), folders.size(self.folder)
        with self.environment.snapshot() as source:
            numbers = range(1, layout.required(source, layout.COUNT) + 1)
            checkpoints = {number: layout.read_checkpoint(source, number) for number in numbers}
            results = {number: layout.read_result(source, number) for number in numbers}
            problems = {n: layout.required(source, layout.problem_key(n)) for n in wanted}
            asked = Method(**layout.required(source, layout.BATCH)["method"])
        kept = [checkpoint for checkpoint in checkpoints.values() if checkpoint]
        states = sum(each.progress.open + each.progress.closed for each in kept)
        size += sum(each.bytes_elsewhere for each in kept)
        current = next((number for number in numbers if not results[number]), None)

        def summarise(number: int) -> Summary:
            result, checkpoint = results[number], checkpoints[number]
            status = "waiting" if number != current else "running" if running else "interrupted"
            progress = checkpoint.progress if checkpoint else Progress()
            figures, method = result or progress, checkpoint.method if checkpoint else asked
            bounded = result or not method.count
            return Summary(
                position=number,
                status=result.verdict if result else status,
                problem=problems[number],
                method=vars(method),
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
            )

        return [summarise(number) for number in wanted]

    def puzzle(self, position: int = 1) -> Puzzle[Any]:
        self.positions(position)
        return self._puzzle_in(self.environment, position)

    def _puzzle_in(self, source: Source, position: int) -> Puzzle[Any]:
        entry = layout.required(source, layout.problem_key(position))
        if "error" in entry:
            raise InputError(f"position {position} is invalid: {entry['error']}")
        return rebuild(entry, self._code)

    @contextmanager
    def states(self, position: int = 1) -> Iterator[StoredStates]:
        """The open and closed states at the last checkpoint.

        While a search runs, its store cannot reuse space until the `with` ends.
        """
        from extsearch.engine.best_first.stored_shard import StoredShard
        from extsearch.runs.stored_states import StoredStates

        self.positions(position)
        with ExitStack() as stack:
            result = layout.read_result(self.environment, position)
            source: Source = self.environment
            if self.is_running and (not result or result.verdict == "aborted"):
                source = stack.enter_context(self.environment.snapshot())
            checkpoint = layout.read_checkpoint(source, position)
            saved = document(source, layout.snapshot_key(position))
            shards: list[tuple[Source, bytes, Any]] = []
            if saved and "run" in saved:
                from extsearch.cluster.reading import shard_sources

                shards = shard_sources(self.folder, saved, self._cluster, stack)
            elif checkpoint and saved and "closed" in saved:  # a depth-first search has none
                shards = [(source, layout.piles_prefix(position, checkpoint.stage), saved)]
            stored = [StoredShard(*shard, checkpoint.shape) for shard in shards if checkpoint]
            yield StoredStates(lambda: self._puzzle_in(source, position), checkpoint, stored)
