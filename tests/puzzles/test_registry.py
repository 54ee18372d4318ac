"""Built-in puzzles in stores, and with their plain rules alone."""

import random

import numpy as np
import pytest

from extsearch import Gaps, InputError, Tiles, check_puzzle, deal, load_puzzle, resume, solve
from extsearch.domain.kernels import evaluate_all, expand_all
from extsearch.options import Method, Resources
from extsearch.puzzles.plain_only import plain_only


class EitherWay(Tiles):
    def refutation(self):
        return None


def test_a_goal_may_be_a_tuple():
    board = "2 8 3 1 6 4 7 0 5"
    assert Tiles(board, goal=(1, 2, 3, 8, 0, 4, 7, 6, 5)).spec() == Tiles(board, "spiral").spec()


def test_a_stored_subclass_must_be_given_again(tmp_path):
    solve(EitherWay("2 1 3 0"), store=tmp_path, time_limit=0)
    with pytest.raises(InputError, match="subclass of your own"):
        list(resume(tmp_path))
    with pytest.raises(InputError, match="has changed"):
        list(resume(tmp_path, puzzle=Tiles("2 1 3 0")))
    assert next(resume(tmp_path, puzzle=EitherWay("2 1 3 0"))).expanded > 0  # no refutation


@pytest.mark.parametrize(
    "puzzle, heuristic",
    [
        (Gaps(deal(1, 5)), "misplaced"),
        (Gaps(deal(2, 6), "fixed"), "misplaced"),
        (Tiles("8 6 7 2 5 4 3 0 1"), "zero"),
        (Tiles("8 6 7 2 5 4 3 0 1", "spiral"), "misplaced"),
        (Tiles("1 2 3 4 0 5", size=(2, 3)), "manhattan"),
    ],
)
def test_plain_kernels_give_what_the_fast_ones_do(puzzle, heuristic):
    rng, states = random.Random(0), [puzzle.start]
    for _ in range(200):
        states.append(rng.choice([*puzzle.successors(states[-1])] or [(0, puzzle.start)])[1])
    packed, plain = puzzle.pack_all(states), plain_only(puzzle, Method("astar", heuristic))

    def results(each):
        children, parents, _ = expand_all(each.expander(), packed, each.shape.branching)
        evaluate = each.heuristic(heuristic, Resources(1 << 30, 1)).evaluate
        moves = np.column_stack([parents.view(np.uint64), children])
        return sorted(moves.tolist()), evaluate_all(evaluate, packed).tolist()

    assert plain.expander().interpreted and results(plain) == results(puzzle)


@pytest.mark.parametrize("puzzle", [Tiles("1 2 3 4 0 5", size=(2, 3)), Gaps(deal(1, 4))])
def test_the_checker_takes_built_in_puzzles(puzzle):
    check = check_puzzle(puzzle, "misplaced")
    assert check.counter_example is None and check.states == solve(puzzle, count=True).states


def test_a_search_with_no_plain_form_is_told_what_to_use():
    with pytest.raises(InputError, match="--heuristic misplaced or --heuristic zero"):
        plain_only(Gaps(deal(1)), Method("astar", "landmarks"))
    assert plain_only(Gaps(deal(1)), Method(count=True)).reduction(Method(count=True)) is None
    assert plain_only(load_puzzle("pancake").position("2 1"), Method("any")).expander().interpreted
