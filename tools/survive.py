"""Kill searches at random moments, and fail each of their writes in turn. Results must not change.

Limits are made tiny, so that a small search spills, splits and commits hundreds of times.

    python -m tools.survive --kills 100
"""

import multiprocessing
import os
import random
import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from pathlib import Path
from typing import Any
from unittest import mock

import click
import lmdb

import extsearch
from extsearch.engine.best_first.limits import Limits, least_capacity
from extsearch_storage import disk
from extsearch_storage.environment import Environment

Job = tuple[Any, dict[str, Any]]


def jobs() -> list[Job]:
    solvable, unsolvable = (
        extsearch.Gaps(extsearch.deal(9, 8)),
        extsearch.Gaps(extsearch.deal(10), "fixed"),
    )
    return [
        (solvable, {"heuristic": "misplaced"}),
        (unsolvable, {"count": True}),
        (unsolvable, {"search": "any", "heuristic": "misplaced"}),
        (extsearch.Tiles("1 2 3 4 5 6 7 0", size=(4, 2)), {"by_depth": True}),
    ]


@contextmanager
def tiny_limits(records: int = 512, pending: int = 100_000) -> Iterator[None]:
    def within(resources: Any, words: int, branching: int) -> Limits:
        size = max(records, least_capacity(branching))
        return Limits(resources.threads, size, size, size, 3 * size * 8 * words, pending)

    with mock.patch.object(Limits, "within", within):
        yield


def signal_at_commit(commit: int, number: int = signal.SIGINT) -> AbstractContextManager[None]:
    """Signal this process in the midst of a search, which commits often under tiny limits."""
    commits = count()

    class SignallingDisk(disk.Disk):
        def commit(self, file: Path, transaction: Any) -> None:
            super().commit(file, transaction)
            if next(commits) == commit:
                os.kill(os.getpid(), number)

    return disk.replaced_by(SignallingDisk())


def outcome(result: extsearch.Result) -> tuple[Any, ...]:
    return result.verdict, result.length if result.optimal else None, result.states, result.by_depth


def carry_on(job: Job, store: Path) -> extsearch.Result:
    """As a user would: resume, or begin again where there is no store yet."""
    if (store / "data.mdb").exists():
        (result,) = extsearch.resume(store)
        return result
    return extsearch.solve(job[0], store=store, **job[1])


def _carry_on_when_told(job: Job, store: Path, ready: Any) -> None:
    with tiny_limits():
        extsearch.solve(job[0], time_limit=0, **job[1])  # loads the kernels
        ready.set()
        carry_on(job, store)


def after_kills(
    job: Job, kills: int, store: Path, chance: random.Random
) -> tuple[extsearch.Result, int]:
    """Resume and kill up to so many times. Returns the result, and how many kills were in time."""
    context, hits = multiprocessing.get_context("spawn"), 0
    while hits < kills:
        ready = context.Event()
        child = context.Process(target=_carry_on_when_told, args=(job, store, ready))
        child.start()
        ready.wait(120)
        time.sleep(chance.uniform(0, 0.15))
        child.kill()
        child.join()
        if child.exitcode == 0 or _is_finished(store):
            break
        assert child.exitcode == -9, "a resumed search failed"
        hits += 1
    with tiny_limits():
        return carry_on(job, store), hits


def _is_finished(store: Path) -> bool:
    if not (store / "data.mdb").exists():
        return False
    with extsearch.inspect(store) as run:
        return run.summary().status != "interrupted"


def after_fault(job: Job, write: int, committed: bool, store: Path) -> extsearch.Result | None:
    """Fail one write, before or after it commits, and again in the resumed run.

    Returns None where the search has fewer writes than that.
    """
    real = Environment._write

    def failing(environment: Environment, changes: Any) -> None:
        is_the_one = next(writes) == write
        if committed or not is_the_one:
            real(environment, changes)
        if is_the_one:
            raise lmdb.Error("injected fault")

    with tiny_limits():
        for attempt in range(2):
            writes = count()
            try:
                with mock.patch.object(Environment, "_write", failing):
                    result = carry_on(job, store)
                return result if attempt else None
            except extsearch.StoreError as error:
                assert "injected fault" in str(error), error
        return carry_on(job, store)


@click.command(help=__doc__)
@click.option("--kills", default=100)
@click.option("--seed", default=1)
def main(kills: int, seed: int) -> None:
    chance = random.Random(seed)
    for job in jobs():
        expected = outcome(extsearch.solve(job[0], **job[1]))
        hits = faults = 0
        with tempfile.TemporaryDirectory() as folder:
            stores = (Path(folder, str(number)) for number in count())

            def check(result: extsearch.Result, expected: Any = expected) -> None:
                assert outcome(result) == expected, result
                assert all(each.accepted for each in extsearch.verify(result.store or "")), result

            while hits < kills / len(jobs()):
                result, more = after_kills(job, 5, next(stores), chance)
                check(result)
                hits += more
            for committed in (False, True):
                for write in count():
                    if not (again := after_fault(job, write, committed, next(stores))):
                        break
                    check(again)
                    faults += 1
        click.echo(f"{job[0].kind} {job[1]}: {expected[:3]} after {hits} kills and {faults} faults")


if __name__ == "__main__":
    main()
