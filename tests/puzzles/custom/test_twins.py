"""A fast form and a symmetry are compared with the plain rules, without being asked."""

import math
import random
import threading
from itertools import accumulate, count, pairwise
from types import SimpleNamespace

import numpy as np
import pytest

import extsearch
from extsearch import InputError, OwnPuzzle, check_puzzle, solve
from extsearch.options import Method
from extsearch.puzzles.custom import audit

SEARCHES = ["astar", "any", "idastar", "dfs"]


def ladder(top=20, **changes):
    """Steps of 1 and 5 up to the top, in the plain and the batch form."""
    rules = {
        "start": 0,
        "successors": lambda n: [(step, n + step) for step in (1, 5) if n + step <= top],
        "is_goal": lambda n: n == top,
        "heuristic": lambda n: (top - n) // 5,
        "pack": lambda n: [n],
        "unpack": lambda words: words[0],
        "batch_successors": batch_steps(lambda n, step: n + step <= top),
        "batch_is_goal": lambda states: states[:, 0] == top,
        "batch_heuristic": lambda states: (top - states[:, 0].astype(int)) // 5,
    }
    return OwnPuzzle(SimpleNamespace(**rules | changes))


def batch_steps(is_legal, cost=1):
    def batch_successors(states):
        steps = np.array([5, 1], np.uint64)  # in another order than the plain form's
        parents, which = np.nonzero(is_legal(states, steps))
        return (states[parents, 0] + steps[which])[:, None], parents, cost

    return batch_successors


SLIPS = {
    "only the plain form moves from 0 to": {
        "batch_successors": batch_steps(lambda n, step: n + step < 0)
    },
    "form moves from 0 to . at cost": {
        "batch_successors": batch_steps(lambda n, step: n + step <= 20, cost=2)
    },
    "only the batch form calls 0 a goal": {"batch_is_goal": lambda states: states[:, 0] < 99},
    "only the plain form calls 20 a goal": {"batch_is_goal": lambda states: states[:, 0] > 99},
    "says inf for 0, the plain one 4": {"batch_heuristic": lambda states: states[:, 0] + np.inf},
    "0 packs and unpacks as 1": {"unpack": lambda words: words[0] + 1},
}


@pytest.mark.parametrize("search", SEARCHES)
def test_twins_that_agree_pass(search):
    assert solve(ladder(), search=search).verdict == "solved"


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("message", SLIPS)
def test_a_slip_is_an_error_each_time(search, message):
    puzzle = ladder(**SLIPS[message])
    for _ in range(2):
        with pytest.raises(InputError, match=message):
            solve(puzzle, search=search)


@pytest.mark.parametrize("message", SLIPS)
def test_the_checker_finds_the_same_slips(message):
    with pytest.raises(InputError, match=message):
        raise InputError(check_puzzle(ladder(**SLIPS[message])).counter_example)


def test_stray_bits_in_a_packed_state_are_found():
    def marking(states):
        children, parents, _ = batch_steps(lambda n, step: n % 64 + step <= 20)(states)
        return children | np.uint64(64), parents

    with pytest.raises(InputError, match=r"the batch form packs \d+ as \[\d+\]"):
        solve(ladder(batch_successors=marking, unpack=lambda words: words[0] % 64), count=True)


def test_verify_compares_too(tmp_path, monkeypatch):
    slip = {"batch_successors": batch_steps(lambda n, step: (n + step <= 20) & (step == 1))}
    with monkeypatch.context() as unchecked:
        unchecked.setattr(OwnPuzzle, "audit", lambda *_: None)
        assert solve(ladder(**slip), store=tmp_path, heuristic="zero").cost == 20
    with pytest.raises(InputError, match="only the plain form moves"):
        list(extsearch.verify(tmp_path, puzzle=ladder(**slip)))


def test_goals_and_dead_ends_are_not_expanded():
    def successors(n):
        assert n != 20 and n != 1
        return [(step, n + step) for step in (1, 5) if n + step <= 20]

    dead_end = {
        "heuristic": lambda n: math.inf if n == 1 else 0,
        "batch_heuristic": lambda states: np.where(states[:, 0] == 1, np.inf, 0),
    }
    assert solve(ladder(successors=successors, **dead_end)).cost == 4


def rows(*numbers):
    return np.array(numbers, np.uint64).reshape(-1, 1)


def watched(on_expansion):
    def successors(n):
        on_expansion(n)
        return [(1, n + 1), (5, n + 5)]

    return ladder(10**9, successors=successors)


def test_the_first_distinct_states_are_all_compared_and_then_a_share(monkeypatch):
    """The clock moves by 1 for each plain expansion, and by 100 between two calls."""
    expanded, calls = [], 0
    monkeypatch.setattr(audit, "perf_counter", lambda: len(expanded) + 100.0 * calls)
    puzzle = watched(expanded.append)
    for first in range(0, 9_500, 500):
        puzzle.audit(rows(*range(first, first + 1000)), None)
    assert sorted(expanded[1:]) == list(range(10_000))  # after the start
    for calls in range(1, 2001):
        puzzle.audit(rows(*range(calls * 100, calls * 100 + 100)) + np.uint64(10_000), None)
    later = expanded[10_001:]
    assert 0.02 < len(later) / (100 * calls) < 0.03
    assert {(n - 10_000) // 20_000 for n in later} >= set(range(10))  # from all depths


def test_a_thread_never_waits_and_its_states_are_not_lost():
    expanded, inside, go_on = [], threading.Event(), threading.Event()

    def on_expansion(n):
        expanded.append(n)
        inside.set()
        assert go_on.wait(60)

    puzzle = watched(on_expansion)
    holder = threading.Thread(target=puzzle.audit, args=(rows(0), None))
    holder.start()
    inside.wait(60)
    puzzle.audit(rows(7, 8), None)
    assert expanded == [0]
    go_on.set()
    holder.join()
    assert set(expanded) == {0, 7, 8}


def grid(size=4, **changes):
    """From a corner to the opposite one, with the diagonal as a mirror."""

    def successors(cell):
        x, y = cell
        yield from [("right", (x + 1, y), 2)] * (x < size) + [("up", (x, y + 1), 2)] * (y < size)

    rules = {
        "start": (1, 0),
        "successors": successors,
        "is_goal": lambda cell: cell == (size, size),
        "canonical_form": lambda cell: tuple(sorted(cell)),
    }
    return OwnPuzzle(SimpleNamespace(**rules | changes))


@pytest.mark.parametrize("search", SEARCHES)
def test_moves_are_playable_from_the_real_start(search):
    result = solve(grid(), search=search)
    assert (result.cost, result.moves.count("right"), result.moves.count("up")) == (14, 3, 4)


def test_classes_are_counted_and_a_symmetric_board_is_found(tmp_path):
    assert solve(grid(), count=True).states == check_puzzle(grid()).states == 14
    solve(grid(), by_depth=True, store=tmp_path)
    with extsearch.inspect(tmp_path, puzzle=grid()) as run, run.states() as states:
        entry = states.lookup("(3, 1)")
    assert (entry.status, entry.state, len(entry.moves)) == ("closed", (3, 1), 3)


def test_a_heuristic_may_differ_within_a_class():
    result = solve(grid(heuristic=lambda cell: 2 * (4 - cell[0])))
    assert (result.cost, result.optimal) == (14, True)


def one_way_wall(cell):
    return [step for step in grid().successors(cell) if cell != (3, 2) or step[0] == "up"]


def toll(cell):
    return [(move, to, cost + (cell == (3, 2))) for move, to, cost in grid().successors(cell)]


@pytest.mark.parametrize(
    "change, message",
    [
        (
            {"is_goal": lambda cell: cell == (3, 2)},
            r"\(3, 2\) into \(2, 3\), but only the first is",
        ),
        ({"is_goal": lambda cell: cell == (1, 0)}, "only the first is a goal"),
        ({"successors": one_way_wall}, r"only the second moves to the class of \(2, 4\)"),
        ({"successors": toll}, "at cost 3"),
        ({"canonical_form": lambda cell: cell[::-1]}, "but turns that into"),
    ],
)
def test_a_false_symmetry_is_an_error(change, message):
    for search in SEARCHES[0], "iddfs":
        with pytest.raises(InputError, match=message):
            solve(grid(**change), search=search)
    with pytest.raises(InputError, match=message):
        raise InputError(check_puzzle(grid(**change)).counter_example)


def test_a_wild_greedy_score_steers_but_proves_nothing():
    for score in math.inf, 10**30, -5:
        result = solve(grid(greedy_score=lambda cell, score=score: score), search="any")
        assert result.verdict == "solved" and result.lower_bound <= 14
    scores = count()
    blocked = grid(greedy_score=lambda _: next(scores), heuristic=lambda _: math.inf)
    assert solve(blocked, search="any").expanded == 0


@pytest.mark.parametrize("weight", [0, 0.5, 1, 3])
def test_a_definition_may_choose_the_weight_of_its_score(weight):
    puzzle = grid(greedy_score=lambda cell: 1000 - sum(cell), greedy_weight=weight)
    assert puzzle.plan(Method("any"), None)[0].weight == pytest.approx(weight)
    assert puzzle.plan(Method("any", weight=7), None)[0].weight == 7
    assert puzzle.plan(Method("astar"), None)[0].weight == 1
    result = solve(puzzle, search="any")
    assert result.lower_bound <= result.cost == 14
    with pytest.raises(InputError, match="greedy_weight must be"):
        solve(grid(greedy_weight="1"), search="any")


class Ring:
    """Tokens on a ring, in the compiled form: two moves may lead to one child at unequal costs."""

    def __init__(self, start, costs):
        self.start, self.costs, self.state_fields = start, costs, [5] * len(start)

    def successors(self, state):
        for token in range(len(state)):
            for kind in range(4):
                before = state[token]
                state[token] = (before + 1 + kind % 2) % 5
                yield f"{token}:{kind}", state, self.costs[kind]
                state[token] = before

    def is_goal(self, state):
        state[0] += state[1] + state[2]
        return state[0] == 0

    def canonical_form(self, state):
        for i in (0, 1, 0):
            if state[i] > state[i + 1]:
                state[i], state[i + 1] = state[i + 1], state[i]
        return state


@pytest.mark.parametrize("seed", range(10))
def test_a_compiled_solution_has_the_least_cost_and_real_states(seed):
    rng = random.Random(seed)
    start, costs = [rng.randrange(5) for _ in range(3)], [rng.randrange(6) for _ in range(4)]
    one, two = min(costs[::2]), min(costs[1::2])
    least = [
        min(a * one + b * two for a in range(5) for b in range(5) if (n + a + 2 * b) % 5 == 0)
        for n in start
    ]
    puzzle = OwnPuzzle(Ring(start.copy(), costs))
    result = solve(puzzle)
    assert (result.cost, result.optimal, puzzle.start) == (sum(least), True, start)
    path = list(accumulate(result.moves, lambda at, move: puzzle.play(at, move)[0], initial=start))
    assert path[-1] == [0, 0, 0] and all(before != after for before, after in pairwise(path))
    assert check_puzzle(puzzle).counter_example is None
