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
from extsearch.runs.second_opinion import contradiction
from extsearch.runs.settings import Settings
from extsearch.runs.store import RunStore

Solve: TypeAlias = Callable[[int, Puzzle[Any]], Result]  # it records the result in the store
OpenSolver: TypeAlias = Callable[[RunStore, Settings, ExitStack], Solve]

_CUT_SHORT = (
    "The run was stopped while its input was still arriving. Whatever followed position {last} "
    "is not in this store, and must be given to a new run."
)


def run_batch(
    store: RunStore, settings: Settings, open_solver: OpenSolver
) -> Generator[Result, None, None]:
    # The store closes first, as it may need the solver's cluster.
    with signals.deferred(), ExitStack() as cleanup, store:
        solver = cache(partial(open_solver, store, settings, cleanup))  # it is slow to load
        for result in _results(store, solver, settings):
            with store.reporting(result.position), signals.undeferred():
                yield result
            store.commit_if_due()
        if store.was_cut_short:
            settings.on_event(CutShort(_CUT_SHORT.format(last=store.positions)))


def _results(store: RunStore, solver: Callable[[], Solve], settings: Settings) -> Iterator[Result]:
    for number in count(1):
        result = store.result(number) if number <= store.positions else None
        if result and result.verdict != "aborted" and not _may_be_false(store, number):
            store.require_same_code(number, store.code, store.positions)
            announce_iterations(result, settings.on_event)
        elif not store.wait_for(number):
            return
        elif isinstance(position := store.position(number), InputError):
            store.record(result := Result(number, "invalid", error=str(position)))
        else:
            store.claim_folder()
            result = solver()(number, position)
        _require_second_opinion(store, result, settings)
        if result.moves is not None and not result.find_path:
            result = results.with_replay(result, store.puzzle_maker(number))
        yield replace(result, store=store.lasting_folder(number))


def _may_be_false(store: RunStore, number: int) -> bool:
    """Release 0.2.0 could change a user's states. Such a search is made again."""
    if not registry.is_from_release_0_2(store.description(number)):
        return False
    checkpoint = store.checkpoint(number)
    return bool(
        checkpoint and checkpoint.upgraded and store.puzzle_maker(number)().may_have_misread
    )


def _require_second_opinion(store: RunStore, result: Result, settings: Settings) -> None:
    number = result.position
    if store.code.puzzle and registry.is_from_release_0_2(store.description(number)):
        with signals.interruptible():
            puzzle, memory = store.puzzle_maker(number)(), settings.resources().memory
            if reason := contradiction(puzzle, result, memory):
                raise InputError(
                    f"release 0.2.0 got this store wrong, so begin a new one: {reason}"
                )


def announce_iterations(result: Result, tell: Listener) -> None:
    """For a result that was reached earlier, or elsewhere."""
    for f, expanded in result.iterations:
        tell(Iteration(result.position, f, expanded))
