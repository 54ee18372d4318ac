import csv
import ctypes
import json
import math
import random
from itertools import count, cycle, pairwise
from pathlib import Path

import numpy as np
import pytest

from extsearch.domain.kernels import DEAD_END, FAILED, GOAL, Kernel
from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.domain.shape import Shape
from extsearch.engine.depth_first import search as depth_first
from extsearch.engine.depth_first.search import DepthFirst
from extsearch.engine.search import Progress
from extsearch.errors import ResourceError
from extsearch.options import MODES, Method, Resources
from extsearch.puzzles.gaps.puzzle import Gaps
from extsearch.puzzles.tiles.puzzle import Tiles

DEPTH_FIRST = [name for name, mode in MODES.items() if mode.depth_first]

PLENTY = 1 << 34
WORST = Tiles("5 6 7 4 0 8 3 2 1", "spiral")
KORF_12 = Tiles("14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15", "blank-first")
WRONG_PARITY = Tiles("2 1 3 4 5 6 7 0", size=(4, 2))


class Graph(Puzzle):
    """A random graph with cycles, twin edges and unequal costs, whose kernels are Python.

    Its heuristic is admissible and inconsistent, and knows some of the dead ends.
    """

    shape, start, goal = Shape(1, 4), 0, 1
    write = read = spec = None

    def __init__(self, seed, size=40):
        rng = random.Random(seed)
        self.edges = [
            [(rng.randrange(size), rng.randint(1, 5)) for _ in range(rng.randint(1, 3))]
            for _ in range(size)
        ]
        self.costs, self.moves = self.distances(lambda cost: cost), self.distances(lambda cost: 1)
        self.estimates = [
            rng.randint(0, cost) if cost < math.inf else rng.choice([DEAD_END, 0, 3, 12, 10**18])
            for cost in self.costs
        ]
        self.estimates[self.goal] = GOAL

    def distances(self, weigh):
        known = [0 if node == self.goal else math.inf for node in range(len(self.edges))]
        for _ in self.edges:
            for node, edges in enumerate(self.edges):
                known[node] = min(known[node], *(known[to] + weigh(cost) for to, cost in edges))
        return known

    def successors(self, state):
        return [(str(to), to, cost) for to, cost in self.edges[state]]

    def is_goal(self, state):
        return state == self.goal

    def pack(self, state):
        return [state]

    def unpack(self, words):
        return words[0]

    def expander(self):
        def expand(data, states, count, children, parents, costs):
            moves = [(row, *edge) for row in range(count) for edge in self.edges[states[row]]]
            for at, move in enumerate(moves):
                parents[at], children[at], costs[at] = move
            return len(moves)

        return interpreted(expand, 3)

    def heuristic(self, name, resources):
        def evaluate(data, states, count, estimates):
            for row in range(count):
                estimates[row] = self.estimates[states[row]]
            return 0

        return Heuristic(interpreted(evaluate, 1))


def interpreted(function, outputs):
    errors, integer, array = [], ctypes.c_int64, ctypes.POINTER(ctypes.c_int64)

    @ctypes.CFUNCTYPE(integer, array, array, integer, *[array] * outputs)
    def callback(*arguments):
        try:
            return function(*arguments)
        except TypeError as error:
            errors.append(error)
            return FAILED

    address = ctypes.cast(callback, ctypes.c_void_p).value
    return Kernel(
        address, np.zeros(1), callback, interpreted=True, failure=lambda: next(iter(errors), None)
    )


def open_search(puzzle, method, progress, saved=None, threads=1, memory=PLENTY):
    resources = Resources(memory, threads)
    heuristic = puzzle.heuristic(method.heuristic, resources)
    return DepthFirst(puzzle, method, heuristic, resources, progress, saved)


def run(puzzle, method, threads=(1,), resuming=False, memory=PLENTY):
    """Search to a verdict. Each resume takes the next number of threads, and may run longer."""
    progress, saved = Progress(), None
    for attempt, thread_count in enumerate(cycle(threads)):
        search = open_search(puzzle, method, progress, saved, thread_count, memory)
        for _ in range(2 + attempt // 4) if resuming else count():
            search.advance(0, lambda: False)
            if progress.verdict:
                break
        saved = json.loads(json.dumps(search.snapshot()))
        search.close()
        if progress.verdict:
            break
    if progress.path:
        states = [puzzle.unpack(words) for words in progress.path]
        assert states[0] == puzzle.start
        assert puzzle.is_goal(states[-1])
        cheapest = sum(
            min(cost for _, child, cost in puzzle.successors(state) if child == after)
            for state, after in pairwise(states)
        )
        assert progress.lower_bound <= cheapest <= progress.cost
    return progress


@pytest.fixture(params=["whole table", "full table"])
def memory(request, monkeypatch):
    if request.param == "whole table":
        return PLENTY
    monkeypatch.setattr(depth_first, "_LEAST_TABLE", 300)
    return 0


@pytest.mark.parametrize("resuming", [False, True])
@pytest.mark.parametrize("search", DEPTH_FIRST)
def test_random_graphs_get_the_right_verdict_and_cost(search, resuming, memory):
    verdicts = set()
    for graph in map(Graph, range(40)):
        progress = run(graph, Method(search), resuming=resuming, memory=memory)
        least = graph.costs[graph.start]
        assert progress.verdict == ("solved" if least < math.inf else "unsolvable")
        assert progress.lower_bound <= least
        if progress.path and search != "dfs":
            assert progress.cost == progress.lower_bound == least
        verdicts.add(progress.verdict)
    assert verdicts == {"solved", "unsolvable"}


@pytest.mark.parametrize("resuming", [False, True])
def test_a_depth_bound_misses_nothing_inside_it(resuming, memory):
    for graph in map(Graph, range(60)):
        if (moves := graph.moves[graph.start]) < math.inf:
            enough, short = (
                run(graph, Method("dfs", depth=depth), resuming=resuming, memory=memory)
                for depth in (moves, moves - 1)
            )
            assert len(enough.path) - 1 == moves
            assert short.verdict == "aborted"
            assert moves <= short.lower_bound <= graph.costs[graph.start]


@pytest.mark.parametrize("weight", [0, 0.5, 1.5, 3])
def test_a_weight_bounds_the_cost_and_keeps_the_lower_bound_true(weight):
    for graph in map(Graph, range(30)):
        if (least := graph.costs[graph.start]) < math.inf:
            progress = run(graph, Method("idastar", weight=weight))
            assert progress.lower_bound <= least <= progress.cost <= max(weight, 1) * least
    progress = run(KORF_12, Method("idastar", "manhattan", weight=max(weight, 1.2)))
    assert progress.lower_bound <= 45 <= progress.cost <= max(weight, 1.2) * 45


def test_an_error_in_a_python_kernel_is_raised():
    graph = Graph(1)
    graph.edges[graph.start] = None
    with pytest.raises(TypeError):
        run(graph, Method("dfs"))


@pytest.mark.parametrize("search", DEPTH_FIRST)
def test_small_gaps_boards_match_an_independent_solver(search):
    lines = (Path(__file__).parents[1] / "data/gaps_truth.tsv").read_text().splitlines()
    rows = csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t")
    small = [row for row in rows if int(row["reachable"] or 10**9) < 10_000]
    assert len(small) > 30
    for row in small:
        puzzle = Gaps(row["board"].replace(" / ", "\n"), row["rules"])
        progress = run(puzzle, Method(search, "misplaced"))
        assert (progress.verdict == "solved") == (row["verdict"] == "solvable")
        if progress.path and search != "dfs":
            assert progress.cost == int(row["length"])


@pytest.mark.parametrize("search", DEPTH_FIRST)
def test_a_board_of_the_wrong_parity_is_exhausted(search):
    progress = run(WRONG_PARITY, Method(search, "manhattan"), threads=[2])
    assert progress.verdict == "unsolvable"
    assert search != "dfs" or progress.expanded == math.factorial(8) // 2


def test_a_bound_proves_exhaustion_only_if_it_reaches_every_state():
    verdicts = [run(WRONG_PARITY, Method("dfs", "zero", depth=d)).verdict for d in (35, 36)]
    assert verdicts == ["aborted", "unsolvable"]  # the farthest state is 36 moves away


@pytest.mark.parametrize("search", DEPTH_FIRST)
def test_a_won_board_needs_no_move(search):
    progress = run(Tiles("1 2 3 0"), Method(search, "zero"))
    assert (progress.cost, progress.expanded) == (0, 0)


@pytest.mark.parametrize("threads", [[1], [2], [5], [3, 1, 2]], ids=str)
def test_threads_and_resumes_search_the_same_tree(threads, monkeypatch):
    monkeypatch.setattr(depth_first, "_GRAIN", 1000)
    method = Method("idastar", "misplaced")
    alone, shared = run(WORST, method), run(WORST, method, threads, resuming=True)
    assert shared.cost == shared.lower_bound == 30
    assert [f for f, _ in shared.iterations] == [f for f, _ in alone.iterations]
    before_the_last = alone.iterations[-1][1]
    assert before_the_last > 100_000
    assert before_the_last <= shared.iterations[-1][1] < 1.05 * before_the_last


def test_a_stopped_search_does_no_more_and_has_a_small_snapshot():
    progress = Progress()
    search = open_search(KORF_12, Method("idastar", "zero"), progress, threads=2)
    while progress.expanded < 200_000:
        search.advance(60, lambda: progress.expanded >= 200_000)
    expanded = progress.expanded
    search.advance(60, lambda: True)
    assert (progress.expanded, progress.verdict) == (expanded, None)
    assert len(json.dumps(search.snapshot())) < 1000
    search.close()


def test_a_path_too_long_for_memory_is_refused():
    with pytest.raises(ResourceError, match="--depth"):
        run(KORF_12, Method("dfs", "zero"), memory=0)
