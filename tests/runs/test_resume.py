import random
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import extsearch
from extsearch import Gaps, InputError, Tiles, resume, solve, solve_all
from extsearch.events import Kept
from extsearch.runs.places import cache_folder
from extsearch_storage.errors import DiskFull, StoreError
from tools import survive
from tools.survive.blows import signal_at_commit

COUNTED = Gaps(extsearch.deal(10), "fixed")
STATES = 36_552


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_loses_no_work_and_keeps_the_whole_batch(tiny, number):
    easy, events = Gaps(extsearch.deal(63)), []
    batch = [easy, InputError("line 6: bad"), COUNTED, easy]
    with signal_at_commit(2, number), pytest.raises(KeyboardInterrupt):
        list(solve_all(batch, count=True, threads=1, on_event=events.append))
    store = Path(next(event.store for event in events if isinstance(event, Kept)))
    with extsearch.inspect(store) as run:
        statuses = [summary.status for summary in run.summaries()]
        assert statuses == ["counted", "invalid", "interrupted", "waiting"]
        assert 0 < run.summary(3).expanded < STATES
    results = list(resume(store))
    assert [result.states for result in results] == [708, None, STATES, 708]
    assert results[2].expanded == STATES and results[1].error == "line 6: bad"
    assert store.parent == cache_folder() and not store.exists()


def test_a_time_limit_aborts_each_position_and_resume_finishes_them(tmp_path):
    batch = [Gaps(extsearch.deal(9, 8)), Gaps(extsearch.deal(63))]
    aborted = list(solve_all(batch, heuristic="misplaced", time_limit=0, store=tmp_path))
    assert [result.verdict for result in aborted] == ["aborted"] * 2
    resumed = list(resume(tmp_path))
    assert [result.verdict for result in resumed] == ["solved", "unsolvable"]
    assert 0 < aborted[0].lower_bound < resumed[0].length
    assert list(resume(tmp_path)) == resumed


@pytest.mark.parametrize("search", ["idastar", "astar"])
def test_slices_of_a_search_add_up(tmp_path, search):
    puzzle = Tiles("14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15", "blank-first")
    result = solve(puzzle, search=search, heuristic="misplaced", time_limit=0.02, store=tmp_path)
    (later,) = resume(tmp_path, time_limit=0.02, threads=1)
    assert later.verdict == "aborted" and later.seconds > result.seconds
    assert later.expanded > result.expanded and later.lower_bound >= result.lower_bound
    assert later.iterations[: len(result.iterations)] == result.iterations


def test_a_store_resumes_when_moved_with_less_memory_after_its_disk_limit(tmp_path):
    with survive.tiny_limits(records=4096, pending=30_000), pytest.raises(DiskFull):
        solve(COUNTED, count=True, store=tmp_path / "a", disk="200KB")
    with extsearch.inspect(tmp_path / "a") as run:
        assert run.summary().closed > 2000
    with survive.tiny_limits(records=256):
        (result,) = resume(shutil.move(tmp_path / "a", tmp_path / "b"), threads=3)
    assert result.states == STATES


def test_an_unnamed_store_is_removed_at_the_end(tiny):
    before = set(cache_folder().glob("*"))
    for result in solve_all([COUNTED] * 2, count=True):
        assert result.states == STATES and result.store is None
        assert len(set(cache_folder().glob("*")) - before) == 1
    assert set(cache_folder().glob("*")) == before


def test_flipped_bits_never_give_a_wrong_result(tiny, tmp_path):
    with (
        survive.tiny_limits(pending=10_000),
        signal_at_commit(3),
        pytest.raises(KeyboardInterrupt),
    ):
        solve(Gaps(extsearch.deal(12), "fixed"), by_depth=True, store=tmp_path / "whole", threads=1)
    data, chance, refused = (tmp_path / "whole" / "data.mdb").read_bytes(), random.Random(1), 0
    in_use = [at for at, byte in enumerate(data) if byte]
    for trial in range(40):
        flipped = bytearray(data)
        flipped[chance.choice(in_use)] ^= 1 << chance.randrange(8)
        (store := tmp_path / str(trial)).mkdir()
        (store / "data.mdb").write_bytes(flipped)
        try:
            assert [result.states for result in resume(store)] == [3256]
        except StoreError:
            refused += 1
    assert refused


def test_a_store_of_format_1_still_resumes(tmp_path):
    store = shutil.copytree(Path(__file__).parents[1] / "data" / "format-1", tmp_path / "store")
    with extsearch.inspect(store) as run:
        assert [s.status for s in run.summaries()] == [
            "solved",
            "invalid",
            "interrupted",
            "waiting",
        ]
        assert run.summary(3).closed > 1000
    results = [(result.verdict, result.length) for result in resume(store)]
    assert results == [("solved", 5), ("invalid", None), ("solved", 40), ("unsolvable", None)]
    assert all(verification.accepted for verification in extsearch.verify(store))


@pytest.mark.parametrize(("name", "reduced"), [("format-1-guide", False), ("format-2", True)])
def test_a_stored_proof_goes_on_by_the_rules_that_it_began_with(tmp_path, name, reduced):
    store = shutil.copytree(Path(__file__).parents[1] / "data" / name, tmp_path / "store")
    with extsearch.inspect(store) as run:
        assert [s.status for s in run.summaries()] == ["unsolvable", "interrupted"]
    assert [result.verdict for result in resume(store)] == ["unsolvable"] * 2
    finished, proof = extsearch.verify(store)
    assert finished.accepted and proof.accepted
    assert ("sleep, floating" in proof.trusted[-1]) == reduced


@pytest.mark.parametrize("time_limit", [None, 0])
def test_a_changed_definition_is_refused_even_with_nothing_left_to_search(tmp_path, time_limit):
    file = tmp_path / "walk.py"
    rules = "start = 0\ndef is_goal(n): return n == 5\n"
    rules += "def successors(n): return [('up', n + 1)] * (n < {})"
    file.write_text(rules.format(3))
    solve(extsearch.load_puzzle(file), store=tmp_path / "store", time_limit=time_limit)
    file.write_text(rules.format(9))
    for read in resume, extsearch.verify:
        with pytest.raises(InputError, match="has changed"):
            next(read(tmp_path / "store", puzzle=extsearch.load_puzzle(file)))


@pytest.mark.parametrize(
    "store, reason",
    [
        ("batch_slip-done", "reach a goal at a cost of 4"),
        ("mixed-count", "reach 4 states"),
        ("own_equality-count", "reach 55 states"),
    ],
)
def test_a_false_result_of_release_0_2_is_neither_verified_nor_repeated(tmp_path, store, reason):
    folder = Path(__file__).parents[1] / "data" / "own-0.2.0"
    subprocess.run(["tar", "xf", folder / "stores.tar.xz"], cwd=tmp_path, check=True)
    puzzle = extsearch.load_puzzle(folder / f"{store.partition('-')[0]}.py")
    assert reason in next(extsearch.verify(tmp_path / store, puzzle=puzzle)).reason
    with pytest.raises(InputError, match=reason):
        next(resume(tmp_path / store, puzzle=puzzle))
