import random
from pathlib import Path

import pytest

import extsearch
from extsearch.options import Method, Resources
from extsearch.puzzles.tiles import deals, pdb, table_cache
from extsearch.puzzles.tiles.puzzle import Tiles
from extsearch.puzzles.tiles.rules import standard_goal

KORF = Path(__file__).parents[4] / "shared/data/korf100.txt"
CLASSIC = ["1 3 4 8 6 2 7 0 5", "2 8 1 0 4 3 7 6 5", "2 8 1 4 6 3 0 7 5", "5 6 7 4 0 8 3 2 1"]


def shortest_lengths(puzzles, **options):
    results = list(extsearch.solve_all(puzzles, **options))
    assert all(result.optimal for result in results)
    return [result.length for result in results]


@pytest.fixture
def small_patterns(monkeypatch):
    monkeypatch.setattr(
        pdb, "largest_pattern", lambda goal, width, memory: 6 if len(goal) == 16 else 3
    )


@pytest.mark.parametrize("search", ["auto", "astar", "idastar", "iddfs"])
@pytest.mark.parametrize("heuristic", ["auto", *Tiles.heuristics])
def test_the_classic_boards(search, heuristic):
    puzzles = [Tiles(board, "spiral") for board in CLASSIC]
    assert shortest_lengths(puzzles, search=search, heuristic=heuristic) == [5, 9, 12, 30]


@pytest.mark.parametrize("size", [(2, 2), (2, 3), (4, 2), (3, 3)], ids=str)
def test_skipping_detours_keeps_a_shortest_solution(size, exact_distances):
    exact = exact_distances(standard_goal("spiral", *size), size[0])
    boards = list(exact)[-60:] + random.Random(3).choices(list(exact), k=200)
    puzzles = [Tiles(board, "spiral", size) for board in boards]
    found = shortest_lengths(puzzles, search="idastar", heuristic="manhattan")
    assert found == [exact[board] for board in boards]


@pytest.mark.parametrize("size", [(5, 5), (3, 6), (12, 2)], ids=str)
def test_two_word_boards_agree_with_astar(size, small_patterns):
    goal = standard_goal("spiral", *size)
    puzzles = [Tiles(deals.scramble(n, 36, goal, size[0]), "spiral", size) for n in range(1, 6)]
    expected = shortest_lengths(puzzles, search="astar", heuristic="manhattan")
    for heuristic in ("manhattan", "linear-conflict", "pdb"):
        assert shortest_lengths(puzzles, search="idastar", heuristic=heuristic) == expected


@pytest.mark.skipif(not KORF.exists(), reason="Korf's instances are not part of the project")
def test_korfs_instances(small_patterns):
    rows = [list(map(int, line.split())) for line in KORF.read_text().splitlines()[1:]]
    puzzles = [Tiles(tuple(row[1:-1]), "blank-first") for row in rows]
    assert shortest_lengths(puzzles, heuristic="pdb") == [row[-1] for row in rows]


def test_an_easy_board_builds_no_pattern_database():
    goal = standard_goal("ordered", 6, 4)
    for search in ("auto", "astar", "any"):
        result = extsearch.solve(Tiles(deals.scramble(1, 20, goal, 6), size=(6, 4)), search=search)
        assert result.verdict == "solved"
    assert not list(table_cache.path_of("any").parent.glob("pattern-6x4*"))


def test_the_plan_turns_to_tables_sooner_the_nearer_they_are():
    puzzle, resources = Tiles((*range(1, 10), 0), size=(5, 2)), Resources(1 << 32, 1)
    unbuilt = puzzle.plan(Method(), resources)
    puzzle.heuristic("pdb", resources)
    assert puzzle.plan(Method(), resources) == [Method("idastar", "pdb")]
    Tiles("1 2 3 0").heuristic("pdb", resources)  # its tables take their place in memory
    on_disk = puzzle.plan(Method(), resources)
    assert [method.heuristic for method in unbuilt + on_disk] == ["manhattan", "pdb"] * 2
    assert on_disk[0].budget < unbuilt[0].budget
