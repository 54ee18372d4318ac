"""Building a search whose states are on a cluster."""

import os
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from extsearch.cluster.connection import Cluster, connect
from extsearch.cluster.shard_store import missing_shard, shard_folder, shards_here
from extsearch.cluster.space import ClusterSpace
from extsearch.cluster.worker import Assignment
from extsearch.domain.puzzle import Puzzle
from extsearch.engine.best_first.opening import compile_kernels
from extsearch.engine.best_first.ownership import Share
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.search import Space
from extsearch.errors import InputError, ResourceError
from extsearch.options import Method, Resources
from extsearch.runs.journal import Journal
from extsearch.runs.layout import Checkpoint
from extsearch.runs.searches import Searches
from extsearch.runs.settings import Settings
from extsearch_storage import folder as folders


def for_workers(settings: Settings, cluster: Cluster) -> Settings:
    threads = cluster.threads_each(settings.threads)
    return Settings(settings.time_limit, settings.memory, settings.disk, threads)


def inside(folder: Path, is_inside: bool) -> str | None:
    return str(folder.resolve()) if is_inside else None


def holders(cluster: Cluster, root: str | None, saved: dict[str, Any]) -> list[list[str]]:
    """For each shard, the workers that can reach it."""
    run, shards = saved["run"], saved["shards"]
    held = cluster.on_each(cluster.workers, shards_here, root, run, shards)
    found = [
        [w for w, has in zip(cluster.workers, held, strict=True) if i in has] for i in range(shards)
    ]
    if [] in found:
        raise missing_shard(run, found.index([]), shards, f"in {root}" if root else "on any worker")
    return found


def _remove_shards(root: str | None, run: str, shards: int) -> None:
    for index in shards_here(root, run, shards):
        folders.remove(shard_folder(root, run, index))


class ClusterSearches(Searches):
    """Probes with a budget still run here."""

    def __init__(self, journal: Journal, settings: Settings, cleanup: ExitStack) -> None:
        super().__init__(journal, settings.resources())
        self._settings, self._cleanup = settings, cleanup
        self._cluster: Cluster | None = None
        self._shards: tuple[str | None, str, int] | None = None
        if settings.cluster:  # a wrong address is refused before any work is done
            self._connect(None)

    def plan(self, puzzle: Puzzle[Any], asked: Method, resources: Resources) -> list[Method]:
        methods = super().plan(puzzle, asked, resources)
        if not methods[-1].mode.depth_first:
            return methods
        if asked.search != "auto":
            raise InputError(f"--search {asked.search} keeps no states to spread over a cluster")
        return super().plan(puzzle, replace(asked, search="astar"), resources)

    def _space(
        self, number: int, puzzle: Puzzle[Any], checkpoint: Checkpoint, problem: Problem, saved: Any
    ) -> Space:
        if checkpoint.method.budget is not None:
            return super()._space(number, puzzle, checkpoint, problem, saved)
        if saved and "run" not in saved:
            raise InputError("this search began without --cluster, so it must go on without")
        compile_kernels(problem)  # once, and not in a race between workers
        cluster, store = self._connect(saved), self._journal.store
        self._journal.commit()  # shards go inside it, and an earlier stage's are given up
        root = inside(store.folder, saved["inside"] if saved else cluster.is_local)
        workers = _one_each(holders(cluster, root, saved)) if saved else cluster.workers
        run = saved["run"] if saved else os.urandom(4).hex()
        share = Share(0, len(workers), saved["key_bits"] if saved else puzzle.key_bits)
        settings = for_workers(self._settings, cluster)
        jobs = [
            Assignment(run, root, puzzle, checkpoint, share._replace(shard=i), settings, saved)
            for i in range(len(workers))
        ]
        self._shards = root, run, len(workers)
        return ClusterSpace(cluster, workers, jobs, store, checkpoint)

    def _connect(self, saved: Any) -> Cluster:
        if not self._cluster:
            if not self._settings.cluster and not saved["inside"]:
                raise InputError("this store's shards are on a cluster: name it with --cluster")
            address = self._settings.cluster or f"local:{saved['shards']}"
            self._cluster = self._cleanup.enter_context(connect(address))
        return self._cluster

    def discard(self, number: int, stage: int) -> None:
        super().discard(number, stage)
        if self._cluster and self._shards:
            self._cleanup.callback(self._cluster.tell_survivors, _remove_shards, *self._shards)
            self._shards = None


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
