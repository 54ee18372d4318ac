import heapq
import json
import os
import pty
import random
import signal
import subprocess
import sys
from collections import defaultdict
from itertools import count
from types import SimpleNamespace

import pytest

import extsearch
from extsearch import Gaps, OwnPuzzle, Tiles, deal
from extsearch.analysis import hint as hint_module

STUCK = "2c 3c 2h\n3h g g\n2s 2d g\n3s g 3d\n"
FORK = {0: [("a", 1, 1)], 1: [("left", 2, 1), ("right", 3, 5)], 2: [("on", 4, 1)]}


def graph(edges, goal):
    return OwnPuzzle(
        SimpleNamespace(start=0, successors=lambda n: edges.get(n, []), is_goal=lambda n: n == goal)
    )


def distances(puzzle):
    """The least cost from each state that can win, by Dijkstra's algorithm on the whole space."""
    parents, states = defaultdict(list), [puzzle.start]
    for state in states:
        for _, child, cost in puzzle.successors(state):
            if puzzle.hashable(child) not in parents:
                states.append(child)
            parents[puzzle.hashable(child)].append((puzzle.hashable(state), cost))
    known, order = {}, count()
    queue = [(0, next(order), puzzle.hashable(each)) for each in states if puzzle.is_goal(each)]
    while queue:
        distance, _, state = heapq.heappop(queue)
        if state not in known:
            known[state] = distance
            for parent, cost in parents[state]:
                heapq.heappush(queue, (distance + cost, next(order), parent))
    return lambda state: known.get(puzzle.hashable(state))


def assert_exact(puzzle, seed):
    rng, distance = random.Random(seed), distances(puzzle)
    moves, states = [], [puzzle.start]
    for _ in range(rng.randrange(9)):
        if steps := list(puzzle.successors(states[-1])):
            move, state, _ = rng.choice(steps)
            moves.append(move)
            states.append(state)
    totals = {
        move: None if distance(child) is None else cost + distance(child)
        for move, child, cost in puzzle.successors(states[-1])
    }
    lost_at = next((n for n, state in enumerate(states) if distance(state) is None), None)
    for shortest in False, True:
        hint = extsearch.hint(puzzle, moves, shortest=shortest, threads=1)
        assert hint.is_complete and hint.lost_at == lost_at
        assert hint.verdict == ("solved" if lost_at is None else "unsolvable")
        assert {each.move: (each.verdict, each.cost) for each in hint.moves} == {
            move: ("unsolvable", None) if total is None else ("solved", total if shortest else None)
            for move, total in totals.items()
        }
        if lost_at and not puzzle.is_goal(states[lost_at - 1]):
            assert distance(puzzle.play(states[lost_at - 1], hint.instead)[0]) is not None
    return lost_at


def test_small_gaps_games_against_exact_distances():
    rules = ["standard", "locked", "fixed"]
    losses = [assert_exact(Gaps(deal(n, columns=4), rules[n % 3]), n) for n in range(1, 13)]
    assert None in losses and 0 in losses and any(losses)


def test_graphs_with_costs_against_exact_distances():
    losses = []
    for seed in range(25):
        rng = random.Random(seed)
        edges = {
            n: [(name, rng.randrange(14), rng.randrange(4)) for name in rng.sample("abcd", 2)]
            for n in range(11)
        }
        losses.append(assert_exact(graph(edges, goal=10), seed))
    assert None in losses and 0 in losses and any(losses)


def test_tiles_and_a_symmetric_puzzle_with_a_notation_against_exact_distances():
    assert_exact(Tiles("4 1 2 / 5 0 3"), 0)
    level = "######\n#    #\n# $$ #\n#.@ .#\n######"
    for seed in range(4):
        assert_exact(extsearch.load_puzzle("sokoban").position(level), seed)


def test_a_later_state_may_need_more_room_than_the_start():
    def successors(word):
        return [(letter, word + 40 * letter) for letter in "ab" if len(word) < 120]

    goal = 80 * "a" + 40 * "b"
    words = SimpleNamespace(start="", successors=successors, is_goal=lambda word: word == goal)
    hint = extsearch.hint(words, "a b")
    assert (hint.lost_at, hint.instead) == (2, "a")


def test_a_state_that_is_a_list_is_refused():
    lists = SimpleNamespace(start=[0], successors=lambda s: [("a", [1])], is_goal=lambda s: False)
    with pytest.raises(extsearch.InputError, match="must be hashable"):
        extsearch.hint(lists, "a")


def test_moves_that_share_a_name_win_if_one_does():
    hint = extsearch.hint(graph({0: [("x", 1, 1), ("x", 2, 1)], 2: [("y", 3, 1)]}, 3), "x")
    assert [(each.move, each.verdict) for each in hint.moves] == [("y", "solved")]


@pytest.mark.parametrize(
    "puzzle",
    [
        Tiles("8 6 7 2 5 4 3 0 1"),
        Gaps("2s g 3s / 2h g 3h / 2c g 3c / 2d 3d g"),
        Gaps(deal(10), "fixed"),
    ],
)
def test_one_search_settles_every_move(puzzle, monkeypatch):
    searched = []

    def solve(position, **options):
        searched.append(position.start)
        return extsearch.solve(position, **options)

    monkeypatch.setattr(hint_module, "solve", solve)
    hint = extsearch.hint(puzzle)
    assert hint.is_complete and len(hint.moves) > 1 and searched == [puzzle.start]


def test_what_is_undecided_is_aborted_and_never_lost():
    def successors(n):
        return [("end", -1), ("on", n + 1), ("die", -2)] if n == 0 else [("on", n + 1)] * (n > 0)

    endless = SimpleNamespace(start=0, successors=successors, is_goal=lambda n: n == -1)
    hint = extsearch.hint(endless, time_limit=1)
    assert [each.verdict for each in hint.moves] == ["solved", "aborted", "unsolvable"]
    assert not hint.is_complete
    hint = extsearch.hint(endless, "on", time_limit=0.1)
    assert (hint.verdict, hint.lost_at) == ("aborted", None)


def test_an_interrupt_leaves_no_store(tmp_path, monkeypatch):
    def successors(n):
        if n == 50:
            signal.raise_signal(signal.SIGINT)
        return [("on", n + 1)]

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(KeyboardInterrupt) as raised:
        extsearch.hint(SimpleNamespace(start=0, successors=successors, is_goal=lambda n: False))
    assert not list(tmp_path.rglob("data.mdb")) and not hasattr(raised.value, "__notes__")


def test_the_words():
    assert extsearch.hint(graph(FORK, 3), "a left").report().splitlines()[2:] == [
        "After 2 moves, the game is lost.",
        "Move 2 lost it: left",
        "This would have won: right",
        "  on  loses",
    ]
    text = extsearch.hint(Gaps("2s g 3s / 2h 3h g / 2c 3c g / 2d 3d g"), shortest=True).report()
    assert text.endswith(
        "3s  wins in 1 move  the 3 of spades goes from row 1, column 3 to row 1, column 2, "
        "after the 2 of spades"
    )


def test_the_command(cli, tmp_path):
    (boards := tmp_path / "boards.txt").write_text(f"{STUCK}\n{STUCK.replace('2c', '2d')}")
    run = cli("hint", boards, "--json")
    lost, invalid = map(json.loads, run.stdout.splitlines())
    assert lost == {
        "position": 1,
        "verdict": "unsolvable",
        "lost_at": 0,
        "instead": None,
        "moves": [{"move": "3d", "verdict": "unsolvable", "length": None}],
    }
    assert (invalid["verdict"], run.returncode) == ("invalid", 2)
    assert "without a redeal" in run.stderr
    illegal = cli("hint", "-", "2h", stdin=STUCK)
    assert illegal.returncode == 2 and "Move 1 is illegal" in illegal.stderr


def test_only_a_terminal_is_told_of_redeals_by_the_solver(cli):
    assert "redeal" not in cli("gaps", stdin=STUCK).stderr
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "extsearch", "gaps"]
    run = subprocess.run(command, input=STUCK.encode(), stdout=subprocess.PIPE, stderr=terminal)
    os.close(terminal)
    assert b"without a redeal" in os.read(screen, 4096) and b"redeal" not in run.stdout
