"""Building a search whose states are on a cluster."""

import os
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from extsearch.cluster.connection import Cluster, connect
from extsearch.cluster.shard_store import missing_shard, remove_shards_here, shards_here
from extsearch.cluster.space import ClusterSpace
from extsearch.cluster.worker import ShardSetup
from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.engine.best_first.opening import compile_kernels, search_in
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.search import Search
from extsearch.errors import InputError, ResourceError
from extsearch.options import Method
from extsearch.runs.checkpoint import Checkpoint, Shards, Snapshot
from extsearch.runs.searches import Searches
from extsearch.runs.settings import Settings
from extsearch.runs.store import RunStore


def holders(cluster: Cluster, main: Path, shards: Shards) -> list[list[str]]:
    """For each shard, the workers that can reach it."""
    held = cluster.on_each(cluster.workers, shards_here, main, shards)
    found = [
        [worker for worker, indices in zip(cluster.workers, held, strict=True) if index in indices]
        for index in range(shards.total)
    ]
    if [] in found:
        raise missing_shard(main, shards, found.index([]))
    return found


class ClusterSearches(Searches):
    """A stage with a budget is short, and still runs here."""

    def __init__(self, store: RunStore, settings: Settings, cleanup: ExitStack, address: str):
        super().__init__(store, settings.resources())
        self._cluster = cleanup.enter_context(connect(address))
        self._worker_settings = self._cluster.settings_for_workers(settings)
        self._space: ClusterSpace | None = None

    def plan(self, puzzle: Puzzle[Any], request: Method) -> list[Method]:
        plan = super().plan(puzzle, request)
        if not plan[-1].mode.depth_first:
            return plan
        if request.mode.depth_first:
            raise InputError(f"--search {request.search} keeps no states to spread over a cluster")
        return super().plan(puzzle, replace(request, search="astar"))

    def open(
        self, number: int, puzzle: Puzzle[Any], checkpoint: Checkpoint, heuristic: Heuristic | None
    ) -> Search:
        cluster, store, snapshot = self._cluster, self._store, self._store.snapshot(number)
        self._space = None
        if checkpoint.method.budget is not None:
            return super().open(number, puzzle, checkpoint, heuristic)
        if checkpoint.method.mode.depth_first or (snapshot and not snapshot.shards):
            raise InputError("this search began without --cluster, so it must go on without")
        problem = Problem.of(puzzle, checkpoint.method, heuristic)
        compile_kernels(problem)  # once, and not in a race between workers
        store.commit()  # shards go inside it, and an earlier stage's are given up
        main = store.folder.resolve()
        if snapshot and (shards := snapshot.shards):
            workers = _one_each(holders(cluster, main, shards))
        else:
            workers = cluster.workers
            shards = Shards(os.urandom(4).hex(), len(workers), puzzle.key_bits, cluster.is_local)
        store.adopt_shards(partial(cluster.tell_survivors, remove_shards_here, main, shards))
        description = store.description(number)
        setup = ShardSetup(
            0,
            shards,
            main,
            puzzle,
            description,
            checkpoint,
            self._worker_settings,
            workers,
            inbox=os.urandom(8).hex(),
        )
        self._space = space = ClusterSpace(cluster, setup, store)
        try:
            space.start()
            return search_in(space, problem, checkpoint.progress, snapshot and snapshot.content)
        except BaseException:
            space.close()
            raise

    def snapshot(self, search: Search, checkpoint: Checkpoint) -> Snapshot:
        snapshot = super().snapshot(search, checkpoint)
        return snapshot._replace(shards=self._space.shards) if self._space else snapshot


def _one_each(candidates: list[list[str]]) -> list[str]:
    chosen: list[str] = []
    for workers in candidates:
        if not (free := [worker for worker in workers if worker not in chosen]):
            raise ResourceError(
                f"this store has {len(candidates)} shards, and each needs a worker of its own on "
                "the machine that holds it"
            )
        chosen.append(free[0])
    return chosen
