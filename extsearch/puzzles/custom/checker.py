"""Testing a puzzle's kernels and heuristic against its plain rules, near its start."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from extsearch.domain.kernels import DEAD_END, GOAL, evaluate_all, expand_all
from extsearch.domain.puzzle import Puzzle
from extsearch.domain.shape import Outgrown
from extsearch.options import Resources
from extsearch.puzzles.custom.puzzle import OwnPuzzle

_BATCH = 256

Edges = list[list[tuple[int, int]]]  # for each expanded state, its (child's number, cost)s


@dataclass(frozen=True)
class PuzzleCheck:
    states: int  # that were checked
    complete: bool  # whether that is every reachable state
    solvable: int  # states from which a goal was reached, so that h had a distance to meet
    consistent: bool  # no move lowers h by more than it costs; shortest solutions do not need this
    counter_example: str | None


def check_puzzle(
    puzzle: Puzzle[Any], heuristic: str = "auto", limit: int = 200_000, memory: int = 3 * 10**9
) -> PuzzleCheck:
    states, edges = _explore(puzzle, limit)
    name = puzzle.heuristics[-1] if heuristic == "auto" else heuristic
    while True:
        try:
            packed = np.array([puzzle.pack(state) for state in states], np.uint64)
            faults = [*_first(_rule_faults(puzzle, states, edges, packed))]
            break
        except Outgrown as larger:
            puzzle = puzzle.with_shape(larger.shape)
    estimates = evaluate_all(puzzle.heuristic(name, Resources(memory, 1)).evaluate, packed).tolist()
    distances = _distances([puzzle.is_goal(state) for state in states], edges)
    faults += _first(_estimate_faults(puzzle, states, estimates, distances))
    h = [math.inf if estimate == DEAD_END else max(estimate, 0) for estimate in estimates]
    consistent = all(h[at] <= cost + h[to] for at, out in enumerate(edges) for to, cost in out)
    complete = len(edges) == len(states)
    return PuzzleCheck(len(states), complete, len(distances), consistent, next(iter(faults), None))


def _first(faults: Iterator[str]) -> list[str]:
    return [fault] if (fault := next(faults, None)) else []


def _explore(puzzle: Puzzle[Any], limit: int) -> tuple[list[Any], Edges]:
    states, numbers = [puzzle.start], {puzzle.start: 0}
    edges: Edges = []
    while len(edges) < len(states) < limit:
        edges.append([])
        for _, child, cost in puzzle.successors(states[len(edges) - 1]):
            if numbers.setdefault(child, len(states)) == len(states):
                states.append(child)
            edges[-1].append((numbers[child], cost))
    return states, edges


def _distances(goals: list[bool], edges: Edges) -> dict[int, int]:
    """To the nearest goal. In part of a space they may be too long, so no fault is ever false."""
    parents = defaultdict(list)
    for parent, out in enumerate(edges):
        for child, cost in out:
            parents[child].append((parent, cost))
    queue, distances = [(0, number) for number, goal in enumerate(goals) if goal], {}
    while queue:
        distance, number = heapq.heappop(queue)
        if number not in distances:
            distances[number] = distance
            for parent, cost in parents[number]:
                heapq.heappush(queue, (distance + cost, parent))
    return distances


def _rule_faults(
    puzzle: Puzzle[Any], states: list[Any], edges: Edges, packed: Any
) -> Iterator[str]:
    keys, expand = [tuple(words) for words in packed.tolist()], puzzle.expander()
    for state, words in zip(states, keys, strict=True):
        if (back := puzzle.unpack(words)) != state:
            yield f"{puzzle.write(state)} packs and unpacks as {puzzle.write(back)}"
    for first in range(0, len(edges), _BATCH):
        batch = packed[first : min(first + _BATCH, len(edges))]
        made = defaultdict(set)
        for child, row, cost in zip(
            *map(np.ndarray.tolist, expand_all(expand, batch, puzzle.shape.branching)), strict=True
        ):
            made[first + row].add((tuple(child), cost))
        for number in range(first, first + len(batch)):
            plain = {(keys[child], cost) for child, cost in edges[number]}
            for words, cost in sorted(plain ^ made[number]):
                form = "plain" if (words, cost) in plain else "batch"
                source, target = puzzle.write(states[number]), puzzle.write(puzzle.unpack(words))
                yield f"only the {form} form moves from {source} to {target} at cost {cost}"


def _estimate_faults(
    puzzle: Puzzle[Any], states: list[Any], estimates: list[int], distances: dict[int, int]
) -> Iterator[str]:
    nearest_first = [*distances, *(n for n in range(len(states)) if n not in distances)]
    for number in nearest_first:
        state, estimate, distance = states[number], estimates[number], distances.get(number)
        h = math.inf if estimate == DEAD_END else estimate
        twin = puzzle.plain_estimate(state) if isinstance(puzzle, OwnPuzzle) else None
        if (estimate == GOAL) != (distance == 0):
            form = "batch" if estimate == GOAL else "plain"
            yield f"only the {form} form calls {puzzle.write(state)} a goal"
        elif distance is not None and h > distance:
            said = f"{h} for {puzzle.write(state)}"
            yield f"the heuristic overestimates: it says {said}, where {distance} is enough"
        elif twin is not None and estimate != GOAL and h != np.floor(max(twin, 0)):
            yield f"the batch heuristic says {h} for {puzzle.write(state)}, the plain one {twin}"
