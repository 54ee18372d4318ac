import heapq
import random
from collections import Counter
from types import SimpleNamespace

import pytest

import extsearch
from extsearch import Gaps, OwnPuzzle, Tiles, solve
from tools.truth import decided_rows, disagreements

ROWS = decided_rows()


def effort(row):
    return max(row.baseline_expanded, row.reachable or 0)


@pytest.mark.parametrize("heuristic, most", [("misplaced", 300_000), ("auto", 100_000)])
def test_known_results(heuristic, most):
    rows = [row for row in ROWS if effort(row) <= most]
    count = heuristic == "misplaced"
    wrong = {(r.name, r.rules): disagreements(r, count, heuristic=heuristic) for r in rows}
    assert len(rows) > 150 and not any(wrong.values())


@pytest.mark.parametrize("heuristic", ["misplaced", "auto"])
def test_the_reference_deal_takes_86_moves(heuristic):
    assert not disagreements(ROWS[0], heuristic=heuristic)
    assert (ROWS[0].name, ROWS[0].length) == ("reference", 86)


@pytest.mark.parametrize("threads", [1, 3])
def test_results_are_the_same_under_tiny_limits(tiny, threads):
    rows = [row for row in ROWS if 2000 < effort(row) < 25_000][threads::4]
    for row in rows:
        assert not disagreements(row, heuristic="misplaced", threads=threads), row
        found = solve(row.puzzle(), search="any", threads=threads)
        assert found.verdict == ("solved" if row.length else "unsolvable")
    assert len(rows) > 8


def test_tiny_limits_do_spill_split_and_grow_the_map(tiny, tmp_path):
    result = solve(Gaps(extsearch.deal(1), "fixed"), count=True, store=tmp_path)
    assert result.states == 110_685
    with extsearch.inspect(tmp_path) as run, run.states() as states:
        assert len(states.shards[0].ranges) > 200
        assert run.summary().bytes > 1 << 20


def test_expansions_before_each_layer_do_not_depend_on_limits(request):
    puzzle = Gaps(extsearch.deal(9, 8))
    roomy = solve(puzzle, heuristic="misplaced", threads=1)
    request.getfixturevalue("tiny")
    assert solve(puzzle, heuristic="misplaced", threads=2).iterations == roomy.iterations


def test_a_count_by_depth_matches_plain_breadth_first_search(tiny):
    puzzle = next(row for row in ROWS if row.name == "4x4-8").puzzle()
    layer, seen, sizes = {puzzle.start}, set(), []
    while layer:
        sizes.append(len(layer))
        seen |= layer
        layer = {child for state in layer for _, child, _ in puzzle.successors(state)} - seen
    assert solve(puzzle, by_depth=True).by_depth == sizes


def random_graph(seed, size=1500):
    """Unequal costs, and a heuristic that is admissible but wildly inconsistent."""
    chance = random.Random(seed)
    near = [[(n + chance.randint(-20, 25)) % size for _ in range(3)] for n in range(size)]
    edges = [[(to, chance.randint(1, 9)) for to in targets] for targets in near]
    goal, queue, distance = size // 2, [(0, size // 2)], {}
    parents = {n: [] for n in range(size)}
    for node, out in enumerate(edges):
        for to, cost in out:
            parents[to].append((node, cost))
    while queue:
        d, node = heapq.heappop(queue)
        if distance.setdefault(node, d) == d:
            for parent, cost in parents.pop(node, ()):
                heapq.heappush(queue, (d + cost, parent))
    h = [chance.choice([0, 1]) * distance.get(node, 50) for node in range(size)]
    rules = SimpleNamespace(
        start=0,
        successors=lambda node: [(f"{to}/{cost}", to, cost) for to, cost in edges[node]],
        is_goal=lambda node: node == goal,
        heuristic=lambda node: h[node],
    )
    return OwnPuzzle(rules), distance.get(0)


def test_an_inconsistent_heuristic_still_gives_shortest_solutions(tiny, tmp_path):
    verdicts = Counter()
    for seed in range(12):
        puzzle, shortest = random_graph(seed)
        result = solve(puzzle, store=tmp_path / str(seed))
        assert (result.cost, result.optimal) == (shortest, shortest is not None)
        assert next(extsearch.verify(result.store, puzzle=puzzle)).accepted
        verdicts[result.verdict] += 1
    assert verdicts["solved"] > 5


@pytest.mark.parametrize("weight", [0, 0.5, 1.5, 2, 5])
def test_a_weight_keeps_its_bounds(weight):
    for seed in range(6):
        puzzle, shortest = random_graph(seed, 400)
        result = solve(puzzle, weight=weight)
        if shortest is not None:
            assert result.lower_bound <= shortest <= result.cost <= max(weight, 1) * shortest
            assert result.optimal == (result.lower_bound == result.cost)


@pytest.mark.parametrize("board", ["8 6 7 2 5 4 3 0 1", "6 4 7 8 5 0 3 2 1"])
def test_probes_give_shortest_solutions(tiny, board):
    assert solve(Tiles(board), search="astar", heuristic="manhattan").length == 31


def test_a_cost_past_the_limit_is_refused():
    rules = SimpleNamespace(
        start=0, successors=lambda n: [("on", n + 1, 10**7)], is_goal=lambda n: n == 3
    )
    with pytest.raises(extsearch.ResourceError, match="16,777,215"):
        solve(OwnPuzzle(rules))
