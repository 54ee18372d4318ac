"""Testing a puzzle's kernels, symmetry and heuristic against its plain rules, near its start."""

import heapq
import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from extsearch.domain.kernels import DEAD_END, GOAL
from extsearch.domain.puzzle import Puzzle
from extsearch.options import Resources
from extsearch.puzzles.custom.family import as_position
from extsearch.puzzles.custom.twins import Difference, Twins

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
    puzzle: Any, heuristic: str = "auto", limit: int = 200_000, memory: int = 3 * 10**9
) -> PuzzleCheck:
    puzzle = as_position(puzzle)
    name = puzzle.heuristics[-1] if heuristic == "auto" else heuristic
    states, edges = _explore(puzzle, limit)
    distances = _distances([puzzle.is_goal(state) for state in states], edges)
    scope = len(states), len(edges) == len(states), len(distances)
    try:
        estimates = _compare(puzzle, name, Resources(memory, 1), states, len(edges))
    except Difference as difference:
        return PuzzleCheck(*scope, consistent=False, counter_example=str(difference))
    h = [math.inf if each == DEAD_END else 0 if each == GOAL else each for each in estimates]
    consistent = all(h[at] <= cost + h[to] for at, out in enumerate(edges) for to, cost in out)
    overestimates = (
        f"the heuristic overestimates: it says {h[number]} for {puzzle.write(states[number])}, "
        f"where {distance} is enough"
        for number, distance in distances.items()  # nearest first
        if h[number] > distance
    )
    return PuzzleCheck(*scope, consistent, next(overestimates, None))


def _explore(puzzle: Puzzle[Any], limit: int) -> tuple[list[Any], Edges]:
    """Breadth-first, with one state for each symmetry class."""
    states = [puzzle.canonical(puzzle.start)]
    numbers = {puzzle.hashable(states[0]): 0}
    edges: Edges = []
    while len(edges) < len(states) < limit:
        edges.append([])
        for _, child, cost in puzzle.successors(states[len(edges) - 1]):
            child = puzzle.canonical(child)
            number = numbers.setdefault(puzzle.hashable(child), len(states))
            if number == len(states):
                states.append(child)
            edges[-1].append((number, cost))
    return states, edges


def _compare(
    puzzle: Puzzle[Any], heuristic: str, resources: Resources, states: list[Any], expanded: int
) -> list[int]:
    """Make every comparison that a search would, and return the heuristic's estimates."""
    everywhere = Twins(puzzle, None, resources, exhaustive=True)
    informed, guided = Twins(puzzle, heuristic, resources), Twins(puzzle, "auto", resources)
    everywhere.compare_start()
    estimates = []
    for first in range(0, len(states), _BATCH):
        batch = states[first : first + _BATCH]
        if first < expanded:
            everywhere.compare(batch[: expanded - first])
        estimates += informed.estimates(batch)
        guided.estimates(batch)
    return estimates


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
