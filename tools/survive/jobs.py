"""The searches that must survive, and what a user does after one has been stopped."""

import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest import mock

import extsearch
from extsearch import Gaps, OwnPuzzle, Result, Tiles, deal
from extsearch.engine.best_first import count
from extsearch_storage.folder import DATA
from tools.survive import puzzles
from tools.survive.limits import tiny_limits


class Job(NamedTuple):
    puzzle: Any
    options: dict[str, Any]
    pending: int  # bytes in a commit: so many that the search makes about ten
    sorts: bool = False  # as a count does once its frontier is wide

    @contextmanager
    def limits(self) -> Iterator[None]:
        least = 20 if self.sorts else count.LEAST_TO_SORT
        with tiny_limits(pending=self.pending), mock.patch.object(count, "LEAST_TO_SORT", least):
            yield


def jobs() -> dict[str, Job]:
    lost, tiles = Gaps(deal(12), "fixed"), Tiles("1 2 3 4 5 6 7 0", size=(4, 2))
    return {
        "gaps-plan": Job(Gaps(deal(19, 9)), {}, 185_000),
        "gaps-count": Job(lost, {"count": True}, 30_000),
        "gaps-proof": Job(lost, {"search": "any", "heuristic": "misplaced"}, 30_000),
        "tiles": Job(tiles, {"by_depth": True}, 260_000),
        "sorted-tiles": Job(tiles, {"by_depth": True}, 112_000, sorts=True),
        "sorted-one-way": Job(
            OwnPuzzle(puzzles.Compiled()), {"by_depth": True}, 12_000, sorts=True
        ),
        "plain": Job(OwnPuzzle(puzzles.Plain()), {}, 12_000),
        "batch": Job(OwnPuzzle(puzzles.Batch()), {"by_depth": True}, 42_000),
        "compiled": Job(OwnPuzzle(puzzles.Compiled()), {"count": True}, 30_000),
        "growing": Job(OwnPuzzle(puzzles.Growing()), {"by_depth": True}, 30_000),
    }


def outcome(result: dict[str, Any]) -> tuple[Any, ...]:
    """What no interruption may change in a result's JSON."""
    cost = result["cost"] if result["optimal"] else None
    return result["verdict"], cost, result["states"], result["by_depth"]


@dataclass(frozen=True)
class Trial:
    """One search from start to end, over however many runs, in a home folder of its own."""

    job: Job
    is_named: bool
    home: Path

    def store(self) -> Path | None:
        """As `extsearch stores` would find it."""
        files = [file for file in self.home.rglob(DATA) if "shard" not in file.parent.name]
        assert len(files) <= 1, files
        return files[0].parent if files else None

    def expanded(self) -> int:
        if not (store := self.store()):
            return 0
        with extsearch.inspect(store) as run:
            return run.summary().expanded

    def carry_on(self, **resources: Any) -> Generator[Result, None, None]:
        """Resume, or begin where there is no store yet."""
        if store := self.store():
            return extsearch.resume(store, puzzle=self.job.puzzle, **resources)
        named = self.home / "named" if self.is_named else None
        return extsearch.solve_all([self.job.puzzle], store=named, **self.job.options, **resources)

    def finish(self, expected: tuple[Any, ...], cluster: str | None = None) -> None:
        (result,) = self.carry_on(cluster=cluster)
        assert outcome(result.as_json()) == expected, result
        if self.is_named:
            (check,) = extsearch.verify(result.store or "", puzzle=self.job.puzzle, cluster=cluster)
            assert check.accepted, check
        else:
            assert not self.store(), "a finished store was left behind"


@contextmanager
def trial_of(job: Job, is_named: bool) -> Iterator[Trial]:
    with (
        TemporaryDirectory() as home,
        mock.patch.dict(os.environ, XDG_CACHE_HOME=home),
        job.limits(),
    ):
        yield Trial(job, is_named, Path(home))


def expected_of(job: Job) -> tuple[Any, ...]:
    """Under the usual limits. This also loads the kernels, for every process that is forked."""
    return outcome(extsearch.solve(job.puzzle, **job.options).as_json())
