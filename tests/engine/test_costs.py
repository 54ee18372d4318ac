"""Varied, free and huge costs, against Dijkstra's algorithm."""

import random

import pytest

import extsearch
from extsearch import solve
from extsearch.options import MODES
from tests.engine.graphs import Graph, distances_to, random_graph

COSTS = {
    "small": range(1, 10),
    "free": [0, 0, 1, 3],
    "all free": [0],
    "large": range(1, 10**6),
    "huge": range(10**9),
}
each_kind_of_cost = pytest.mark.parametrize("costs", COSTS.values(), ids=COSTS)


@each_kind_of_cost
def test_a_star_re_opens_states_and_verify_accepts_its_proofs(tiny, tmp_path, costs):
    verdicts = set()
    for seed in range(10):
        graph = random_graph(seed, costs)
        result = solve(graph, threads=1 + seed % 3, store=tmp_path / str(seed))
        assert (result.cost, result.optimal) == (graph.shortest, graph.shortest is not None)
        assert result.cost is None or all(f <= result.cost for f, _ in result.iterations)
        assert next(extsearch.verify(result.store, puzzle=graph)).accepted
        verdicts.add(result.verdict)
    assert verdicts == {"solved", "unsolvable"}


@each_kind_of_cost
@pytest.mark.parametrize("search", ["any", "greedy", "bfs", "idastar", "iddfs", "dfs"])
def test_other_searches_keep_their_promises(tiny, search, costs):
    for seed in range(6):
        graph = random_graph(seed, costs, size=80 if MODES[search].depth_first else 1500)
        result = solve(graph, search=search)
        assert (result.verdict == "solved") == (graph.shortest is not None)
        if result.verdict == "solved":
            assert result.lower_bound <= graph.shortest <= result.cost
            assert result.optimal or search in ("any", "greedy", "bfs", "dfs")


@each_kind_of_cost
@pytest.mark.parametrize("weight", [0, 0.5, 1.5, 5])
def test_a_weight_keeps_its_bounds(weight, costs):
    for seed in range(5):
        graph = random_graph(seed, costs, size=400)
        result = solve(graph, weight=weight)
        if graph.shortest is not None:
            assert result.lower_bound <= graph.shortest <= result.cost
            assert result.cost <= max(weight, 1) * graph.shortest
            assert result.optimal == (result.lower_bound == result.cost)


@each_kind_of_cost
def test_breadth_first_search_takes_the_fewest_moves(tiny, costs):
    for graph in (random_graph(seed, costs) for seed in range(4)):
        in_moves = [[(to, 1) for to, _ in out] for out in graph.edges]
        assert solve(graph, search="bfs").length == distances_to(graph.goal, in_moves).get(0)


def test_greedy_search_goes_by_h_alone():
    edges = [[(1, 1), (2, 50)], [(3, 1)], [(4, 1)], [(4, 1)], []]
    graph = Graph(edges, goal=4, estimate=lambda node, distance: distance)
    assert [solve(graph, search=search).cost for search in ("greedy", "any")] == [51, 3]


def test_a_depth_bound_proves_no_cost_where_moves_are_free():
    chain = Graph([[(node + 1, 0)] for node in range(5)] + [[]], goal=5)
    result = solve(chain, search="dfs", depth=3)
    assert (result.verdict, result.lower_bound) == ("aborted", 0)


@pytest.mark.parametrize("search", ["astar", "any", "idastar"])
def test_a_path_may_cost_up_to_the_limit(search):
    def chain(last):
        return Graph([[(1, 2**39), (2, 2**41)], [(2, last)], []], goal=2)

    if search != "idastar":
        assert solve(chain(2**39), search=search).cost == 2**40
    with pytest.raises(extsearch.ResourceError, match="2\\^40"):
        solve(chain(2**39 + 1), search=search)


def test_the_number_of_bands_does_not_grow_with_the_costs():
    def bands(most):
        chance, side = random.Random(1), 120
        steps = [(node + 1, node + side, node - 1) for node in range(side * side)]
        edges = [[(to % side**2, chance.randint(1, most)) for to in out] for out in steps]
        grid = Graph(edges, goal=side * side - side // 2)
        result = solve(grid)
        assert result.cost == grid.shortest and result.expanded < 1.2 * side * side
        return len(result.iterations)

    assert max(bands(1000), bands(10**6)) < 100


def test_one_state_may_be_re_opened_more_often_than_a_range_has_room_for(tiny):
    links = 3000
    hub, goal = links + 2, links + 1
    edges = [[(node + 1, 1), (hub, 2 * (links - node) + 1)] for node in range(links)]
    edges += [[(goal, 3 * links)], [], []]
    graph = Graph(edges, goal, lambda node, _: 0 if node == hub else 3 * links)
    assert solve(graph).cost == 4 * links


@pytest.mark.parametrize("costs", [COSTS["free"], COSTS["huge"]])
def test_inspect_finds_the_moves_to_any_closed_state(tiny, tmp_path, costs):
    graph = random_graph(0, costs)
    solve(graph, store=tmp_path)
    with extsearch.inspect(tmp_path, puzzle=graph) as run, run.states() as states:
        closed = list(states.entries("closed"))
        assert sum(states.buckets("closed").values()) == len(closed) > 100
        for entry in closed[1 :: len(closed) // 10]:
            found = states.lookup(entry.state)
            steps = [tuple(map(int, move.split("/"))) for move in found.moves]
            assert [0, *(to for to, _ in steps)][-1] == entry.state
            assert sum(cost for _, cost in steps) <= found.g <= entry.g


@pytest.mark.parametrize("threads", [1, 3])
def test_splits_keep_every_state_once_and_in_its_own_range(tiny, tmp_path, threads):
    graph = random_graph(threads, [1], size=6000)
    reached, frontier = {0}, [0]
    while frontier:
        new = {to for to, _ in graph.edges[frontier.pop()]} - reached
        reached |= new
        frontier += new
    solve(graph, count=True, threads=threads, store=tmp_path)
    with extsearch.inspect(tmp_path, puzzle=graph) as run, run.states() as states:
        (shard,) = states.shards
        by_place = [shard.load(number)[:, 0].tolist() for number in shard.ranges.numbers]
        assert len(by_place) > 10
        for place, keys in enumerate(by_place):
            assert {shard.ranges.locate([key]) for key in keys} <= {place}
    assert sorted(key for keys in by_place for key in keys) == sorted(reached)
