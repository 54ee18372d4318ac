from dataclasses import replace

import pytest

import extsearch
from extsearch import Gaps, Tiles, solve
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


@pytest.mark.parametrize("board", ["8 6 7 2 5 4 3 0 1", "6 4 7 8 5 0 3 2 1"])
def test_the_lookahead_finds_a_shortest_solution_and_shortens_the_last_layer(tiny, board):
    class WithoutLookahead(Tiles):
        def heuristic(self, name, resources):
            return replace(super().heuristic(name, resources), steep_layers=False)

    def last_layer(puzzle):
        result = solve(puzzle, search="astar", heuristic="manhattan", threads=1)
        assert (result.length, result.optimal) == (31, True)
        return result.expanded - result.iterations[-1][1]

    assert last_layer(Tiles(board)) < last_layer(WithoutLookahead(board))
