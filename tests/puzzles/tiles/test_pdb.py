import random
from collections import deque

import numpy as np
import pytest

from extsearch.domain.kernels import GOAL, evaluate_all
from extsearch.options import Resources
from extsearch.puzzles.tiles import pattern_tables, patterns, pdb, table_cache
from extsearch.puzzles.tiles.puzzle import Tiles
from extsearch.puzzles.tiles.rules import GOALS, moves, standard_goal

PLENTY, TIGHT = Resources(1 << 32, 2), Resources(0, 2)
SIZES = [(w, h) for w in range(2, 13) for h in range(2, 13) if w * h <= 25]


def estimates(goal, size, name, boards, resources=PLENTY):
    puzzle = Tiles(goal, " ".join(map(str, goal)), size)
    states = np.array([puzzle.pack(board) for board in boards], np.uint64)
    return evaluate_all(puzzle.heuristic(name, resources).evaluate, states)


@pytest.mark.parametrize(
    ("name", "size"),
    [("ordered", (2, 2)), ("spiral", (2, 3)), ("blank-first", (4, 2)), ("spiral", (3, 3))],
)
def test_no_heuristic_overestimates_anywhere(name, size, exact_distances):
    goal = standard_goal(name, *size)
    exact = exact_distances(goal, size[0])
    boards, distances = list(exact), np.array(list(exact.values()))
    manhattan = estimates(goal, size, "manhattan", boards)
    for heuristic in ("linear-conflict", "pdb"):
        found = estimates(goal, size, heuristic, boards)
        assert np.flatnonzero(found == GOAL).tolist() == [0]
        assert (manhattan <= found).all()
        assert (found <= distances).all()


def plain_pattern_distances(goal, width, tiles):
    """A breadth-first search in which all other tiles are alike and move for free."""
    start = abstract(goal, tiles)
    known, queue = {}, deque([(start, 0)])
    while queue:
        board, distance = queue.popleft()
        if board not in known:
            known[board] = distance
            for tile, after in moves(board, width):
                if tile in tiles:
                    queue.append((after, distance + 1))
                else:
                    queue.appendleft((after, distance))
    return known


def abstract(board, tiles):
    return tuple(tile if tile in (0, *tiles) else -1 for tile in board)


@pytest.mark.parametrize(
    ("size", "resources"), [((3, 3), PLENTY), ((2, 5), TIGHT), ((4, 3), TIGHT)]
)
def test_values_are_the_exact_distances_of_the_patterns(size, resources):
    rng, cells = random.Random(2), size[0] * size[1]
    goal, *boards = (tuple(rng.sample(range(cells), cells)) for _ in range(200))
    divisions = patterns.divisions(
        goal, size[0], pdb.largest_pattern(goal, size[0], resources.memory)
    )
    groups = {pattern.tiles for division in divisions for pattern in division}
    plain = {tiles: plain_pattern_distances(goal, size[0], tiles) for tiles in groups}
    assert estimates(goal, size, "pdb", boards, resources).tolist() == [
        max(sum(plain[p.tiles][abstract(board, p.tiles)] for p in half) for half in divisions)
        for board in boards
    ]


def test_every_division_has_each_tile_once():
    for width, height in SIZES:
        cells = width * height
        for blank in range(cells):
            goal = tuple((cell - blank) % cells for cell in range(cells))
            for largest in patterns.pattern_sizes(cells):
                for division in patterns.divisions(goal, width, largest):
                    tiles = [tile for pattern in division for tile in pattern.tiles]
                    assert sorted(tiles) == list(range(1, cells))
                    assert len(division) <= 8
                    assert max(len(pattern.tiles) for pattern in division) <= largest


def test_turned_goals_share_their_tables():
    ordered, blank_first = (standard_goal(name, 5, 5) for name in GOALS[:2])
    assert patterns.shapes(ordered, 5, 6) == patterns.shapes(blank_first, 5, 6)
    assert len(patterns.shapes(ordered, 5, 6)) == 2


@pytest.mark.parametrize(
    ("side", "mebibytes", "largest"), [(4, 256, 6), (4, 1024, 7), (5, 512, 5), (5, 1024, 6)]
)
def test_patterns_shrink_to_fit_the_memory(side, mebibytes, largest):
    assert (
        pdb.largest_pattern(standard_goal("ordered", side, side), side, mebibytes << 20) == largest
    )


def test_building_reports_rising_progress_and_is_the_same_on_any_threads():
    shape, reports = patterns.shapes(standard_goal("ordered", 4, 3), 4, 5)[-1], []
    alone = pattern_tables.build(
        shape, Resources(0, 1, lambda *report: reports.append(report)), "a"
    )
    assert (pattern_tables.build(shape, Resources(0, 3), "b") == alone).all()
    size = pattern_tables.size_of(shape)
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == (("a", 0, size), ("a", size, size))


@pytest.fixture
def builds(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return []


def load(name, builds):
    def build():
        builds.append(name)
        return np.frombuffer(name.encode() * 100, np.uint8)

    return table_cache.load(name, build).tobytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:50],
        lambda content: b"!" + content[1:],
        lambda content: table_cache.path_of("b").read_bytes(),
    ],
)
def test_a_table_is_built_once_and_again_if_damaged(builds, damage):
    assert [load(name, builds) for name in "aba"] == [b"a" * 100, b"b" * 100, b"a" * 100]
    path = table_cache.path_of("a")
    path.write_bytes(damage(path.read_bytes()))
    assert load("a", builds) == load("a", builds) == b"a" * 100
    assert builds == ["a", "b", "a"]


def test_a_cache_that_cannot_be_written_is_done_without(builds, tmp_path):
    (tmp_path / "extsearch").touch()
    assert load("a", builds) == b"a" * 100
