import csv
from pathlib import Path

import pytest
from pysol_cards.cards import createCards
from pysol_cards.random import shuffle
from pysol_cards.random_base import RandomBase

from extsearch.errors import InputError
from extsearch.puzzles.gaps import deals
from extsearch.puzzles.gaps.notation import read_board
from extsearch.puzzles.gaps.puzzle import Gaps
from extsearch.puzzles.gaps.rules import GAP, RANKS, RULES, WIDTHS
from extsearch.puzzles.tiles import deals as tile_deals
from extsearch.puzzles.tiles.puzzle import Tiles
from extsearch.puzzles.tiles.rules import GOALS, standard_goal

TRUTH = Path(__file__).parents[1] / "data" / "gaps_truth.tsv"


def distance(puzzle, limit):
    layer = seen = {puzzle.start}
    for depth in range(limit + 1):
        if any(map(puzzle.is_goal, layer)):
            return depth
        layer = {child for state in layer for _, child, _ in puzzle.successors(state)} - seen
        seen = seen | layer
    return None


def test_numbered_deals_match_the_test_vectors():
    lines = [line for line in TRUTH.read_text().splitlines() if not line.startswith("#")]
    rows = [row for row in csv.DictReader(lines, delimiter="\t") if "pysol-" in row["name"]]
    assert len(rows) > 40
    for row in rows:
        assert deals.deal(int(row["name"].removeprefix("pysol-"))) == read_board(row["board"])


@pytest.mark.parametrize("number", [31999, 32000, 32001, 10**20 - 1])
def test_only_at_32000_do_deals_differ_from_the_package(number):
    cards = shuffle(createCards(1), number, RandomBase.DEALS_PYSOLFC)[::-1]
    ranks = [(GAP + RANKS)[card.rank - 1] for card in cards]
    assert (ranks == [cell[0] for cell in deals.deal(number)]) == (number != 32000)


@pytest.mark.parametrize("columns", WIDTHS)
def test_a_narrow_deal_is_the_full_one_without_the_high_ranks(columns):
    kept = GAP + RANKS[: columns - 1]
    assert deals.deal(7, columns) == tuple(cell for cell in deals.deal(7) if cell[0] in kept)


@pytest.mark.parametrize(("number", "columns"), [(0, 13), (10**20, 13), (1, 2), (1, 14)])
def test_limits(number, columns):
    with pytest.raises(InputError):
        deals.deal(number, columns)


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(("columns", "moves"), [(3, 40), (5, 10), (13, 0), (13, 5)])
def test_a_gaps_scramble_is_won_within_its_moves(rules, columns, moves):
    boards = [deals.scramble(number, moves, columns, rules) for number in range(1, 6)]
    distances = [distance(Gaps(board, rules), moves) for board in boards]
    assert None not in distances
    assert max(distances) >= min(moves, 5)
    assert boards[0] == deals.scramble(1, moves, columns, rules)


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("size", [(2, 2), (3, 2), (2, 3)])
def test_tile_deals_reach_their_goal(goal, size):
    boards = {tile_deals.deal(number, standard_goal(goal, *size), size[0]) for number in range(20)}
    assert len(boards) > 5
    assert all(distance(Tiles(board, goal, size), 21) is not None for board in boards)


def test_a_tile_scramble_never_steps_straight_back():
    goal = standard_goal("spiral", 4, 4)
    boards = [tile_deals.scramble(number, 5, goal, 4) for number in range(10)]
    assert {distance(Tiles(board, "spiral"), 5) for board in boards} == {5}
