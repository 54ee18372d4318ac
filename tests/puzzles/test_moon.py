import hashlib
import json

import pytest
from click.testing import CliRunner

from extsearch import Gaps, InputError, deal, solve, verify
from extsearch.cli import main
from extsearch.errors import IllegalMove
from extsearch.puzzles.gaps.notation import read_board, write_board

GAMES = ["blue-moon", "red-moon"]
NEARLY_WON = "Ad g 2d 3d\nAs 2s 3s g\nAh 2h g 3h\nAc 2c 3c g"


def successors(board):
    """The game's own rules: a gap takes the card after the one on its left."""
    width = len(board) // 4
    ranks = "A23456789TJQK"[: width - 1]
    for cell, left in enumerate(board[:-1], 1):
        if board[cell] == "g" and left != "g" and left[0] != ranks[-1]:
            card = ranks[ranks.index(left[0]) + 1] + left[1]
            after = tuple("g" if each == card else each for each in board)
            name = card + (str(cell // width + 1) if card[0] == "2" else "")
            yield name, (*after[:cell], card, *after[cell + 1 :])


def is_won(board):
    width = len(board) // 4
    ranks = "A23456789TJQK"[: width - 1]
    return board == tuple(c for ace in board[::width] for c in [*(r + ace[1] for r in ranks), "g"])


def distances(start):
    found, queue = {start: 0}, [start]
    for board in queue:
        for _, after in successors(board):
            if after not in found:
                found[after] = found[board] + 1
                queue.append(after)
    return found


@pytest.mark.parametrize(
    ("game", "first_row", "digest"),
    [  # from running PySolFC's own shuffle and startGame
        ("blue-moon", "Ad Jd 2d 9h Jc 5d 7h 7c 5h Kd Kc 9s 5s g", "a726914e1ae24702"),
        ("red-moon", "Ac g Jd 2d 9h Jc 5d 7h 7c 5h Kd Kc 9s 5s", "00451311ce857dd4"),
    ],
)
def test_deals_are_those_of_pysolfc(game, first_row, digest):
    assert CliRunner().invoke(main, f"deal 1 --game {game}").stdout.splitlines()[0] == first_row
    numbers = [*range(1, 101), 31999, 32000, 10**20 - 1]
    cards = " ".join(card for number in numbers for card in deal(number, game=game))
    assert hashlib.sha256(cards.encode()).hexdigest().startswith(digest)


@pytest.mark.parametrize("game", GAMES)
def test_searches_agree_with_the_games_own_rules(game):
    verdicts = set()
    for number in range(1, 13):
        puzzle = Gaps(deal(number, 5, game))
        found = distances(puzzle.start)
        for board in list(found)[:50]:
            assert {step[:2] for step in puzzle.successors(board)} == set(successors(board))
        assert solve(puzzle, count=True).states == len(found)
        shortest = min((far for board, far in found.items() if is_won(board)), default=None)
        result = solve(puzzle)
        verdicts.add(result.verdict)
        assert (len(result.moves) if result.verdict == "solved" else None) == shortest
        if shortest:
            board = puzzle.start
            for move in result.moves:
                board = dict(successors(board))[move]
            assert is_won(board)
    assert verdicts == {"solved", "unsolvable"}


def test_a_store_keeps_the_players_board(tmp_path):
    solve(Gaps(NEARLY_WON), count=True, store=tmp_path / "store")
    verify(tmp_path / "store")
    arguments = ["inspect", str(tmp_path / "store"), "--closed", "--export", "jsonl"]
    lines = CliRunner().invoke(main, arguments).stdout.splitlines()
    boards = {read_board(json.loads(line)["board"]) for line in lines}
    assert boards == set(distances(read_board(NEARLY_WON)))


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("columns", [13, 12, 4])
@pytest.mark.parametrize(
    "respell",
    [
        str.upper,
        lambda text: text.replace("\n", " "),
        lambda text: text.replace("g", "  "),
        lambda text: text.replace("g", "").replace(" ", ","),
        lambda text: json.dumps([row.split() for row in text.replace("g", "-").splitlines()]),
    ],
)
def test_reading(game, columns, respell):
    board = deal(3, columns, game)
    assert read_board(respell(write_board(board))) == board


def test_aces_are_gaps_where_there_are_no_others():
    assert read_board("As 2s 3s/Ah 2h 3h/Ac 2c 3c/Ad 2d 3d")[::3] == ("g",) * 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("As", "Ad", "line 2: Ad appears twice, As is missing"),
        ("Qc ", "", "line 2: row 2 has 13 cells, not 14"),
        ("As Qc", "Qc As", "14 columns, but a board has 3 to 13, or one more with the aces in"),
    ],
)
def test_errors(old, new, message):
    with pytest.raises(InputError, match=message):
        read_board(write_board(deal(1, game="blue-moon")).replace(old, new))


def test_moves_are_in_the_players_rows():
    puzzle = Gaps(NEARLY_WON)
    assert puzzle.play(puzzle.start, "2d") == puzzle.play(puzzle.start, "2d1")
    for move, why in [("2d4", "only go to row 1"), ("2s", "already follows As"), ("Ad", "no ace")]:
        with pytest.raises(IllegalMove, match=why):
            puzzle.play(puzzle.start, move)
