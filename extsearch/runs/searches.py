"""Building the search that a method names."""

from dataclasses import replace
from typing import Any

from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.engine.best_first.opening import open_shard
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.search import BestFirst, Space
from extsearch.engine.search import Search
from extsearch.errors import InputError
from extsearch.options import Method, Resources
from extsearch.runs import layout
from extsearch.runs.journal import Journal
from extsearch.runs.layout import Checkpoint
from extsearch_storage.store import document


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
    """Searches in this process."""

    def __init__(self, journal: Journal, resources: Resources) -> None:
        self._journal, self.resources = journal, resources

    def plan(self, puzzle: Puzzle[Any], asked: Method, resources: Resources) -> list[Method]:
        if asked.heuristic not in ("auto", *puzzle.heuristics):
            choices = ", ".join(puzzle.heuristics)
            raise InputError(f"unknown heuristic {asked.heuristic!r}: choose from {choices}")
        return [asked] if asked.count else puzzle.plan(asked, resources)

    def open(
        self, number: int, puzzle: Puzzle[Any], checkpoint: Checkpoint, heuristic: Heuristic | None
    ) -> Search:
        method, progress = checkpoint.method, checkpoint.progress
        saved = document(self._journal.store, layout.snapshot_key(number))
        if heuristic and method.mode.depth_first:
            from extsearch.engine.depth_first.search import DepthFirst

            return DepthFirst(puzzle, method, heuristic, self.resources, progress, saved)
        problem = Problem.of(puzzle, method, heuristic)
        space = self._space(number, puzzle, checkpoint, problem, saved)
        return BestFirst(problem, space, progress, saved)

    def _space(
        self, number: int, puzzle: Puzzle[Any], checkpoint: Checkpoint, problem: Problem, saved: Any
    ) -> Space:
        prefix = layout.piles_prefix(number, checkpoint.stage)
        return open_shard(problem, self.resources, self._journal.store, prefix, saved)

    def discard(self, number: int, stage: int) -> None:
        self._journal.discard(layout.piles_prefix(number, stage))
