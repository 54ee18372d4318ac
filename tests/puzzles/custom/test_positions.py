"""Definitions that read their positions from text, and their stores."""

import pickle
from dataclasses import dataclass
from enum import Flag
from types import SimpleNamespace
from typing import NamedTuple

import pytest

import extsearch
from extsearch import InputError, OwnPuzzle, load_puzzle, resume, solve, solve_all
from extsearch.puzzles.registry import UserCode, describe, rebuild

SUMS = """
from types import SimpleNamespace

STEPS = (1, 3)

def read_position(text):
    top = sum(map(int, text.split()))
    return SimpleNamespace(
        start=0,
        successors=lambda n: [(f"+{step}", n + step) for step in STEPS if n + step <= top],
        is_goal=lambda n: n == top,
    )
"""


@pytest.fixture
def sums(tmp_path):
    def load(more="", source=SUMS):
        (tmp_path / "sums.py").write_text(source + more)
        return load_puzzle(tmp_path / "sums.py")

    return load


def texts(family, text):
    found = family.positions(text)
    return [
        str(each).split(":")[0] if isinstance(each, InputError) else each.spec()["board"]
        for each in found
    ]


TOO_LARGE = """
def read_position(text):
    return SimpleNamespace(state_fields=[2], start=[9], successors=print, is_goal=print)
"""
BY_TITLE = """
def split_positions(lines):
    block = []
    for line in [*lines, "title"]:
        if line.startswith("title"):
            yield from ["\\n".join(block)] * bool(block)
            block = []
        elif line:
            block.append(line)
"""


@pytest.mark.parametrize(
    "more, text, expected",
    [
        ("", "\ufeff1 \r\n2\r\n \r\n\r\nx\r\n\r\n\ufeff 4\t", ["1\n2", "line 5", " 4"]),
        ("", "1\nx\n\n1\nx\n", ["line 1", "line 4"]),
        ("comment_pattern = '#.*'", "# a\n1 # b\n# c\n2\n\n#\nx", ["1\n2", "line 7"]),
        ("one_line_pattern = r'\\d+|x'", "1 2\n3 4\n5\nX\n6 7", ["1 2\n3 4", "5", "line 4", "6 7"]),
        (BY_TITLE, "title\n1\n\n2\ntitle\n\nx\ntitle\nx", ["1\n2", "line 7", "line 9"]),
    ],
)
def test_positions_are_parted_and_bad_ones_located(sums, more, text, expected):
    assert texts(sums(more), text) == expected


def test_a_position_is_given_before_the_next_is_read(sums):
    lines = iter(["1", "", "2"])
    next(sums().positions(lines))
    assert list(lines) == ["2"]


@pytest.mark.parametrize(
    "more, message",
    [
        ("read_position = lambda text: [][0]", r"line 1: .*sums.py, line \d+: IndexError"),
        ("read_position = lambda text: 5", "does not define start, successors, is_goal"),
        ("split_positions = lambda lines: [next(iter(()))]", r"line \d+: StopIteration"),
        (TOO_LARGE, "line 1: the value 9 at index 0 is outside its field"),
        ("split_positions = lambda lines: [[]]", "must yield strings"),
        ("def read_position(text):\n    global top\n    top = 1", "assigns to the global top"),
        ("one_line_pattern = '.*'", "has 2 positions"),
    ],
)
def test_a_faulty_reader_is_named(sums, more, message):
    with pytest.raises(InputError, match=message):
        sums(more).position("1\n2" if "one_line" in more else "1")


def test_a_child_without_a_move_is_named(tmp_path):
    (tmp_path / "bare.py").write_text(
        "state_fields, start, is_goal = [5, 5], [0, 0], any\ndef successors(s): yield [1, 0]"
    )
    with pytest.raises(InputError, match=r"must yield \(move, state\).*not \[1, 0\]"):
        list(solve_all([load_puzzle(tmp_path / "bare.py")]))


SHARING = """
TOP, SQUARES = [0], {{}}
class Climb:
    start = 0
    def successors(self, n): return [("up", n + 1)] * (n < 99)
    def is_goal(self, n): return n == {goal}
def read_position(text):
    climb, top = Climb(), int(text)
    {keep}
    return climb
"""


@pytest.mark.parametrize(
    "keep, goal, is_shared",
    [
        ("TOP[0] = top", "TOP[0]", True),
        ("Climb.top = top", "self.top", True),
        ("SQUARES.clear(); SQUARES[top] = 1", "min(SQUARES)", True),
        ("climb.top = top; SQUARES[top] = top * top", "SQUARES[self.top] // self.top", False),
        ("climb.top = top; TOP[0] += 1", "self.top + 0 * TOP[0]", False),
    ],
)
def test_no_position_is_solved_with_the_data_of_another(tmp_path, keep, goal, is_shared):
    (tmp_path / "climb.py").write_text(SHARING.format(keep=keep, goal=goal))
    first, second = load_puzzle(tmp_path / "climb.py").positions("2\n\n3")
    if is_shared:
        assert "the next position overwrites it" in str(second)
        with pytest.raises(InputError, match="the next position overwrites it"):
            list(solve_all([first]))
    else:
        assert [result.cost for result in solve_all([first, second])] == [2, 3]


def test_a_store_is_rebuilt_from_the_texts_under_the_same_rules_only(sums, tmp_path):
    store = tmp_path / "store"
    first = solve_all(list(sums().positions("7\n\nx\n\n9")), time_limit=0, store=store)
    assert [result.verdict for result in first] == ["aborted", "invalid", "aborted"]
    with pytest.raises(InputError, match="--puzzle"):
        list(resume(store))
    with pytest.raises(InputError, match="has changed"):
        list(resume(store, puzzle=sums("STEPS = (1, 2)")))
    assert [result.cost for result in resume(store, puzzle=sums())] == [3, None, 3]
    assert all(each.accepted for each in extsearch.verify(store, puzzle=sums().position("1")))


def test_a_shipped_store_needs_no_puzzle_and_a_file_of_that_name_wins(tmp_path, monkeypatch):
    described = describe(load_puzzle("pancake").position("3 1 2"))
    assert described == {"kind": "pancake", "spec": {"board": "3 1 2"}}
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pancake").write_text(SUMS)
    assert load_puzzle("pancake").position("3 1 2").start == 0
    assert len(rebuild(described, UserCode()).start) == 3


@pytest.mark.parametrize("kind", ["os", "../custom/puzzle", "own puzzle"])
def test_a_store_cannot_name_code(kind):
    with pytest.raises(InputError, match="--puzzle"):
        rebuild({"kind": kind, "spec": {"board": "1"}}, UserCode())


def test_a_position_travels_to_a_worker_without_its_file(sums, tmp_path):
    puzzle = sums().position("7")
    sent = pickle.dumps(puzzle.with_shape(puzzle.shape._replace(branching=99)))
    (tmp_path / "sums.py").unlink()
    arrived = pickle.loads(sent)
    assert (arrived.shape.branching, solve(arrived).cost) == (99, 3)


def test_a_puzzle_that_was_given_another_start_is_another(tmp_path):
    rules = SimpleNamespace(start=0, successors=lambda n: [(1, n + 1)], is_goal=lambda n: n == 5)
    moved = OwnPuzzle(rules)
    moved.start = 3
    solve(moved, store=tmp_path, time_limit=0)
    with pytest.raises(InputError, match="has changed"):
        list(resume(tmp_path, puzzle=rules))
    assert next(resume(tmp_path, puzzle=moved)).cost == 2


def test_a_bare_definition_is_taken():
    rules = SimpleNamespace(start=0, successors=lambda n: [(1, 1)], is_goal=bool)
    assert extsearch.check_puzzle(rules).states == 2
    with pytest.raises(InputError, match=r"\.position\(text\)"):
        extsearch.check_puzzle(load_puzzle("pancake"))


class Pair(NamedTuple):
    left: object
    right: object


@dataclass(frozen=True)
class Boat:
    load: object


Bag = Flag("Bag", "MILK BREAD")


def test_a_state_is_written_alike_whatever_order_its_sets_have_and_is_read_back():
    rest = (frozenset(), Bag.MILK, Bag.MILK | Bag.BREAD, Bag(0), "(", None)
    one, other = (Pair(Boat(frozenset(order)), rest) for order in ([0, 8], [8, 0]))
    puzzle = OwnPuzzle(SimpleNamespace(start=one, successors=print, is_goal=print))
    assert repr(one) != repr(other) and puzzle.write(one) == puzzle.write(other)
    assert puzzle.read(puzzle.write(one)) == one
    for text in "print(1)", "Bag.EGGS", "Boat.load", "Pair(1)", "(":
        with pytest.raises(InputError, match="write a state as"):
            puzzle.read(text)


def test_a_board_may_be_given_as_a_position_if_it_means_the_same(sums):
    source = SUMS.replace("start=0,", "start=top % 10, draw_state=lambda n: top // 10 * 10 + n,")
    puzzle = sums(source=source).position("21")
    assert puzzle.read("20 5") == puzzle.read("(5)") == 5
    with pytest.raises(InputError, match="write a state as"):
        puzzle.read("30 5")
