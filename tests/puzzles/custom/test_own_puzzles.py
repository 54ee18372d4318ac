import enum
import math
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import Mock

import numpy as np
import pytest

import extsearch
from extsearch import InputError, OwnPuzzle, Tiles, check_puzzle, load_puzzle, resume, solve
from extsearch.domain.kernels import expand_all
from extsearch.puzzles.custom import callbacks
from extsearch.puzzles.custom.encoding import Encoding

EXAMPLES = Path(__file__).parents[3] / "docs" / "examples"


@pytest.fixture
def example(tmp_path):
    def load(name, *edits):
        source = (EXAMPLES / f"{name}.py").read_text().replace("DISCS = 10", "DISCS = 5")
        for old, new in edits:
            assert old in source
            source = source.replace(old, new)
        (tmp_path / "puzzle.py").write_text(source)
        return load_puzzle(tmp_path / "puzzle.py")

    return load


@pytest.mark.parametrize("name, cost, states", [("bridge", 17, 30), ("hanoi", 13, 4**5)])
def test_the_examples(example, name, cost, states):
    for search in "auto", "idastar", "iddfs":
        result = solve(example(name), search=search)
        assert (result.cost, result.optimal) == (cost, True)
    assert solve(example(name), count=True).states == states
    check = check_puzzle(example(name))
    assert (check.states, check.complete, check.counter_example) == (states, True, None)


OVERESTIMATE = "return max(map(MINUTES.get, state[0]), default=0)", "return 9 * len(state[0])"


@pytest.mark.parametrize(
    "name, edit, fault",
    [
        ("bridge", OVERESTIMATE, "overestimates"),
        ("hanoi", ("- 1 < tops[None, :] - 1", "< tops[None, :]"), "form moves"),
        ("hanoi", ("== LOW_BITS", "!= 0"), "only the batch form calls"),
        ("hanoi", ("sum(peg != GOAL_PEG", "sum(peg == 0"), "the batch heuristic says"),
        ("hanoi", ("disc & 3", "disc & 1"), "unpacks as"),
    ],
)
def test_the_checker_shows_a_counter_example(example, name, edit, fault):
    assert fault in check_puzzle(example(name, edit)).counter_example


def test_a_heuristic_seen_to_overestimate_proves_nothing(example):
    result = solve(example("bridge", OVERESTIMATE))
    assert (result.verdict, result.optimal, result.lower_bound) == ("solved", False, 0)
    assert "overestimates" in result.note


@pytest.mark.parametrize(
    "edit, message",
    [
        (("def is_goal", "def won"), "does not define is_goal"),
        (("return not state[0]", "return 1 / 0"), r"puzzle.py, line \d+: ZeroDivisionError"),
        (("def successors(state):", "def successors(state)"), "SyntaxError"),
        (('"A": 1', '"A": 0'), "positive integer, not 0"),
        (('"A": 1', '"A": 1.5'), "positive integer, not 1.5"),
        (("(EVERYONE, True)", "[EVERYONE, True]"), "hashable"),
        (("yield move, (", "yield move, 1, ("), "must yield"),
        ((OVERESTIMATE[0], "return None"), "must give numbers"),
    ],
)
def test_a_faulty_definition_is_named(example, edit, message):
    with pytest.raises(InputError, match=message):
        solve(example("bridge", edit))


def test_resume_needs_the_same_definition(example, tmp_path):
    store = solve(example("bridge"), time_limit=0, store=tmp_path / "store").store
    with pytest.raises(InputError, match="--puzzle"):
        list(resume(store))
    with pytest.raises(InputError, match="has changed"):
        list(resume(store, puzzle=example("bridge", ('"D": 10', '"D": 11'))))
    assert next(resume(store, puzzle=example("bridge"))).cost == 17


def test_data_that_a_definition_reads_is_part_of_it(example, tmp_path):
    edit = '"D": 10', f'"D": int(open({str(tmp_path / "d")!r}).read())'
    digests = set()
    for minutes in "10", "11", "10":
        (tmp_path / "d").write_text(minutes)
        digests.add(example("bridge", edit).spec()["definition"])
    assert len(digests) == 2


@pytest.mark.parametrize("search", ["astar", "iddfs"])
def test_states_and_branching_may_grow(search, tmp_path):
    def successors(word):
        return [(n, word + "x" * 20) for n in range(len(word) + 1) if len(word) < 200]

    rules = SimpleNamespace(start="", successors=successors, is_goal=lambda word: len(word) == 200)
    assert solve(OwnPuzzle(rules), search=search, store=tmp_path).length == 10
    assert next(extsearch.verify(tmp_path, puzzle=OwnPuzzle(rules))).accepted
    assert sum(solve(OwnPuzzle(rules), by_depth=True).by_depth) == 11


class Side(enum.Enum):
    LEFT = "l"


class Point(NamedTuple):
    x: int
    y: int


@dataclass(frozen=True)
class Boat:
    side: Side
    at: Point


@pytest.mark.parametrize("classes", [[], [Side, Point, Boat]])
def test_equal_states_encode_alike_and_come_back(classes):
    states = [None, -5, 2**70, -(2**70), "é", b"\0", (), ((1, 2), "a"), frozenset([0, 8, (1, "b")])]
    states += [Boat(Side.LEFT, Point(1, 2)), (Point(3, 4),)] * bool(classes)
    encoding = Encoding(0, classes)
    for state in states:
        back = encoding.decode(encoding.encode_all([state])[0])
        assert back == state and type(back) is type(state)
    assert len(set(encoding.encode_all([frozenset([0, 8]), frozenset([8, 0])]))) == 1


def test_a_plain_state_packs_to_the_words_that_stores_hold(example):
    puzzle = example("bridge")
    words = [0x92C7110094C402A1, 0x41C402A142C402A1, 0x43C402A144C30100, 0, 0, 0]
    assert puzzle.pack(puzzle.start) == words and puzzle.unpack(words) == puzzle.start


@pytest.mark.parametrize("search", ["astar", "idastar"])
@pytest.mark.parametrize("kind", [int, float, np.uint8])
def test_costs_and_estimates_may_be_any_kind_of_number(search, kind):
    rules = SimpleNamespace(
        start=0,
        successors=lambda n: [(step, n + step, kind(step + 1)) for step in (1, 3)],
        is_goal=lambda n: n == 7,
        heuristic=lambda n: math.inf if n > 7 else kind(7 - n) if n else -3,
    )
    result = solve(OwnPuzzle(rules), search=search)
    assert (result.cost, result.optimal) == (10, True)


@pytest.mark.parametrize(
    "result, message",
    [
        ("children[:, None], parents - 1", "row numbers"),
        ("children[:, None], parents / 1", "row numbers"),
        ("children[1:, None], parents", "children of shape"),
        ("children[:, None], parents, 0", "positive integer, not 0"),
    ],
)
def test_a_faulty_batch_is_named(example, result, message):
    with pytest.raises(InputError, match=message):
        solve(example("hanoi", ("children[:, None], parents", result)))


def test_a_failure_to_hand_back_successors_is_not_taken_for_none():
    too_large = Mock(**{"tobytes.side_effect": MemoryError})
    kernel = callbacks.expander(lambda packed: [too_large] * 3, 1)
    with pytest.raises(MemoryError):
        expand_all(kernel, np.zeros((1, 1), np.uint64), 1)


def rows_away(board):
    return sum(abs((tile - 1) // 3 - cell // 3) for cell, tile in enumerate(board) if tile)


def test_a_built_in_puzzle_takes_a_heuristic_of_ones_own(tmp_path):
    puzzle = Tiles("4 1 3 7 2 6 5 8 0")
    blind = solve(puzzle, heuristic="zero", search="astar")
    for search in "auto", "idastar", "any":
        assert solve(puzzle, heuristic=rows_away, search=search).length >= blind.length
    solve(puzzle, heuristic=rows_away, time_limit=0, store=tmp_path)
    with pytest.raises(InputError, match="has changed"):
        list(resume(tmp_path, heuristic=lambda board: 0))
    (result,) = resume(tmp_path, heuristic=rows_away)
    assert (result.length, result.optimal) == (blind.length, True)
    assert result.expanded < blind.expanded and result.mean_h > 0
