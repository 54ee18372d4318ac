"""Re-checking a stored result without trusting the search that found it."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from extsearch.domain.puzzle import Puzzle
from extsearch.domain.replay import outcomes
from extsearch.domain.shape import Outgrown
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.certificate.check import check_closure
from extsearch.engine.certificate.closure import Refuted
from extsearch.errors import IllegalMove, InputError
from extsearch.events import Result
from extsearch.options import Method, Resources
from extsearch.puzzles import registry
from extsearch.puzzles.custom.legacy.encoding import Misread
from extsearch.puzzles.plain_only import plain_only
from extsearch.runs import places
from extsearch.runs.checkpoint import Checkpoint
from extsearch.runs.inspection import StoredRun
from extsearch.runs.listing import remove_dead_scratch
from extsearch.runs.searches import heuristic_for
from extsearch.runs.second_opinion import contradiction
from extsearch_storage import folder as folders
from extsearch_storage.store import StoreLimits, open_environment


@dataclass
class Verification:
    position: int
    claim: str
    accepted: bool = True
    checked: list[str] = field(default_factory=list)
    trusted: list[str] = field(default_factory=list)
    not_shown: list[str] = field(default_factory=list)
    reason: str | None = None  # for a rejection


def verify_run(
    run: StoredRun, only: int | None, resources: Resources, plain: bool
) -> Iterator[Verification]:
    numbers = run.positions(only)
    run.environment.check_everything()
    for file in run.folder.glob(f"{folders.SHARD}*/{folders.DATA}"):
        with closing(open_environment(file.parent)) as environment:
            environment.check_everything()
    remove_dead_scratch()
    for number in numbers:
        yield _Verifier(run, number, resources, plain).verify(is_last=number == numbers[-1])


class _Verifier:
    def __init__(self, run: StoredRun, number: int, resources: Resources, plain: bool) -> None:
        self._run, self._number, self._resources, self._plain = run, number, resources, plain
        self._report = Verification(number, "none yet", checked=["every checksum"])

    @cached_property
    def _puzzle(self) -> Puzzle[Any]:
        return self._run.puzzle(self._number)

    def verify(self, is_last: bool) -> Verification:
        reader, report = self._run.reader, self._report
        result, checkpoint = reader.result(self._number), reader.checkpoint(self._number)
        try:
            if not result or result.verdict == "aborted":
                reader.require_same_code(self._number, self._run.code, reader.batch().positions)
                self._read_all_states()
                report.not_shown.append("anything about the puzzle: the search is unfinished")
            elif result.verdict == "invalid":
                report.claim = "none: the position is invalid"
            else:
                self._check_claim(result, checkpoint)
                if is_last:
                    self._puzzle.after_search()
        except (Refuted, Misread) as refutation:
            report.accepted, report.reason = False, str(refutation)
        except Outgrown:
            report.accepted, report.reason = False, "the rules give more than the search met"
        return report

    def _check_claim(self, result: Result, checkpoint: Checkpoint | None) -> None:
        self._report.claim = _claim(result)
        is_old = registry.is_from_release_0_2(self._run.reader.description(self._number))
        if is_old and (reason := contradiction(self._puzzle, result, self._resources.memory)):
            raise Refuted(reason)
        if result.verdict == "solved":
            self._solution(result, checkpoint)
        elif result.verdict == "unsolvable":
            self._no_solution(checkpoint)
        else:
            self._count(result)

    def _read_all_states(self) -> None:
        with self._run.states(self._number) as states:
            states.buckets("open")
            states.buckets("closed")

    def _solution(self, result: Result, checkpoint: Checkpoint | None) -> None:
        report = self._report
        _replay(self._puzzle, result, checkpoint)
        report.checked.append("the moves are legal and reach a goal")
        method = checkpoint.method if checkpoint else None
        if not result.cost:
            report.checked.append("no path is cheaper, as this one is free")
        elif not result.optimal:
            report.not_shown.append("that it is shortest")
        elif not method:
            report.not_shown.append("that it is shortest: the states were not kept")
        elif not _stores_a_proof(method):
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
        if refutation := self._puzzle.refutation():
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
                f"successors is one of them{' or a dead end' if checkpoint.dead_end_rules else ''}"
            )

    def _count(self, result: Result) -> None:
        report = self._report
        members = self._closure(None, None)
        if members != result.states or sum(result.by_depth or [members]) != members:
            raise Refuted(f"the store holds {members} distinct states")
        report.checked.append(
            f"{members:,} distinct states hold the start and all their successors"
        )
        depths = ", and at what depth" if result.by_depth else ""
        report.trusted.append(f"that each stored state can be reached{depths}")

    def _closure(self, checkpoint: Checkpoint | None, length: int | None) -> int:
        """`checkpoint` names the heuristic, and is None for a count."""
        with self._run.states(self._number) as states:
            if not states.shards:
                raise Refuted("the store holds no states for this position")
            method = checkpoint.method if checkpoint else Method(count=True)
            puzzle = plain_only(states.puzzle, method) if self._plain else states.puzzle
            heuristic = heuristic_for(puzzle, checkpoint, self._resources) if checkpoint else None
            if checkpoint and not heuristic:
                raise Refuted("the stored search was a count")
            stated_by = "plain Python states" if self._plain else "its kernels state"
            self._report.trusted.append(f"the puzzle's rules as {stated_by} them")
            if heuristic and heuristic.dead_end_rules:
                rules = ", ".join(heuristic.dead_end_rules)
                self._report.trusted.append(
                    f"that these rules, applied afresh, find only dead ends: {rules}"
                )
            problem = Problem.of(puzzle, method, heuristic)
            if problem.reduction:
                rules = ", ".join(problem.reduction.rules)
                self._report.trusted.append(
                    f"that these rules, applied afresh, skip only needless successors: {rules}"
                )
            scratch = places.UnnamedStore(places.scratch_name(), StoreLimits())
            try:
                return check_closure(problem, states.shards, length, self._resources, scratch)
            finally:
                scratch.close(remove=True)


def _claim(result: Result) -> str:
    if result.verdict == "solved":
        measure = "length" if result.cost == result.length else "cost"
        return f"a {'shortest ' if result.optimal else ''}solution of {measure} {result.cost}"
    return "no solution" if result.verdict == "unsolvable" else f"{result.states} reachable states"


def _stores_a_proof(method: Method) -> bool:
    """Whether its closed states are all those with a g + h below the solution's cost."""
    mode = method.mode
    return mode.shortest and not mode.depth_first and not mode.counts_moves and method.weight <= 1


def _replay(puzzle: Puzzle[Any], result: Result, checkpoint: Checkpoint | None) -> None:
    moves = result.moves or []
    try:
        ends = _end_of_stored_path(puzzle, moves, checkpoint) or outcomes(puzzle, moves)
    except IllegalMove as error:
        raise Refuted(str(error)) from None
    costs = [cost for state, cost in ends if puzzle.is_goal(state)]
    if not costs:
        raise Refuted("the moves do not reach a goal")
    if result.cost not in costs or (result.optimal and min(costs) != result.cost):
        raise Refuted(f"the moves cost {min(costs)}")


def _end_of_stored_path(
    puzzle: Puzzle[Any], moves: list[str], checkpoint: Checkpoint | None
) -> list[tuple[Any, int]]:
    """Moves that share their names can be played in too many ways. This path tells which."""
    if checkpoint and checkpoint.progress.path and moves:
        with suppress(InputError):
            steps = Puzzle.follow(puzzle.with_shape(checkpoint.shape), checkpoint.progress.path)
            if [name for name, _, _ in steps] == moves:
                return [(steps[-1][1], sum(cost for _, _, cost in steps))]
    return []
