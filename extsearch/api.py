"""Solving and resuming from Python. docs/python.md describes the options."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from extsearch.domain.puzzle import Puzzle
from extsearch.events import Result
from extsearch.options import Method
from extsearch.puzzles.registry import UserCode
from extsearch.runs.batch import Batch
from extsearch.runs.feed import Feed, LiveFeed, Position
from extsearch.runs.journal import Journal
from extsearch.runs.settings import Settings

Folder: TypeAlias = str | PathLike[str]
Estimate: TypeAlias = Callable[[Any], int]


def solve(puzzle: Puzzle[Any], **options: Any) -> Result:
    """Solve one position. The options are those of `solve_all`."""
    (result,) = solve_all([puzzle], **options)
    return result


def solve_all(
    puzzles: Iterable[Position] | Feed,
    *,
    store: Folder | None = None,
    heuristic: str | Estimate = "auto",
    **options: Any,
) -> Generator[Result, None, None]:
    """Solve positions in turn, yielding each Result as it is reached.

    The method: `search`, `heuristic`, `weight`, `depth`, `count`, `by_depth`.
    The resources: `time_limit`, `memory`, `disk`, `threads`, `cluster`.
    `store` keeps the search in a folder, and `on_event` is called with each event.
    """
    names = {field.name for field in fields(Settings)} & options.keys()
    settings = Settings(**{name: options.pop(name) for name in names})
    feed = puzzles
    if not isinstance(feed, Feed):
        kind = LiveFeed if isinstance(feed, Iterator) else Feed
        if callable(heuristic):
            from extsearch.puzzles.custom.own_heuristic import with_heuristic

            feed = with_heuristic(feed, heuristic)
        feed = kind(feed)
    method = Method(heuristic="auto" if callable(heuristic) else heuristic, **options)
    folder = None if store is None else Path(store)
    return Batch(Journal.begin(folder, method, feed, settings.disk_bytes), settings).run()


def resume(
    store: Folder,
    *,
    puzzle: Puzzle[Any] | None = None,
    heuristic: Estimate | None = None,
    **resources: Any,
) -> Generator[Result, None, None]:
    """Yield a store's finished Results, and go on with the rest.

    A store never holds code: pass your own `puzzle` or `heuristic` again, if it used one.
    """
    settings = Settings(**resources)
    journal = Journal.resume(Path(store), settings.disk_bytes, UserCode(puzzle, heuristic))
    yield from Batch(journal, settings).run()
