"""Solving, resuming and reading stores from Python. docs/python.md describes the options."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import fields, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from extsearch.cluster.reading import open_shards
from extsearch.errors import InputError, missing_extra
from extsearch.events import Listener, Result
from extsearch.options import Method
from extsearch.puzzles.registry import UserCode, as_puzzle
from extsearch.runs.batch import Solve, run_batch
from extsearch.runs.feed import Feed, LiveFeed
from extsearch.runs.inspection import StoredRun
from extsearch.runs.settings import Settings
from extsearch.runs.store import RunStore
from extsearch.views.notebook import Audience, result_html

if TYPE_CHECKING:
    from extsearch.runs.verification import Verification

Folder: TypeAlias = str | PathLike[str]
Estimate: TypeAlias = Callable[[Any], int]


def solve(puzzle: Any, **options: Any) -> Result:
    """Solve a Puzzle, or a definition of your own. The options are those of `solve_all`."""
    (result,) = solve_all([puzzle], **options)
    return result


def solve_all(
    puzzles: Iterable[Any] | Feed,
    *,
    store: Folder | None = None,
    heuristic: str | Estimate = "auto",
    on_event: Listener | None = None,
    **options: Any,
) -> Generator[Result, None, None]:
    """Solve positions in turn, yielding each Result as it is reached.

    The method: `search`, `heuristic`, `weight`, `depth`, `count`, `by_depth`.
    The resources: `time_limit`, `memory`, `disk`, `threads`, `cluster`.
    `store` keeps the search in a folder, and `on_event` is called with each event.
    """
    names = {field.name for field in fields(Settings)} & options.keys()
    audience = Audience(on_event)
    settings = Settings(on_event=audience.event, **{name: options.pop(name) for name in names})
    request = Method(heuristic="auto" if callable(heuristic) else heuristic, **options)
    feed = puzzles if isinstance(puzzles, Feed) else _feed(puzzles, heuristic)
    if store is None:
        run = RunStore.unnamed(request, feed, settings)
    else:
        run = RunStore.named(Path(store), request, feed, settings)
    return _results(run, settings, audience)


def resume(
    store: Folder, *, puzzle: Any = None, heuristic: Estimate | None = None, **resources: Any
) -> Generator[Result, None, None]:
    """Yield a store's finished Results, and go on with the rest.

    A store never holds code: pass your own `puzzle` or `heuristic` again, if it used one.
    """
    audience = Audience(resources.pop("on_event", None))
    settings = Settings(on_event=audience.event, **resources)
    run = RunStore.resume(Path(store), UserCode(puzzle, heuristic), settings)
    yield from _results(run, settings, audience)


def inspect(
    store: Folder,
    *,
    puzzle: Any = None,
    heuristic: Estimate | None = None,
    cluster: str | None = None,
) -> StoredRun:
    """Open a store, best in a `with`. Boards of your own puzzle need that `puzzle`."""
    return StoredRun(Path(store), UserCode(puzzle, heuristic), partial(open_shards, cluster))


def verify(
    store: Folder,
    *,
    position: int | None = None,
    plain: bool = False,
    puzzle: Any = None,
    heuristic: Estimate | None = None,
    cluster: str | None = None,
    memory: int | str | None = None,
    threads: int | None = None,
) -> Iterator["Verification"]:
    """Check every checksum, which raises StoreError, and then each position's claim.

    With `plain`, the states are checked by the plain Python rules, and no kernel of the puzzle.
    """
    from extsearch.runs.verification import verify_run

    resources = Settings(memory=memory, threads=threads).resources()
    with inspect(store, puzzle=puzzle, heuristic=heuristic, cluster=cluster) as run:
        yield from verify_run(run, position, resources, plain)


def _results(
    run: RunStore, settings: Settings, audience: Audience
) -> Generator[Result, None, None]:
    """The batch's results, each able to show itself."""
    with audience:
        results = run_batch(run, settings, _open_solver)
        for result in results:
            try:
                audience.hide_progress()
                description = run.description(result.position)
                draw_html = partial(result_html, description)
                yield replace(result, puzzle_kind=description.get("kind"), draw_html=draw_html)
            except BaseException as error:  # the batch decides by it what becomes of the store
                results.throw(error)


def _feed(puzzles: Iterable[Any], heuristic: str | Estimate) -> Feed:
    positions: Iterator[Any] = map(as_puzzle, puzzles)
    if callable(heuristic):
        from extsearch.puzzles.custom.own_heuristic import with_heuristic

        positions = with_heuristic(positions, heuristic)
    return LiveFeed(positions) if isinstance(puzzles, Iterator) else Feed(positions)


def _open_solver(store: RunStore, settings: Settings, cleanup: ExitStack) -> Solve:
    if not (address := settings.cluster or _own_cluster(store)):
        from extsearch.runs.position import Solver

        return Solver(store, settings, cleanup)
    with missing_extra("cluster", "Clusters"):
        from extsearch.cluster.solver import open_solver
    return open_solver(store, settings, cleanup, address)


def _own_cluster(store: RunStore) -> str | None:
    """The local cluster that a store needs, if its shards are inside it."""
    snapshot = store.snapshot(1)
    if not (snapshot and snapshot.shards):
        return None
    if not snapshot.shards.inside:
        raise InputError("this store's shards are on a cluster: name it with --cluster")
    return f"local:{snapshot.shards.total}"
