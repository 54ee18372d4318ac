"""The packing of counts, against the plain rules."""

import random

import numpy as np
import pytest

import extsearch
from extsearch import Gaps, solve
from extsearch.domain.kernels import expand_all
from extsearch.puzzles.gaps.rules import RULES


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("columns", [3, 4, 8, 13])
def test_boards_come_back_and_have_the_plain_successors(rules, columns):
    chance, walked = random.Random(columns), 0
    for number in range(1, 9):
        gaps = Gaps(extsearch.deal(number, columns), rules)
        compact, boards = gaps.with_shape(gaps.count_shape), [gaps.start]
        while len(boards) < 80 and (moves := list(gaps.successors(boards[-1]))):
            boards.append(chance.choice(moves)[1])
        packed = compact.pack_all(boards)
        assert packed.shape[1] == 3 and compact.unpack_all(packed) == boards
        assert compact.write_all(packed) == [gaps.write(board) for board in boards]
        children, parents, _ = expand_all(compact.counter(), packed, 16)
        for row, board in enumerate(boards):
            made = compact.unpack_all(children[np.flatnonzero(parents == row)])
            assert sorted(made) == sorted(child for _, child, _ in gaps.successors(board))
        walked += len(boards)
    assert walked > 20


def test_a_board_of_another_deal_is_unseen(tmp_path):
    solve(Gaps(extsearch.deal(63)), count=True, store=tmp_path)
    with extsearch.inspect(tmp_path) as run, run.states() as states:
        found = [states.lookup(extsearch.deal(number)).status for number in (63, 64)]
    assert found == ["closed", "unseen"]
