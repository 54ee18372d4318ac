"""Whole state spaces of small boards, with every state's exact distance to a goal."""

import random
from collections import defaultdict
from functools import cache

import numpy as np

from extsearch import Gaps, deal
from extsearch.domain.kernels import GOAL, evaluate_all, expand_all
from extsearch.options import Resources
from extsearch.puzzles.gaps.deals import scramble
from extsearch.puzzles.gaps.rules import WIDTHS

RESOURCES = Resources(memory=1 << 30, threads=1)
LOST = 10_000  # the distance of a state with no solution
MOST_STATES = 6_000
BOARDS_A_WIDTH = 12


def estimates(puzzle, states, name="landmarks"):
    return evaluate_all(puzzle.heuristic(name, RESOURCES).evaluate, states)


def whole_space(puzzle, expand=None, is_goal=None, most=MOST_STATES):
    """Every reachable state and its distance to a goal, or None if there are too many."""
    layer = np.array([puzzle.pack(puzzle.start)], np.uint64)
    numbers, parents, first = {layer.tobytes(): 0}, defaultdict(list), 0
    while len(layer):
        children, rows, _ = expand_all(expand or puzzle.expander(), layer, puzzle.shape.branching)
        known = len(numbers)
        for child, row in zip(children.view("V48").ravel().tolist(), rows.tolist(), strict=True):
            parents[numbers.setdefault(child, len(numbers))].append(first + row)
        if len(numbers) > most:
            return None
        states = np.frombuffer(b"".join(numbers), np.uint64).reshape(-1, puzzle.shape.words)
        layer, first = states[known:], known
    goals = is_goal(states) if is_goal else estimates(puzzle, states, "zero") == GOAL
    distances = np.full(len(states), LOST)
    frontier, distance = np.flatnonzero(goals).tolist(), 0
    while frontier:
        distances[frontier] = distance
        earlier = {parent for state in frontier for parent in parents[state]}
        frontier, distance = [state for state in earlier if distances[state] == LOST], distance + 1
    return states, distances


@cache
def small_spaces(rules, width):
    """Several deals and scrambles, each with its states and their distances."""
    chance, numbers = random.Random(f"{rules}{width}"), range(1, BOARDS_A_WIDTH + 1)
    boards = [deal(number, width) for number in numbers]
    boards += [scramble(number, chance.randrange(3, 4 * width), width, rules) for number in numbers]
    return [(board, *space) for board in boards if (space := whole_space(Gaps(board, rules)))]


@cache
def spaces(rules):
    """For each width: a board, and the states and distances of all its small spaces."""
    by_width = [zip(*found, strict=True) for w in WIDTHS if (found := small_spaces(rules, w))]
    return [(boards[0], *map(np.concatenate, columns)) for boards, *columns in by_width]
