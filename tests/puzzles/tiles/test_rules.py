import random
import subprocess
import sys
from itertools import permutations

import pytest

from extsearch.errors import IllegalMove, InputError
from extsearch.puzzles.tiles.puzzle import Tiles
from extsearch.puzzles.tiles.rules import GOALS, can_reach, moves, standard_goal


def test_spirals_run_clockwise():
    assert standard_goal("spiral", 3, 3) == (1, 2, 3, 8, 0, 4, 7, 6, 5)
    assert standard_goal("spiral", 4, 3) == (1, 2, 3, 4, 10, 11, 0, 5, 9, 8, 7, 6)
    assert standard_goal("spiral", 2, 3) == (1, 2, 0, 3, 5, 4)


@pytest.mark.parametrize("size", [(2, 2), (3, 2), (2, 3), (4, 2), (2, 4)], ids=str)
@pytest.mark.parametrize("name", GOALS)
def test_parity_picks_exactly_the_boards_that_reach_the_goal(size, name, exact_distances):
    goal = standard_goal(name, *size)
    passing = {board for board in permutations(goal) if can_reach(board, goal, size[0])}
    assert passing == exact_distances(goal, size[0]).keys()


@pytest.mark.parametrize("size", [(3, 3), (4, 4), (5, 5), (5, 4), (4, 5), (12, 2), (3, 8)], ids=str)
def test_parity_is_kept_by_moves_and_changed_by_a_swap(size):
    rng, cells = random.Random(1), size[0] * size[1]
    board = goal = tuple(rng.sample(range(cells), cells))
    for _ in range(200):
        _, board = rng.choice(list(moves(board, size[0])))
        swapped = tuple({1: 2, 2: 1}.get(tile, tile) for tile in board)
        assert can_reach(board, goal, size[0])
        assert not can_reach(swapped, goal, size[0])


def test_a_refutation_names_the_goal_used_and_one_within_reach():
    assert Tiles("2 8 1 4 6 3 0 7 5", "spiral").refutation() is None
    assert Tiles("2 8 1 4 6 3 0 7 5").refutation() == (
        "by parity, this board cannot reach the goal 'ordered'; it can reach the goal 'spiral'"
    )


def test_an_illegal_move_is_explained():
    puzzle = Tiles("1 2 3 4 5 6 7 0 8")
    assert puzzle.play(puzzle.start, "8") == (puzzle.goal, 1)
    with pytest.raises(IllegalMove, match="only 5, 7, 8 can slide"):
        puzzle.play(puzzle.start, "1")
    with pytest.raises(IllegalMove, match="not a tile"):
        puzzle.play(puzzle.start, "9")


@pytest.mark.parametrize("goal", ["spiral", "5 4\n3 2\n0 1"])
def test_a_spec_holds_the_whole_problem(goal):
    puzzle = Tiles((1, 0, 2, 3, 4, 5), goal, size=(2, 3))
    assert vars(Tiles.from_spec(puzzle.spec())) == vars(puzzle)


@pytest.mark.parametrize(
    ("board", "goal", "cause"),
    [
        ("1 2 3 0", "snake", "unknown goal"),
        ("1 2 3 0", "1 2 3 4 5 0", "goal"),
        ((1, 1, 2, 0), "ordered", "twice"),
    ],
)
def test_bad_boards_and_goals_are_refused(board, goal, cause):
    with pytest.raises(InputError, match=cause):
        Tiles(board, goal)


def test_a_board_is_made_and_refuted_without_numpy():
    code = "import extsearch, sys; extsearch.Tiles('2 1 3 0').refutation(); print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
