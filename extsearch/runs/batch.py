"""A batch of positions, solved in order."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from itertools import count
from typing import Any, TypeAlias

from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.events import CutShort, Iteration, Listener, Result
from extsearch.puzzles import registry
from extsearch.runs import results, signals
from extsearch.runs.settings import Settings
from extsearch.runs.store import RunStore

Solve: TypeAlias = Callable[[int, Puzzle[Any]], Result]  # it records the result in the store
OpenSolver: TypeAlias = Callable[[RunStore, Settings, ExitStack], Solve]


def run_batch(
    store: RunStore, settings: Settings, open_solver: OpenSolver
) -> Generator[Result, None, None]:
    # The store closes first, as it may need the solver's cluster.
    with signals.deferred(), ExitStack() as cleanup, store:
        solver = cache(partial(open_solver, store, settings, cleanup))  # it is slow to load
        for result in _results(store, solver, settings.on_event):
            with store.reporting(result.position), signals.undeferred():
                yield result
            store.commit_if_due()
        if store.was_cut_short:
            settings.on_event(CutShort(cut_short_text(store.positions)))


def cut_short_text(positions: int) -> str:
    return (
        "The run was stopped while its input was still arriving. Whatever followed position "
        f"{positions} is not in this store, and must be given to a new run."
    )


def _results(store: RunStore, solver: Callable[[], Solve], tell: Listener) -> Iterator[Result]:
    for number in count(1):
        result = store.result(number) if number <= store.positions else None
        if result and result.verdict != "aborted" and not _may_be_false(store, number):
            store.require_same_code(number, store.code, store.positions)
            announce_iterations(result, tell)
        elif not store.wait_for(number):
            return
        elif isinstance(position := store.position(number), InputError):
            store.record(result := Result(number, "invalid", error=str(position)))
        else:
            store.claim_folder()
            result = solver()(number, position)
        if result.moves is not None and not result._find_path:
            result = results.with_replay(result, store.puzzle_maker(number))
        yield replace(result, store=store.lasting_folder(number))


def _may_be_false(store: RunStore, number: int) -> bool:
    """Formats 1 and 2 could change a user's states. Such a search is made again."""
    if not registry.is_from_release_0_2(store.description(number)):
        return False
    checkpoint = store.checkpoint(number)
    return bool(
        checkpoint and checkpoint.upgraded and store.puzzle_maker(number)().may_have_misread
    )


def announce_iterations(result: Result, tell: Listener) -> None:
    """For a result that was reached earlier, or elsewhere."""
    for f, expanded in result.iterations:
        tell(Iteration(result.position, f, expanded))
