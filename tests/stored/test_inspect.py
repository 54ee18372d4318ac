import io
import json
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

import extsearch
from extsearch import Gaps, Tiles, solve
from extsearch.puzzles.tiles.deals import scramble
from extsearch.puzzles.tiles.rules import standard_goal
from extsearch.runs.listing import find_stores, remove_store
from extsearch.views.export import rows_of, write_json_lines
from extsearch.views.inspection import entry_fields
from extsearch_storage import folder
from extsearch_storage.errors import StoreError
from tools import frontier_diff
from tools.survive import tiny_limits

PUZZLE = Gaps(extsearch.deal(9, 8))


def scrambled(width, height):
    goal = standard_goal("ordered", width, height)
    return Tiles(scramble(1, 40, goal, width), size=(width, height))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with tiny_limits():
        return solve(PUZZLE, heuristic="misplaced", store=tmp_path_factory.mktemp("store")).store


@pytest.fixture
def states(store):
    with extsearch.inspect(store) as run, run.states() as states:
        yield states


def test_every_view_of_the_states_agrees_with_the_summary(store):
    with extsearch.inspect(store) as run, run.states() as states:
        summary = run.summary()
        for which, total in ("open", summary.open), ("closed", summary.closed):
            counted = Counter((e.g + e.h, e.g, e.h) for e in states.entries(which))
            assert states.buckets(which) == counted and counted.total() == total > 1000
    assert summary.status == "solved" and summary.length == summary.lower_bound == summary.f


@pytest.mark.parametrize("which", ["open", "closed"])
@pytest.mark.parametrize(
    "puzzle, options",
    [
        (PUZZLE, {}),
        (Gaps(extsearch.deal(42)), {"search": "any"}),
        (Gaps(extsearch.deal(12), "fixed"), {"count": True}),
        (Tiles("8 6 7 2 5 4 3 0 1"), {"search": "astar", "weight": 1.3}),
        (scrambled(5, 3), {"search": "any"}),
        (scrambled(5, 5), {"search": "any"}),
        (extsearch.load_puzzle(Path(__file__).parents[2] / "docs/examples/bridge.py"), {}),
    ],
)
def test_an_export_holds_the_entries_as_the_plain_rules_write_them(
    tmp_path, puzzle, options, which
):
    solve(puzzle, store=tmp_path, **options)
    out = io.StringIO()
    with extsearch.inspect(tmp_path, puzzle=puzzle) as run, run.states() as states:
        write_json_lines(rows_of([(1, states)], which), out)
        fields = [{"position": 1, **entry_fields(states, entry)} for entry in states.entries(which)]
    assert out.getvalue().splitlines() == list(map(json.dumps, fields))
    assert fields or which == "open"


def test_the_best_and_a_sample_come_from_the_frontier(states):
    frontier = list(states.entries())
    ranks = sorted((entry.g + entry.h, entry.h) for entry in frontier)
    assert [(entry.g + entry.h, entry.h) for entry in states.best(40)] == ranks[:40]
    assert Counter(states.sample(10**9)) == Counter(frontier)
    assert states.sample(5, seed=1) == states.sample(5, seed=1) != states.sample(5, seed=2)


def test_a_lookup_gives_moves_that_lead_to_the_board(states):
    closed = {entry.state for entry in states.entries("closed")}
    for state in [*sorted(closed)[::800], *(entry.state for entry in states.sample(10, seed=1))]:
        entry, reached = states.lookup(PUZZLE.write(state)), PUZZLE.start
        for move in entry.moves:
            reached, _ = PUZZLE.play(reached, move)
        assert reached == state and len(entry.moves) == entry.g
        assert entry.status == ("closed" if state in closed else "open")
    assert states.lookup(extsearch.deal(1, 8)).status == "unseen"


def test_frontier_diff_names_the_better_heuristic(store, tmp_path):
    solve(PUZZLE, store=tmp_path / "smart")
    solve(Gaps(extsearch.deal(1, 8)), store=tmp_path / "other")
    run = CliRunner().invoke
    assert "B closed" in run(frontier_diff.main, [store, str(tmp_path / "smart")]).output
    assert "different problems" in run(frontier_diff.main, [store, str(tmp_path / "other")]).output


def test_removal_spares_running_stores_and_other_files(tmp_path):
    for name, limit in ("done", None), ("cut", 0), ("busy", 0):
        solve(PUZZLE, store=tmp_path / name, time_limit=limit)
    (tmp_path / "done" / "notes.txt").write_text("mine")
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs" / "data.mdb").write_text("mine")
    claim = folder.claim(tmp_path / "busy")
    statuses = [listing.status for listing in find_stores([tmp_path])]
    assert statuses == ["running", "aborted", "finished", "unreadable"]
    for name in "busy", "theirs":
        with pytest.raises(StoreError):
            remove_store(tmp_path / name)
        assert (tmp_path / name / "data.mdb").exists()
    claim.release()
    remove_store(tmp_path / "done")
    remove_store(tmp_path / "cut")
    assert [file.name for file in (tmp_path / "done").iterdir()] == ["notes.txt"]
    assert not (tmp_path / "cut").exists()
