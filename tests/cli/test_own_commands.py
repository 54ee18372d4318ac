"""`run`, `check-puzzle`, `check` and `replay` on users' puzzles."""

import json
import os
import random
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from extsearch import InputError, OwnPuzzle
from extsearch.analysis.move_names import moves_in
from extsearch.cli import main
from extsearch.domain import replay
from extsearch.errors import IllegalMove
from extsearch.views.escaping import printable

LADDER = """
start = 0
def successors(n):
    yield "one up", n + 1
    yield "-1", max(n - 1, -1), 0
    yield "\\x1b[2J#, (3).", n + 3, 2
def is_goal(n):
    return n == 4
"""
SUMS = """
class Sum:
    start = 0
    def __init__(self, top):
        self.top = top
    def successors(self, n):
        return [(f"+{step}", n + step) for step in (1, 3) if n + step <= self.top]
    def is_goal(self, n):
        return n == self.top
    def heuristic(self, n):
        return 9 * (self.top == 5)
    def draw_state(self, n):
        return "#" * n + "." * (self.top - n)

def read_position(text):
    return Sum(int(text))
def write_moves(path):
    return "/".join(map(str, path))
def read_moves(text):
    path = [int(word) for word in text.split("/")]
    return [f"+{after - before}" for before, after in zip(path, path[1:])]
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(arguments, **files):
        for name, text in files.items():
            Path(f"{name}.txt").write_text(text)
        return CliRunner().invoke(main, shlex.split(arguments), catch_exceptions=False)

    Path("ladder.py").write_text(LADDER)
    Path("sums.py").write_text(SUMS)
    Path("four.txt").write_text("4")
    return run


@pytest.mark.parametrize("option", ["", "--json"])
def test_the_solvers_output_is_checked(run, option):
    solved = run(f"run ladder.py --search astar {option}").stdout
    checked = run("check --puzzle ladder.py out.txt", out=solved)
    assert checked.exit_code == 0 and checked.stdout == "Won in 2 moves, at a cost of 3\n"
    solved = run(f"run sums.py tops.txt {option}", tops="4\n\nx\n\n6\n")
    assert solved.exit_code == 2 and "tops.txt: line 3: invalid literal" in solved.stderr
    checked = run("check --puzzle sums.py tops.txt out.txt", out=solved.stdout)
    assert checked.stdout == "Position 1: Won in 2 moves\nPosition 3: Won in 2 moves\n"


@pytest.mark.parametrize(
    "arguments, status, report",
    [
        (
            "ladder.py one up -1 'one up' one up, one up, one up",
            0,
            "Won in 6 moves, at a cost of 5",
        ),
        ("ladder.py one up two up", 1, "Move 2 is illegal: two is not a legal move: the moves "),
        ("ladder.py -1", 1, "Not won after 1 legal move\n-1\n"),
        ("sums.py four.txt 1. +3 2. +1", 0, "Won in 2 moves\n"),
        ("sums.py four.txt 0/1/4", 0, "Won in 2 moves\n"),
        ("sums.py four.txt 0/1/3", 1, "Move 2 is illegal: +2 is not a legal move"),
        (
            "sums.py four.txt +3 +3",
            1,
            "Move 2 is illegal: +3 is not a legal move: the moves here are +1\n###.\n",
        ),
        ("sums.py four.txt 0/x", 1, "The moves are illegal: invalid literal"),
    ],
)
def test_typed_moves_are_checked(run, arguments, status, report):
    result = run(f"check --puzzle {arguments}")
    assert result.exit_code == status and result.stdout.startswith(report)


@pytest.mark.parametrize("seed", range(30))
def test_moves_of_any_names_are_read_back(seed):
    rng = random.Random(seed)
    names = ["".join(rng.choices("a1 .,#[\"'{\n-", k=rng.randint(1, 4))) + "z" for _ in range(4)]
    names += ["a", "a a", "1.", "->"]
    moves = rng.choices(names, k=6)
    rules = SimpleNamespace(
        start=(),
        successors=lambda done: [(name, (*done, name)) for name in names],
        is_goal=lambda done: list(done) == moves,
    )
    assert moves_in(" ".join(printable(move, keep="") for move in moves), OwnPuzzle(rules)) == moves


def test_moves_that_share_a_name_are_all_tried(monkeypatch):
    def successors(n):
        return [("jump", n + step, step**2) for step in (1, 2) if n + step <= 4]

    puzzle = OwnPuzzle(SimpleNamespace(start=0, successors=successors, is_goal=lambda n: n == 4))
    assert sorted(replay.outcomes(puzzle, ["jump"] * 2)) == [(2, 2), (3, 5), (4, 8)]
    with pytest.raises(IllegalMove, match="Move 5 is illegal"):
        replay.outcomes(puzzle, ["jump"] * 5)
    monkeypatch.setattr(replay, "MAX_LINES", 2)
    with pytest.raises(InputError, match="more than 2 ways"):
        replay.outcomes(puzzle, ["jump"] * 2)


def test_a_replay_draws_each_state(run):
    shown = "Move 1 of 2: +1\n....\n\nMove 2 of 2: +3\n#...\n\nWon in 2 moves\n####\n"
    assert run("replay --puzzle sums.py four.txt 0/1/4").stdout == shown
    solved = run("replay --puzzle ladder.py --solve").stdout
    assert solved.endswith("\n4\n") and "\x1b" not in solved


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("run ladder.py four.txt", "define read_position"),
        ("run freecel", "none of freecell, sokoban"),
        ("replay --puzzle sums.py four.txt +1 --html out.html", "shown as text"),
        ("check --puzle sums.py four.txt +1", "No such option"),
    ],
)
def test_a_wrong_command_is_refused(run, arguments, cause):
    result = run(arguments)
    assert result.exit_code == 2 and cause in result.stderr


def test_the_checker_takes_positions_from_files(run):
    result = run("check-puzzle sums.py tops.txt", tops="4\n\n5\n")
    assert result.exit_code == 1
    assert result.stdout.startswith("Position 1: No fault in all 5 reachable states.")
    assert "Position 2: Counter-example: the heuristic overestimates" in result.stdout


@pytest.mark.parametrize("output", ["board.txt", "./link.txt", "moves.txt", "goal.txt"])
def test_a_replay_never_overwrites_its_input(run, output):
    files = {"board": "1 2 0 3", "moves": "3", "goal": "1 2 3 0"}
    Path("link.txt").symlink_to("board.txt")
    result = run(f"replay board.txt moves.txt --goal goal.txt --html {output}", **files)
    assert result.exit_code == 2 and "would overwrite" in result.stderr
    assert all(Path(f"{name}.txt").read_text() == text for name, text in files.items())


def command(*arguments, **options):
    arguments = [sys.executable, "-m", "extsearch", *arguments]
    return subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **options)


def test_nor_its_redirected_input(run):
    Path("board.txt").write_text("1 2 0 3")
    with Path("board.txt").open() as board:
        assert command("replay", "--html", "board.txt", stdin=board).wait() == 2
    assert Path("board.txt").read_text() == "1 2 0 3"


def test_a_file_loads_under_one_hash_seed_and_a_pipe_is_answered_at_once(run):
    Path("sums.py").write_text(SUMS.replace('f"+{step}"', 'hash("step")'))
    names = set()
    for seed in "1", "random":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        with command("run", "sums.py", "--json", stdin=subprocess.PIPE, env=environment) as process:
            print("1\n", file=process.stdin, flush=True)
            names.update(json.loads(process.stdout.readline())["moves"])
    assert len(names) == 1


def test_a_file_with_a_start_of_its_own_needs_no_input(run, cli):
    Path("both.py").write_text(LADDER + SUMS)
    assert json.loads(cli("run", "both.py", "--json").stdout)["cost"] == 3
    assert json.loads(cli("run", "both.py", "--json", stdin="1").stdout)["cost"] == 1


def test_help_loads_no_numerical_library():
    code = "import sys; from extsearch.cli import main; main(['--help'], standalone_mode=False); "
    code += "sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
