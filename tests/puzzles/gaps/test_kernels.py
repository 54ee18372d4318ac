import random
from itertools import permutations

import numpy as np
import pytest

from extsearch import Gaps
from extsearch.domain.kernels import GOAL, evaluate_all, expand_all
from extsearch.puzzles.gaps.rules import GAP, RANKS, RULES, SUITS, WIDTHS, deck


def boards(width, chance):
    """From won to thoroughly shuffled, often with gaps in the first column."""
    for swaps in [0, 0, 0, 1, 1, 2, 3, 5, 8, 13, 21, 100] * 8:
        suits = chance.choice([SUITS, chance.sample(SUITS, 4)])
        board = [c for suit in suits for c in [*(rank + suit for rank in RANKS[: width - 1]), GAP]]
        for _ in range(swaps):
            a, b = chance.randrange(4 * width), chance.randrange(4 * width)
            if chance.random() < 0.2:
                a, b = board.index(GAP), b - b % width
            board[a], board[b] = board[b], board[a]
        yield tuple(board)


def plain_misplaced(board, width, rules):
    return len(deck(width)) - max(
        sum(
            board[row * width + column] == RANKS[column] + suit
            for row, suit in enumerate(suits)
            for column in range(width - 1)
        )
        for suits in ([SUITS] if rules == "fixed" else permutations(SUITS))
    )


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("width", WIDTHS)
def test_kernels_agree_with_the_plain_rules(width, rules):
    sample = list(boards(width, random.Random(width)))
    puzzle = Gaps(sample[0], rules)
    packed = np.array([puzzle.pack(board) for board in sample], np.uint64)
    assert [puzzle.unpack(words) for words in packed.tolist()] == sample

    children, parents, costs = expand_all(puzzle.expander(), packed, puzzle.shape.branching)
    made = zip(parents.tolist(), map(puzzle.unpack, children.tolist()), costs.tolist(), strict=True)
    plain = [(n, *step[1:]) for n, board in enumerate(sample) for step in puzzle.successors(board)]
    assert sorted(made) == sorted(plain)

    for name, h in ("zero", lambda *_: 0), ("misplaced", plain_misplaced):
        expected = [GOAL if puzzle.is_goal(board) else h(board, width, rules) for board in sample]
        assert evaluate_all(puzzle.heuristic(name, None).evaluate, packed).tolist() == expected
