"""Building the search that a stage's method names."""

from dataclasses import replace
from typing import Any

from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.engine.best_first.opening import open_search
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.search import Search
from extsearch.errors import InputError
from extsearch.options import Method, Resources
from extsearch.runs.checkpoint import Checkpoint, Snapshot
from extsearch.runs.store import RunStore


def heuristic_for(
    puzzle: Puzzle[Any], checkpoint: Checkpoint, resources: Resources
) -> Heuristic | None:
    method = checkpoint.method
    if method.count:
        return None
    if not method.mode.depth_first:  # stored states make a proof under one heuristic only
        resources = replace(resources, memory=checkpoint.memory)
    if method.heuristic == "auto":
        return puzzle.guide(resources)
    return puzzle.heuristic(method.heuristic, resources)


class Searches:
    """Searches in this process. A cluster has a subclass."""

    def __init__(self, store: RunStore, resources: Resources) -> None:
        self._store, self.resources = store, resources

    def plan(self, puzzle: Puzzle[Any], request: Method) -> list[Method]:
        if request.heuristic not in ("auto", *puzzle.heuristics):
            choices = ", ".join(puzzle.heuristics)
            raise InputError(f"unknown heuristic {request.heuristic!r}: choose from {choices}")
        return [request] if request.count else puzzle.plan(request, self.resources)

    def open(
        self, number: int, puzzle: Puzzle[Any], checkpoint: Checkpoint, heuristic: Heuristic | None
    ) -> Search:
        """The current stage's search, as its last snapshot has it."""
        method, progress = checkpoint.method, checkpoint.progress
        snapshot = self._store.snapshot(number)
        assert not (snapshot and snapshot.shards), "only a batch of one position is sharded"
        saved = snapshot.content if snapshot else None
        if heuristic and method.mode.depth_first:
            from extsearch.engine.depth_first.search import DepthFirst

            return DepthFirst(puzzle, method, heuristic, self.resources, progress, saved)
        problem = Problem.of(puzzle, method, heuristic)
        piles = self._store.piles(number, checkpoint.stage)
        return open_search(problem, self.resources, *piles, progress, saved)

    def snapshot(self, search: Search, checkpoint: Checkpoint) -> Snapshot:
        is_depth_first = checkpoint.method.mode.depth_first
        return Snapshot("depth-first" if is_depth_first else "best-first", search.snapshot())
