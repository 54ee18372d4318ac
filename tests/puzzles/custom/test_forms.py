"""The plain and the batch form, and a heuristic of one's own."""

import math
import os
import signal
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from extsearch import InputError, OwnPuzzle, Tiles, load_puzzle, resume, solve, verify
from extsearch.domain.kernels import expand_all
from extsearch.domain.puzzle import Puzzle
from extsearch.puzzles.custom import callbacks
from extsearch.puzzles.custom.own_heuristic import WithHeuristic

FAULTS = Path(__file__).parent / "faults"


def is_accepted(store, **code):
    return [each.accepted for each in verify(store, **code)] == [True]


def line(batch=False, steps=((1, 1), (-1, 1)), **more):
    """The numbers from -9 to 9, with moves of a (distance, cost). The goals are 7 and -7."""
    rules = {
        "start": 0,
        "successors": lambda n: [(d, n + d, cost) for d, cost in steps if abs(n + d) < 10],
        "is_goal": lambda n: abs(n) == 7,
    }

    def batch_successors(states):
        children = states.astype(np.int64) + [distance for distance, _ in steps]
        parents, moves = np.nonzero(abs(children - 9) < 10)
        return children[parents, moves], parents, [steps[move][1] for move in moves]

    if batch:
        rules |= {
            "pack": lambda n: [n + 9],
            "unpack": lambda words: words[0] - 9,
            "batch_successors": batch_successors,
            "batch_is_goal": lambda states: (states == 2) | (states == 16),
        }
    return OwnPuzzle(SimpleNamespace(**rules | more))


both_forms = pytest.mark.parametrize("batch", [False, True])


@pytest.mark.parametrize(
    "name, cost, states",
    [
        ("namedtuple_module", 1, 2),
        ("enum_module", 1, 2),
        ("enum_nested", 1, 2),
        ("dataclass_derived", 3, 6),
        ("flag", 2, 4),
        ("mixed", None, 4),
        ("bigedge", 2, 4),
        ("linked_cells", 14, 64),
        ("nt_frozenset", 5, 6),
        ("maze_data", None, 3),
    ],
)
def test_puzzles_that_were_misread(tmp_path, name, cost, states):
    file = FAULTS / f"{name}.py"
    solve(load_puzzle(file), store=tmp_path, time_limit=0)
    (result,) = resume(tmp_path, puzzle=load_puzzle(file))
    assert (result.verdict, result.cost) == ("solved" if cost else "unsolvable", cost)
    assert is_accepted(tmp_path, puzzle=load_puzzle(file))
    assert solve(load_puzzle(file), count=True).states == states


@pytest.mark.parametrize(
    "name, message",
    [
        ("own_equality", "its own __eq__"),
        ("dataclass_compare", "does not compare its attribute 'steps'"),
        ("stopiteration", "stopiteration.py, line 8: StopIteration"),
        ("cost_none", "cost must be an integer, 0 or more, not None"),
    ],
)
def test_puzzles_that_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        solve(load_puzzle(FAULTS / f"{name}.py"))


def test_the_command_line_resumes_a_store_unless_its_data_has_changed(cli, tmp_path):
    source = (FAULTS / "maze_data.py").read_text() + "WORDS = list(set('abcdefgh'))"
    (tmp_path / "maze.py").write_text(source.replace("yield j, j", "yield WORDS[0], j"))
    (tmp_path / "maze.txt").write_text("...#..G")
    cli("run", "maze.py", "--store", "store", "-t", 0)
    (tmp_path / "moved.py").write_text("# A comment.\n" + (tmp_path / "maze.py").read_text())
    assert "No solution" in cli("resume", "store", "--puzzle", "moved.py").stdout
    (tmp_path / "maze.txt").write_text("......G")
    refused = cli("verify", "store", "--puzzle", "maze.py")
    assert refused.returncode == 2 and "has changed" in refused.stderr


def test_a_definition_may_have_slots():
    class Counter:
        __slots__ = ("goal", "heuristic", "start")

        def successors(self, n):
            yield "+", n + 1

        def is_goal(self, n):
            return n == self.goal

    rules = Counter()
    rules.start, rules.goal = 0, 3
    assert solve(OwnPuzzle(rules)).length == 3


@both_forms
@pytest.mark.parametrize("search", ["astar", "idastar"])
@pytest.mark.parametrize("kind", [int, float, np.uint8, Fraction, Decimal])
def test_costs_and_estimates_may_be_any_kind_of_number(batch, search, kind):
    def heuristic(n):
        return math.inf if n > 7 else kind(7 - n) if n else -3

    puzzle = line(batch, [(1, kind(2)), (3, kind(4))], heuristic=heuristic)
    result = solve(puzzle, search=search)
    assert (result.cost, result.optimal) == (10, True)


@both_forms
def test_moves_may_be_free_or_too_dear_to_use(batch):
    assert solve(line(batch, [(2, 0), (-2, False), (1, 2**39), (7, 10**30)])).cost == 2**39


@both_forms
@pytest.mark.parametrize(
    "cost, message",
    [
        (1.5, "not 1.5: scale all costs"),
        (Fraction(1, 2), "not 1/2: scale all costs"),
        (-1, "0 or more, not -1"),
        (math.nan, "not nan"),
        (math.inf, "not inf"),
        ("1", "not '1'"),
    ],
)
def test_other_costs_are_refused(batch, cost, message):
    with pytest.raises(InputError, match=message):
        solve(line(batch, [(1, cost)]))


@pytest.mark.parametrize(
    "batch, more",
    [
        (False, {}),
        (True, {}),
        (True, {"batch_canonical_form": lambda states: np.maximum(states, 18 - states)}),
    ],
)
def test_symmetric_states_are_one(batch, more):
    puzzle = line(batch, start=-2, canonical_form=abs, **more)
    assert solve(puzzle, count=True).states == 10
    assert solve(puzzle).moves == ["-1"] * 5


@both_forms
@pytest.mark.parametrize("way", [1, -1])
def test_a_greedy_score_steers_but_only_the_heuristic_finds_dead_ends(batch, way):
    def score(n):
        return 100 - n * way

    assert solve(line(batch, greedy_score=score), search="any").moves == [str(way)] * 7
    assert solve(line(batch, greedy_score=lambda n: math.inf), search="any").length == 7
    walled = line(batch, greedy_score=score, heuristic=lambda n: math.inf if n == way else 0)
    assert solve(walled, search="any").moves == [str(-way)] * 7


@pytest.mark.parametrize(
    "result, message",
    [
        (lambda states: (states, [-1]), "row numbers"),
        (lambda states: (states, [0.0]), "row numbers"),
        (lambda states: (states, [0, 0]), "children of shape"),
        (lambda states: (states, [0], [1, 1]), "2 costs for 1 children"),
        (lambda states: states, "must return children, parents"),
    ],
)
def test_a_faulty_batch_is_named(result, message):
    with pytest.raises(InputError, match=message):
        solve(line(True, batch_successors=result))


@pytest.mark.parametrize(
    "error",
    [StopIteration, SystemExit, GeneratorExit, KeyboardInterrupt, BrokenPipeError, InputError],
)
@pytest.mark.parametrize(
    "batch, name",
    [
        *((False, name) for name in ("successors", "is_goal", "heuristic", "canonical_form")),
        *((True, name) for name in ("pack", "unpack", "batch_is_goal", "greedy_score")),
    ],
)
def test_no_exception_is_swallowed(error, batch, name):
    def fail(argument):
        raise error

    where = f"test_forms.py, line {fail.__code__.co_firstlineno + 1}: {error.__name__}"
    with pytest.raises(InputError, match=where):
        solve(line(batch, **{name: fail}), search="any")


class Faulty:
    def fail(self, *arguments):
        raise StopIteration

    __bool__ = __str__ = __repr__ = fail


class Unfinished:
    start, successors, is_goal = 0, list, bool

    @property
    def heuristic(self):
        return self.tabel


def yields_too_many(n):
    yield "on", next(iter(()))


@pytest.mark.parametrize(
    "make, error",
    [
        (lambda: line(is_goal=lambda n: Faulty()), "StopIteration"),
        (lambda: line(successors=lambda n: [(Faulty(), n + 1)]), "StopIteration"),
        (lambda: line(successors=lambda n: [Faulty()]), "StopIteration"),
        (lambda: line(successors=yields_too_many), "StopIteration"),
        (lambda: OwnPuzzle(Unfinished()), "AttributeError"),
    ],
)
def test_nor_is_one_in_a_method_that_python_calls(make, error):
    with pytest.raises(InputError, match=rf"test_forms.py, line \d+: {error}"):
        solve(make())


@pytest.mark.parametrize("file", ["<ipython-input-3>", f"{Path(np.__file__).parents[1]}/mine.py"])
def test_the_line_is_found_in_a_notebook_and_among_the_libraries(file):
    scope = {}
    exec(compile("import json\ndef is_goal(n):\n    json.loads('')", file, "exec"), scope)
    with pytest.raises(InputError, match=f"{file}, line 3: JSONDecodeError"):
        solve(line(is_goal=scope["is_goal"]))


def expand_with(function):
    return expand_all(callbacks.expander(function, 1), np.zeros((1, 1), np.uint64), 1)


def test_ctrl_c_is_no_error_of_the_users():
    with pytest.raises(KeyboardInterrupt):
        expand_with(lambda packed: [os.kill(os.getpid(), signal.SIGINT) for _ in range(1)])


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_callback_that_ends_before_its_first_line_is_not_taken_for_no_successors(monkeypatch):
    prototype = callbacks._EXPAND
    monkeypatch.setattr(
        callbacks, "_EXPAND", lambda guarded: prototype(Mock(side_effect=KeyboardInterrupt))
    )
    with pytest.raises(KeyboardInterrupt):
        expand_with(list)


def test_nor_is_a_failure_to_hand_back_successors():
    too_large = Mock(**{"tobytes.side_effect": MemoryError})
    with pytest.raises(MemoryError):
        expand_with(lambda packed: [too_large] * 3)


def test_a_built_in_puzzle_takes_a_heuristic_of_ones_own(tmp_path):
    puzzle, known = Tiles("4 1 3 7 2 6 5 8 0"), {}

    def rows_away(board):
        rows = (abs((tile - 1) // 3 - cell // 3) for cell, tile in enumerate(board) if tile)
        return known.setdefault(board, sum(rows)) * (not puzzle.is_goal(board))

    blind = solve(puzzle, heuristic="zero", search="astar")
    solve(puzzle, heuristic=rows_away, time_limit=0, store=tmp_path)
    for search in "auto", "idastar", "any":
        result = solve(puzzle, heuristic=rows_away, search=search)
        assert result.length == blind.length and result.expanded < blind.expanded
        assert result.optimal or search == "any"
    with pytest.raises(InputError, match="has changed"):
        list(resume(tmp_path, heuristic=lambda board: 0))
    (result,) = resume(tmp_path, heuristic=rows_away)
    assert (result.length, result.optimal) == (blind.length, True)
    assert result.expanded < blind.expanded and result.mean_h > 0
    assert is_accepted(tmp_path, heuristic=rows_away)


def test_symmetry_and_the_comparison_of_twins_work_under_such_a_heuristic():
    assert solve(line(start=-2, canonical_form=abs), heuristic=lambda n: 0).moves == ["-1"] * 5
    with pytest.raises(InputError, match="only the plain form calls"):
        solve(line(True, batch_is_goal=lambda states: states == 2), heuristic=lambda n: 0)


def test_it_passes_on_every_question_but_those_about_heuristics():
    public = {name for name, member in vars(Puzzle).items() if callable(member) and name[0] != "_"}
    assert public - vars(WithHeuristic).keys() == {"guide", "plan", "reduction", "play_all"}
