"""Counts, by hashing and by sorting, against plain breadth-first search."""

import random
from contextlib import closing

import pytest

import extsearch
from extsearch import Tiles, solve
from extsearch.engine.best_first import count
from extsearch.engine.best_first.key_sets import pack_keys
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.certificate.check import check_closure
from extsearch.engine.certificate.closure import Refuted
from extsearch.options import Method, Resources
from extsearch_storage.piles import Piles
from extsearch_storage.store import Store, StoreLimits
from tests.engine.graphs import Graph
from tools.truth import decided_rows


def layers_of(puzzle):
    layers, seen = [{puzzle.start}], {puzzle.start}
    while new := {child for state in layers[-1] for _, child, _ in puzzle.successors(state)} - seen:
        layers.append(new)
        seen |= new
    return layers


def two_way_graph(seed, size=9000, one_way_moves=0):
    """A ring with random chords. One-way moves lead from deep states back to early ones."""
    chance = random.Random(seed)
    ends = chance.sample(range(size), size)
    chords = dict(zip(ends[::2], ends[1::2], strict=True))
    chords |= {end: node for node, end in chords.items()}
    edges = [[(to % size, 1) for to in (n - 1, n + 1, chords[n])] for n in range(size)]
    layers = layers_of(Graph(edges, goal=1))
    for node in sorted(layers[-3])[:one_way_moves]:
        edges[node][-1] = chance.choice(sorted(layers[chance.randrange(10)])), 1
    return Graph(edges, goal=1)


def one_way_graph(seed, size=9000):
    chance = random.Random(seed)
    return Graph([[(chance.randrange(size), 0) for _ in range(2)] for _ in range(size)], goal=1)


GRAPHS = {
    "two-way": two_way_graph(1),
    "one late one-way move": two_way_graph(2, one_way_moves=1),
    "many late one-way moves": two_way_graph(3, one_way_moves=200),
    "one-way": one_way_graph(4),
}
each_graph = pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)


@pytest.fixture
def sorting(tiny, monkeypatch):
    monkeypatch.setattr(count, "LEAST_TO_SORT", 20)


def test_hashing_counts_by_depth(tiny):
    puzzle = next(row for row in decided_rows() if row.name == "4x4-8").puzzle()
    assert solve(puzzle, by_depth=True).by_depth == [*map(len, layers_of(puzzle))]


@each_graph
@pytest.mark.parametrize("threads", [1, 3])
def test_sorting_closes_each_state_once_at_its_depth(sorting, tmp_path, graph, threads):
    layers = layers_of(graph)
    result = solve(graph, by_depth=True, threads=threads, store=tmp_path)
    assert result.by_depth == [*map(len, layers)] and result.states == sum(result.by_depth)
    assert next(extsearch.verify(tmp_path, puzzle=graph)).accepted
    with extsearch.inspect(tmp_path, puzzle=graph) as run, run.states() as states:
        assert states.shards[0].is_sorted and len(states.shards[0].ranges) > 3
        stored = sorted((entry.g, entry.state) for entry in states.entries("closed"))
        assert stored == [(g, state) for g, layer in enumerate(layers) for state in sorted(layer)]
        deepest = [entry.state for entry in states.deepest(10**6)]
        assert set(deepest) == layers[-1]
        moves = states.lookup(deepest[0]).moves
    assert len(moves) == len(layers) - 1 and moves[-1].startswith(f"{deepest[0]}/")


@each_graph
def test_a_plain_count_sorts_too(sorting, graph, monkeypatch):
    monkeypatch.setattr(count, "_FIRST_SLICE", 0)
    assert solve(graph, count=True).states == sum(map(len, layers_of(graph)))


@each_graph
def test_a_count_that_is_cut_short_shows_only_finished_depths(sorting, tmp_path, graph):
    sizes, shown = [*map(len, layers_of(graph))], set()
    result = solve(graph, by_depth=True, store=tmp_path, time_limit=0)
    seconds = 0.001
    while result.verdict == "aborted":
        assert result.by_depth == sizes[: len(result.by_depth)]
        shown.add(len(result.by_depth))
        (result,) = extsearch.resume(tmp_path, puzzle=graph, time_limit=(seconds := seconds * 1.2))
    assert result.by_depth == sizes and len(shown) > 1


@each_graph
def test_a_count_stops_after_the_depth_asked_for(sorting, graph):
    sizes = [*map(len, layers_of(graph))]
    for depth in 0, 3, len(sizes) - 2, len(sizes) - 1, len(sizes):
        result = solve(graph, by_depth=True, depth=depth)
        assert result.by_depth == sizes[: depth + 1]
        assert result.verdict == ("counted" if depth == len(sizes) else "aborted")


def test_the_8_puzzle_sorts_under_default_limits(tmp_path):
    result = solve(Tiles("1 2 3 4 5 6 7 8 0"), by_depth=True, store=tmp_path)
    assert (result.states, len(result.by_depth), result.by_depth[-1]) == (181_440, 32, 2)
    with extsearch.inspect(tmp_path) as run, run.states() as states:
        assert states.shards[0].is_sorted
        assert len(states.lookup("8 6 7 2 5 4 3 0 1").moves) == 31


@pytest.mark.parametrize("fault, reason", [("missing", "not stored"), ("misfiled", "wrong key")])
def test_the_sorted_closure_test_can_fail(sorting, tmp_path, fault, reason):
    graph = GRAPHS["two-way"]
    solve(graph, by_depth=True, store=tmp_path / "store")
    with (
        extsearch.inspect(tmp_path / "store", puzzle=graph) as run,
        run.states() as states,
        closing(Store(tmp_path / "scratch", StoreLimits())) as scratch,
    ):
        (shard,) = states.shards
        keys = [shard.load(number)[:, 0] for number in range(len(shard.ranges))]
        keys[1] = keys[1][1:] if fault == "missing" else keys[2]
        shard.reader = Piles(scratch, b"forged", 2)
        shard.closed = [shard.reader.new() for _ in keys]
        for pile, members in zip(shard.closed, keys, strict=True):
            shard.reader.add(pile, pack_keys(members[members.argsort()], 0))
        problem = Problem.of(graph, Method(count=True), None)
        with pytest.raises(Refuted, match=reason):
            check_closure(problem, [shard], None, Resources(2**32, 2), scratch)
