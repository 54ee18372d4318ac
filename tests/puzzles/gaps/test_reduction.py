"""Sleeping cards and floating 2s, astrengtht whole state spaces under the plain successors."""

import random
import zlib
from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pytest

import extsearch
from extsearch import Gaps, deal, solve
from extsearch.domain.kernels import DEAD_END, GOAL, evaluate_all, expand_all
from extsearch.options import Method
from extsearch.puzzles.gaps.packing import CELL, FLOATING, slot
from extsearch.puzzles.gaps.rules import RULES, WIDTHS
from tests.puzzles.gaps.spaces import LOST, RESOURCES, estimates, small_spaces, whole_space

SHORTEST, ANY = Method("astar", "landmarks"), Method("any")


def unmarked(states):
    return (states.view(np.uint8) & CELL).view(np.uint64)


def is_goal(puzzle, states):
    """Whether some arrangement of each state's floating 2s is a goal."""
    twos = slice(slot(0, 0, puzzle.width), slot(0, 3, puzzle.width) + 1)
    floating = states.view(np.uint8)[:, twos] & FLOATING != 0
    goals = np.zeros(len(states), bool)
    for order in permutations(range(4)):
        arranged = unmarked(states)
        arranged.view(np.uint8)[:, twos] = arranged.view(np.uint8)[:, twos][:, order]
        allowed = (floating | (np.arange(4) == order)).all(axis=1)
        goals |= allowed & (estimates(puzzle, arranged, "zero") == GOAL)
    return goals


def reduced_space(puzzle, method):
    expand = puzzle.reduction(method).expand
    return whole_space(puzzle, expand, lambda states: is_goal(puzzle, states), most=10**6)


def starts(rules):
    """Boards with their exact distances: each space's start, and one state from within it."""
    chance = random.Random(rules)
    for width in WIDTHS:
        for board, states, distances in small_spaces(rules, width):
            for row in (0, chance.randrange(len(states))):
                yield Gaps(board, rules).unpack(states[row].tolist()), distances[row]


@pytest.mark.parametrize("rules", RULES)
def test_sleep_keeps_the_shortest_length_and_the_bound_holds_on_marked_states(rules):
    marked, strength = 0, Counter()
    for board, distance in starts(rules):
        puzzle = Gaps(board, rules)
        states, distances = reduced_space(puzzle, SHORTEST)
        assert distances[0] == distance
        for without in ("", "waking", "forced", "reach"):
            found = estimates(Gaps(board, rules, without.split()), states)
            assert np.array_equal(found == GOAL, distances == 0)
            assert np.all(found <= distances)
            assert np.all(distances[found == DEAD_END] == LOST)
            strength[without] += np.where(found == DEAD_END, 100, found).sum()
        marked += np.count_nonzero((states != unmarked(states)).any(axis=1) & (distances < LOST))
    assert marked > 1000
    assert strength.pop("") > max(strength.values())


@pytest.mark.parametrize("without", [(), ("sleep",)], ids=str)
def test_floating_keeps_the_verdict_and_the_guide_gives_up_no_solvable_state(without):
    floating = 0
    for board, distance in starts("standard"):
        puzzle = Gaps(board, without=without)
        states, distances = reduced_space(puzzle, ANY)
        assert (distances[0] == LOST) == (distance == LOST)
        found = evaluate_all(puzzle.guide(RESOURCES).evaluate, states)
        assert np.array_equal(found == GOAL, distances == 0)
        assert np.all(distances[found == DEAD_END] == LOST)
        floating += np.count_nonzero((states.view(np.uint8) & FLOATING).any(axis=1))
    assert floating > 1000


@pytest.mark.parametrize("method", [SHORTEST, ANY], ids=["shortest", "any"])
def test_a_reduced_state_stands_for_a_reachable_board_and_is_one_of_its_forms(method):
    for width in (4, 6, 9):
        for board, states, _ in small_spaces("standard", width):
            puzzle, reachable = Gaps(board), set(map(tuple, states.tolist()))
            for words in reduced_space(puzzle, method)[0][::17].tolist():
                assert puzzle.pack(puzzle.unpack(words)) in reachable
                assert tuple(words) in set(puzzle.reduction(method).forms(puzzle.unpack(words)))


@pytest.mark.parametrize("name", ["sleep", "floating"])
def test_each_reduction_shrinks_a_proof(name):
    full, less = (solve(Gaps(deal(72), without=off), search="any") for off in ([], [name]))
    assert full.verdict == less.verdict == "unsolvable"
    assert full.expanded * 1.2 < less.expanded


def test_solutions_get_back_the_moves_within_the_first_column():
    shuffles = 0
    for number in range(1, 30):
        puzzle = Gaps(deal(number, 6))
        result, boards = solve(puzzle, search="any"), [puzzle.start]
        for move in result.moves or ():
            boards.append(puzzle.play(boards[-1], move)[0])
        assert puzzle.is_goal(boards[-1]) == (result.verdict == "solved")
        shuffles += sum(
            sorted(a[::6]) == sorted(b[::6]) and a[::6] != b[::6] for a, b in pairwise(boards)
        )
        assert solve(puzzle).length == solve(puzzle, heuristic="misplaced").length
    assert shuffles > 10


def test_a_proof_is_verified_and_its_boards_are_found_whatever_their_marks(tmp_path):
    puzzle = Gaps(deal(72))
    solve(puzzle, search="any", store=tmp_path)
    (verification,) = extsearch.verify(tmp_path)
    assert verification.accepted
    assert "sleep, floating" in verification.trusted[-1]
    with extsearch.inspect(tmp_path) as run, run.states() as states:
        for entry in list(states.entries("closed"))[::211]:
            found, board = states.lookup(entry.state), puzzle.start
            for move in found.moves:
                board, _ = puzzle.play(board, move)
            assert (found.status, board) == ("closed", entry.state)


def test_a_spec_of_format_1_has_no_reductions():
    spec = {"board": Gaps(deal(1)).spec()["board"], "rules": "standard", "without": []}
    assert Gaps.from_spec(spec).reduction(ANY) is None
    assert Gaps.from_spec(spec).spec() == spec
    assert Gaps.from_spec(Gaps(deal(1)).spec()).reduction(ANY).rules == ("sleep", "floating")


@pytest.mark.parametrize(
    ("rules", "checksum"), [("standard", 2726162436), ("locked", 431177382), ("fixed", 3852473003)]
)
def test_a_spec_without_refinements_keeps_the_estimates_of_release_0_2_0(rules, checksum):
    """The checksums are of that release's estimates. Its stored proofs rest on them."""
    found, spec = [], {"rules": rules, "without": [], "reductions": ["sleep", "floating"]}
    for number in range(1, 9):
        puzzle = Gaps.from_spec({"board": Gaps(deal(number)).spec()["board"], **spec})
        bounds = puzzle.heuristic("landmarks", RESOURCES), puzzle.guide(RESOURCES)
        for method, heuristic in zip((SHORTEST, ANY), bounds, strict=True):
            states = np.array([puzzle.pack(puzzle.start)], np.uint64)
            for _ in range(40):
                children = expand_all(puzzle.reduction(method).expand, states, 16)[0]
                values = evaluate_all(heuristic.evaluate, children)
                states, found = children[values > 0][:100], found + values.tolist()
    assert zlib.crc32(repr(found).encode()) == checksum


@pytest.mark.parametrize("number", [18, 27])
def test_a_shortest_solution_with_marks_and_inherited_bounds_is_verified(tmp_path, number):
    result = solve(Gaps(deal(number)), store=tmp_path)
    (verification,) = extsearch.verify(tmp_path)
    assert (result.length, verification.accepted) == ({18: 86, 27: 77}[number], True)
