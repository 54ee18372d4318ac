import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from extsearch import Gaps, Tiles
from extsearch.cli import main
from extsearch.errors import InputError
from extsearch.puzzles.files import positions_in
from extsearch.puzzles.gaps.deals import deal
from extsearch.puzzles.gaps.notation import read_boards

GAPS = "g 2s 3s\n2h 3h g\n2c 3c g\n2d 3d g\n"
TILES = "1 2 3\n4 0 6\n7 5 8\n"
BAD = GAPS.replace("2c", "2d")
STATISTICS = "Tree size: 2 nodes\nTime: 0.0 seconds\nEvaluation: 1.0 average\n"
SOLVED = f"Iteration f=2 (0 nodes)\nSolution is 2s1 3s\n{STATISTICS}"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command line in a folder with `gaps.txt`, `tiles.txt` and the given files."""
    monkeypatch.chdir(tmp_path)

    def run(command, **files):
        for name, text in ({"gaps": GAPS, "tiles": TILES} | files).items():
            (tmp_path / f"{name}.txt").write_text(text, encoding="utf-8")
        return CliRunner().invoke(main, command, catch_exceptions=False)

    return run


def piped(arguments, text):
    program = "import sys; from extsearch.cli import main; main()"
    command = [sys.executable, "-X", "importtime", "-c", program, *arguments.split()]
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8")


def test_deal_takes_numbers_and_ranges(run):
    output = run("deal 7 1-3,9").stdout
    assert list(read_boards(output.splitlines())) == [deal(n) for n in (7, 1, 2, 3, 9)]
    assert output.count("\n\n") == 4


def test_deal_scrambles_from_the_goal_given(run):
    assert run("deal 1 --tiles 3x3 --scramble 0 --goal spiral").stdout == "1 2 3\n8 0 4\n7 6 5\n"
    assert run("deal 1 --tiles 3x3 --scramble 0 --goal tiles.txt").stdout == TILES


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("0", "numbered from 1"),
        ("9-3", "ranges run upwards"),
        ("seven", "not a number"),
        ("1 --columns 14", "--columns"),
        ("1 --tiles 6x6", "25 cells"),
        ("1 --tiles 3x3 --columns 5", "does not go with"),
        ("1 --goal spiral", "needs --tiles"),
        ("1 --tiles 3x3 --goal snail", "--goal takes"),
        ("1 --tiles 4x4 --goal tiles.txt", "--goal takes"),
    ],
)
def test_deal_refuses(run, arguments, cause):
    result = run(f"deal {arguments}")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "first_line"),
    [
        ("gaps.txt 2s1 3s", 0, "Won in 2 moves"),
        ("gaps.txt '2♠, 3♠'", 0, "Won in 2 moves"),
        ("gaps.txt 2s", 1, "Not won after 1 legal move"),
        ("gaps.txt 2s 3h 3s", 1, "Move 2 is illegal: 3h already follows 2h"),
        ("gaps.txt 2h --rules locked", 1, "Move 1 is illegal: 2h stands in column 1"),
        ("tiles.txt 5 8", 0, "Won in 2 moves"),
        ("tiles.txt 5 8 --goal spiral", 1, "Not won after 2 legal moves"),
        ("tiles.txt 5 1", 1, "Move 2 is illegal: 1 is not next to the blank"),
    ],
)
def test_check_typed_moves(run, arguments, status, first_line):
    result = run(f"check {arguments}")
    assert result.exit_code == status
    assert result.stdout.startswith(first_line)


@pytest.mark.parametrize(
    "moves",
    [
        SOLVED,
        "Compiling kernels.\n" + SOLVED,
        "1. 2s  # to the front\n2. 3s\n",
        "Moves: 2s1 -> 3s.",
        '["2s1", "3s"]',
        json.dumps({"position": 1, "verdict": "solved", "moves": ["2s1", "3s"]}),
        json.dumps({"moves": ["2s1", "3s"], "more": {"a": 1}}, indent=2),
    ],
)
def test_check_a_file_of_moves(run, moves):
    result = run("check gaps.txt moves.txt", moves=moves)
    assert (result.exit_code, result.stdout) == (0, "Won in 2 moves\n")


@pytest.mark.parametrize("as_json", [False, True])
def test_check_pairs_solutions_with_positions_around_a_bad_one(run, as_json):
    records = [("solved", ["2s1", "3s"]), ("invalid", None), ("aborted", None), ("solved", ["2s"])]
    lines = [
        json.dumps({"position": n, "verdict": v, "moves": m}) for n, (v, m) in enumerate(records, 1)
    ]
    text = f"{SOLVED}\nSearch aborted\n{STATISTICS}\nSolution is 2s1\n"
    files = {
        "gaps": "\n".join([GAPS, BAD, GAPS, GAPS]),
        "moves": "\n".join(lines) if as_json else text,
    }
    result = run("check gaps.txt moves.txt", **files)
    assert result.exit_code == 2
    assert result.stderr == "Position 2: gaps.txt: line 9: 2d appears twice, 2c is missing\n"
    assert "Position 1: Won in 2 moves\nPosition 3: No moves to check" in result.stdout
    assert "Position 4: Not won after 1 legal move" in result.stdout
    assert run("check gaps.txt moves.txt --position 4", **files).stdout.startswith("Not won")
    assert run("check gaps.txt 2s 3s --position 3", **files).exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "moves", "cause"),
    [
        ("absent.txt 2s", "", "absent.txt: cannot be read"),
        ("gaps.txt absent.txt", "", "absent.txt: cannot be read"),
        ("moves.txt 2s", "no board", "no position found"),
        ("gaps.txt moves.txt", "", "no moves were given"),
        ("gaps.txt moves.txt", SOLVED * 2, "more than the 1 position"),
        ("gaps.txt moves.txt", '{"moves": [', "cut short"),
        ("gaps.txt moves.txt", "{moves}", "not the solver's JSON"),
        ("gaps.txt moves.txt", '{"moves": 3}', "no list of moves"),
        ("gaps.txt 2s --position 2", "", "no position 2"),
        ("-", "", "give the moves as arguments"),
    ],
)
def test_check_refuses(run, arguments, moves, cause):
    result = run(f"check {arguments}", moves=moves)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_pipes_work_without_numpy(run):
    run("deal 1")
    for arguments, text in (
        ("check gaps.txt", SOLVED),
        ("check - 5 8", TILES),
        ("replay gaps.txt", SOLVED),
    ):
        result = piped(arguments, text)
        assert result.returncode == 0
        assert result.stdout.endswith("Won in 2 moves\n") or "\n\nWon in 2 moves\n" in result.stdout
        assert "numpy" not in result.stderr


def test_replay_prints_every_board_to_a_pipe(run):
    frames = run("replay tiles.txt 5 8").stdout.split("\n\n")
    assert [frame.split("\n")[0] for frame in frames] == [
        "Move 1 of 2: 5",
        "Move 2 of 2: 8",
        "Won in 2 moves",
    ]
    assert frames[1].splitlines()[3] == "   7  [  .] [  8]"


def test_replay_solves_a_board_that_comes_without_moves(run, tmp_path):
    result = run("replay gaps.txt --solve --html page.html")
    assert (result.exit_code, result.stdout) == (0, "")
    assert '"slides":[["2s1",1,0,' in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("gaps.txt 3s", 2, "Move 1 is illegal"),
        ("two.txt 2s", 2, "--position"),
        ("gaps.txt 2s --html absent/page.html", 2, "cannot be written"),
        ("odd.txt --solve", 1, "parity"),
    ],
)
def test_replay_refuses(run, arguments, status, cause):
    result = run(f"replay {arguments}", two=GAPS * 2, odd="2 1 3 0")
    assert (result.exit_code, result.stdout) == (status, "")
    assert cause in result.stderr


def test_files_are_read_in_turn_and_named_in_errors(run):
    run("deal 1", bad=BAD, empty="")
    items = list(
        positions_in(["bad.txt", "empty.txt", "gaps.txt"], Gaps.reader({"rules": "locked"}))
    )
    assert [str(error).split(":")[0] for error in items[:2]] == ["bad.txt", "empty.txt"]
    assert items[2].rules == "locked"
    (misfit,) = positions_in(["tiles.txt"], Tiles.reader({"goal": "1 2 3 0", "size": None}))
    assert isinstance(misfit, InputError)
