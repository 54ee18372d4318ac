"""Re-checking a stored result without trusting the search that found it."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from extsearch.domain.puzzle import Puzzle
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.certificate.closure import Closure, Refuted
from extsearch.errors import IllegalMove
from extsearch.events import Result
from extsearch.options import Method, Resources
from extsearch.runs import layout
from extsearch.runs.inspection import StoredRun, inspect
from extsearch.runs.layout import Checkpoint
from extsearch.runs.searches import heuristic_for
from extsearch.runs.settings import Settings
from extsearch_storage.store import Store, StoreLimits, check_structure

_RULES = "the puzzle's rules as its kernels state them"


@dataclass
class Verification:
    position: int
    claim: str
    accepted: bool = True
    checked: list[str] = field(default_factory=list)
    trusted: list[str] = field(default_factory=list)
    not_shown: list[str] = field(default_factory=list)
    reason: str | None = None  # for a rejection


def verify(
    store: str | PathLike[str],
    *,
    position: int | None = None,
    puzzle: Puzzle[Any] | None = None,
    heuristic: Callable[[Any], int] | None = None,
    cluster: str | None = None,
    memory: int | str | None = None,
    threads: int | None = None,
) -> Iterator[Verification]:
    """Check every checksum, which raises StoreError, and then each position's claim."""
    resources = Settings(memory=memory, threads=threads).resources()
    with inspect(store, puzzle=puzzle, heuristic=heuristic, cluster=cluster) as run:
        numbers = run.positions(position)
        if not run.is_running:
            check_structure(run.folder)
        for key in run.environment.keys(b""):
            run.environment.read([key])
        for number in numbers:
            yield _Verifier(run, number, resources).verify()


class _Verifier:
    def __init__(self, run: StoredRun, number: int, resources: Resources) -> None:
        self._run, self._number, self._resources = run, number, resources
        self._report = Verification(number, "none yet", checked=["every checksum"])

    def verify(self) -> Verification:
        result, report = layout.read_result(self._run.environment, self._number), self._report
        checkpoint = layout.read_checkpoint(self._run.environment, self._number)
        try:
            match result and result.verdict:
                case "solved":
                    self._solution(result, checkpoint)
                case "unsolvable":
                    self._no_solution(checkpoint)
                case "counted":
                    self._count(result)
                case "invalid":
                    report.claim = "none: the position is invalid"
                case _:
                    self._read_all_states()
                    report.not_shown.append("anything about the puzzle: the search is unfinished")
        except Refuted as refutation:
            report.accepted, report.reason = False, str(refutation)
        return report

    def _read_all_states(self) -> None:
        with self._run.states(self._number) as states:
            states.buckets("open")
            states.buckets("closed")

    def _solution(self, result: Any, checkpoint: Checkpoint | None) -> None:
        report, puzzle = self._report, self._run.puzzle(self._number)
        report.claim = f"a {'shortest ' * result.optimal}solution of length {result.cost}"
        _replay(puzzle, result)
        report.checked.append("the moves are legal and reach a goal")
        method = checkpoint.method if checkpoint else None
        if not result.optimal or not result.cost:
            report.not_shown += ["that it is shortest"] * bool(result.cost)
        elif not method:
            report.not_shown.append("that it is shortest: the states were not kept")
        elif method.search != "astar" or method.weight > 1:
            name = "a weighted search" if method.weight > 1 else method.search
            report.not_shown.append(f"that it is shortest: {name} stores nothing that shows it")
        else:
            members = self._closure(checkpoint, result.cost)
            report.checked.append(
                f"no path is cheaper: each successor of a stored state with g + h < {result.cost} "
                f"is stored with no greater g, or cannot beat that ({members:,} states)"
            )
            if method.heuristic != "zero":
                report.trusted.append(
                    f"that the heuristic '{method.heuristic}' never overestimates"
                )

    def _no_solution(self, checkpoint: Checkpoint | None) -> None:
        report = self._report
        report.claim = "no solution"
        if refutation := self._run.puzzle(self._number).refutation():
            report.checked.append(f"recomputed: {refutation}")
        elif not checkpoint or checkpoint.method.mode.depth_first:
            raise Refuted(
                "nothing stored shows it: for a proof that can be verified, search with --store "
                "and --search astar or any"
            )
        else:
            members = self._closure(checkpoint, None)
            report.checked.append(
                f"{members:,} stored states hold no goal, and the start and each of their "
                f"successors is one of them{' or a dead end' * bool(checkpoint.dead_end_rules)}"
            )

    def _count(self, result: Any) -> None:
        report = self._report
        report.claim = f"{result.states} reachable states"
        members = self._closure(None, None)
        if members != result.states or sum(result.by_depth or [members]) != members:
            raise Refuted(f"the store holds {members} distinct states")
        report.checked.append(
            f"{members:,} distinct states hold the start and all their successors"
        )
        report.trusted.append(
            "that each stored state can be reached" + ", and at what depth" * bool(result.by_depth)
        )

    def _closure(self, checkpoint: Checkpoint | None, length: int | None) -> int:
        """`checkpoint` names the heuristic, and is None for a count."""
        with self._run.states(self._number) as states:
            if not states.shards:
                raise Refuted("the store holds no states for this position")
            puzzle = states.puzzle
            heuristic = heuristic_for(puzzle, checkpoint, self._resources) if checkpoint else None
            if checkpoint and not heuristic:
                raise Refuted("the stored search was a count")
            self._report.trusted.append(_RULES)
            if heuristic and heuristic.dead_end_rules:
                rules = ", ".join(heuristic.dead_end_rules)
                self._report.trusted.append(
                    f"that these rules, applied afresh, find only dead ends: {rules}"
                )
            method = checkpoint.method if checkpoint else Method(count=True)
            problem = Problem.of(puzzle, method, heuristic)
            if problem.reduction:
                rules = ", ".join(problem.reduction.rules)
                self._report.trusted.append(
                    f"that these rules, applied afresh, skip only needless successors: {rules}"
                )
            scratch = Store(layout.cache_folder() / f"verify-{os.urandom(4).hex()}", StoreLimits())
            try:
                return Closure(problem, states.shards, length, self._resources, scratch).check()
            finally:
                scratch.close(remove=True)


def _replay(puzzle: Puzzle[Any], result: Result) -> None:
    state, total = puzzle.start, 0
    for number, move in enumerate(result.moves or (), 1):
        try:
            state, cost = puzzle.play(state, move)
        except IllegalMove as error:
            raise Refuted(f"move {number}: {error}") from None
        total += cost
    if not puzzle.is_goal(state):
        raise Refuted("the moves do not reach a goal")
    if total != result.cost:
        raise Refuted(f"the moves cost {total}")
