import pytest

from extsearch.errors import IllegalMove
from extsearch.puzzles.gaps.deals import deal
from extsearch.puzzles.gaps.moves import play
from extsearch.puzzles.gaps.notation import read_board
from extsearch.puzzles.gaps.rules import RULES, deck, moves

BOARD = read_board("2s g 4s 3d / g 2d 4h 3h / g 3s 2h 4c / 3c g 4d 2c")


@pytest.mark.parametrize("rules", RULES)
def test_exactly_the_legal_moves_are_played(rules):
    names = [card + row for card in deck(5) for row in ("1234" if card[0] == "2" else [""])]
    for number in range(1, 40):
        board = deal(number, 5)
        legal = dict(moves(board, rules))
        for name in names:
            if name in legal:
                assert play(board, name, rules) == legal[name]
            else:
                with pytest.raises(IllegalMove, match=name[:2]):
                    play(board, name, rules)


@pytest.mark.parametrize("typed", ["2H3", "2♥3", "♥23", "2h:3", "2h->3", "2h(3)", "2h row 3"])
def test_spellings_of_a_two(typed):
    assert play(BOARD, typed, "standard") == dict(moves(BOARD, "standard"))["2h3"]


def test_spellings_of_a_ten():
    board = next(deal(n) for n in range(1, 200) if "Ts" in dict(moves(deal(n), "standard")))
    assert len({play(board, typed, "standard") for typed in ("Ts", "ts", "10S", "S10", "10♠")}) == 1


def test_a_two_needs_no_row_where_only_one_takes_it():
    assert play(BOARD, "2h", "fixed") == play(BOARD, "2h2", "fixed")


@pytest.mark.parametrize(
    ("move", "rules", "why"),
    [
        ("2h", "standard", "2h needs its row: 2h2 or 2h3"),
        ("2h1", "standard", "2h needs a gap in column 1 of row 1, but 2s is there"),
        ("2h5", "standard", "there is no row 5"),
        ("2s2", "locked", "the locked rules keep it"),
        ("2h3", "fixed", "2h can only go to row 2"),
        ("3s2", "standard", "3s can only go to row 1"),
        ("3d", "standard", "3d needs a gap to the right of 2d, but 4h is there"),
        ("3c", "standard", "2c is at the end of row 4"),
        ("Kd", "standard", "Kd is not on a board of 4 columns"),
        ("As", "standard", "As cannot move"),
        ("", "standard", "'' is not a move"),
    ],
)
def test_why_a_move_is_illegal(move, rules, why):
    with pytest.raises(IllegalMove, match=why):
        play(BOARD, move, rules)
