import random
from itertools import combinations

import numpy as np
import pytest

from extsearch.domain.kernels import GOAL, evaluate_all, expand_all
from extsearch.options import Resources
from extsearch.puzzles.tiles.puzzle import Tiles
from extsearch.puzzles.tiles.rules import distance

SIZES = [(w, h) for w in range(2, 13) for h in range(2, 13) if w * h <= 25]


def random_puzzle(size):
    """A puzzle with a random goal, and boards of it: the goal first."""
    cells, shuffle = size[0] * size[1], random.Random(str(size))
    boards = [tuple(shuffle.sample(range(cells), cells)) for _ in range(40)]
    return Tiles(boards[1], " ".join(map(str, boards[0])), size), boards


def packed(puzzle, boards):
    return np.array([puzzle.pack(board) for board in boards], np.uint64)


def steps_home(puzzle, board):
    return [distance(board.index(t), puzzle.goal.index(t), puzzle.width) for t in board if t]


def must_leave(puzzle, board):
    """By brute force, the fewest tiles whose removal leaves every goal line in order."""
    width, cells = puzzle.width, len(board)
    rows = [range(first, first + width) for first in range(0, cells, width)]
    total = 0
    for line in rows + [range(first, cells, width) for first in range(width)]:
        homes = [puzzle.goal.index(board[cell]) for cell in line if board[cell]]
        homes = [home for home in homes if home in line]
        subsets = (list(s) for n in range(len(homes) + 1) for s in combinations(homes, n))
        total += len(homes) - max(len(subset) for subset in subsets if subset == sorted(subset))
    return total


PLAIN = {
    "zero": lambda puzzle, board: 0,
    "misplaced": lambda puzzle, board: sum(map(bool, steps_home(puzzle, board))),
    "manhattan": lambda puzzle, board: sum(steps_home(puzzle, board)),
    "linear-conflict": lambda p, board: sum(steps_home(p, board)) + 2 * must_leave(p, board),
}


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_the_kernel_makes_the_moves_of_the_plain_rules(size):
    puzzle, boards = random_puzzle(size)
    children, parents, costs = expand_all(puzzle.expander(), packed(puzzle, boards), 4)
    found = zip(parents, map(puzzle.unpack, children.tolist()), costs, strict=True)
    assert list(found) == [
        (row, child, cost)
        for row, board in enumerate(boards)
        for _, child, cost in puzzle.successors(board)
    ]


@pytest.mark.parametrize("name", PLAIN)
def test_heuristics_match_their_definitions(name):
    for size in SIZES:
        puzzle, boards = random_puzzle(size)
        heuristic = puzzle.heuristic(name, Resources(1 << 30, 1))
        assert evaluate_all(heuristic.evaluate, packed(puzzle, boards)).tolist() == [
            GOAL if board == puzzle.goal else PLAIN[name](puzzle, board) for board in boards
        ]
