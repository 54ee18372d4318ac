"""What a run tells of a user's puzzle."""

import gc
import json
import os
import subprocess
import weakref

import pytest

import extsearch
from extsearch import Tiles, resume, solve, solve_all
from extsearch.events import Iteration, Remark
from extsearch.runs.feed import Feed
from extsearch.views.report import resume_hint
from tools.survive import puzzles, tiny_limits


class Stairs:
    """Both moves have one name, and the long one is free."""

    start = 0

    def successors(self, step):
        return [("up", step + 1, 1), ("up", step + 2, 0)] if step < 5 else []

    def is_goal(self, step):
        return step == 5

    def write_moves(self, path):
        return "\n".join(f"to{step}" for step in path[1:])


@pytest.mark.parametrize("puzzle", [Stairs(), Tiles("4 1 3 7 2 6 5 8 0")])
def test_the_path_of_a_result_and_of_one_read_back(puzzle, tmp_path):
    found = solve(puzzle, store=tmp_path)
    (stored,) = resume(tmp_path, puzzle=puzzle)
    assert stored == found and "path" not in found.as_json()
    for result in found, stored:
        assert result.path[0] == puzzle.start and puzzle.is_goal(result.path[-1])
        for move, state, child in zip(result.moves, result.path[:-1], result.path[1:], strict=True):
            assert (move, child) in [step[:2] for step in puzzle.successors(state)]
    assert solve(puzzle, count=True, time_limit=0).path is None


def test_a_solution_is_printed_in_its_notation_and_never_steers_the_terminal(cli, tmp_path):
    rules = """
start = 0
def successors(n): return [("\\x1b[2J\\nNo solution", n + 1, n)] if n < 2 else []
def is_goal(n): return n == 2
"""
    (tmp_path / "names.py").write_text(rules)
    (tmp_path / "field.py").write_text(rules + "def write_moves(path): return 'a\\x07\\nb'")
    names = cli("run", "names.py", "--quiet", "--store=s")
    assert names.stdout.splitlines()[0] == "Solution is" + r" \x1b[2J\nNo solution" * 2
    assert "these 2 moves cost 1" in names.stderr
    assert cli("inspect", "s", "--puzzle=names.py", "--board=1").stdout.endswith(
        "Moves \\x1b[2J\\nNo solution\n"
    )
    assert " nodes)\nSolution is a\\x07 b\n" in cli("run", "field.py").stdout
    result = json.loads(cli("run", "field.py", "--json").stdout)
    assert (result["notation"], result["moves"]) == ("a\x07\nb", ["\x1b[2J\nNo solution"] * 2)


class LateKey(puzzles.Plain):
    def successors(self, at):
        if at == puzzles.GOAL:
            yield "take", "a key that is far longer than any state before it"
        if isinstance(at, int):
            yield from super().successors(at)


def test_a_search_that_starts_again_says_so():
    with pytest.warns(UserWarning, match="Position 1: a state needs more room.*starts again"):
        assert solve(LateKey(), by_depth=True).states == puzzles.SIZE + 1


def test_more_successors_cost_only_the_work_since_the_last_checkpoint(monkeypatch):
    expansions, events, successors = [], [], puzzles.Growing.successors
    whole = solve(puzzles.Growing(), by_depth=True)
    monkeypatch.setattr(
        puzzles.Growing,
        "successors",
        lambda self, at: expansions.append(at) or successors(self, at),
    )
    with tiny_limits(pending=5000):
        result = solve(puzzles.Growing(), by_depth=True, on_event=events.append)
    assert (result.by_depth, result.expanded) == (whole.by_depth, puzzles.SIZE)
    assert expansions.count(puzzles.GOAL) == 2 and expansions.index(puzzles.GOAL) > 1000
    assert expansions.count(2) == 1 and not any(isinstance(event, Remark) for event in events)


def test_each_iteration_is_announced_once_though_the_search_goes_back():
    class Farther(puzzles.Growing):
        def is_goal(self, at):
            return False

    events = []
    result = solve(Farther(), on_event=events.append)
    announced = [event.f for event in events if isinstance(event, Iteration)]
    assert announced == [f for f, _ in result.iterations] and result.verdict == "unsolvable"


def test_a_long_batch_is_not_held_as_puzzles(tmp_path):
    family, alive = extsearch.load_puzzle("pancake"), weakref.WeakSet()

    def positions():
        for position in family.positions(["2 1"] * 3000):
            alive.add(position)
            yield position

    results = solve_all(Feed(positions(), family), store=tmp_path, time_limit=0)
    next(results)
    gc.collect()
    assert 0 < len(alive) < 1500
    results.close()
    with extsearch.inspect(tmp_path) as run:
        assert run.puzzle(3000).start == family.position("2 1").start


def test_the_hint_to_resume_can_be_pasted_whatever_the_stores_name():
    for name in "my store", os.fsdecode(b"caf\xe9\x1b'"):
        word = resume_hint(name, []).removeprefix("To go on: extsearch resume ")
        echoed = subprocess.check_output(["bash", "-c", f"printf %s {word}"])
        assert word.isprintable() and echoed == os.fsencode(name)
