"""Work is deleted only when it is finished, or the user asks."""

import itertools
import os
import shutil
import signal
import tempfile
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from click.testing import CliRunner

import extsearch
from extsearch import Gaps, InputError, StoreError, resume, solve, solve_all
from extsearch.cli import main
from extsearch.events import Iteration, Kept
from extsearch.runs import places
from extsearch.runs.listing import find_stores
from tools.faults import Fault, injected
from tools.survive.blows import at_commit, signal_at_commit

EASY, LONG = Gaps(extsearch.deal(63)), Gaps(extsearch.deal(10), "fixed")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", tempfile.mkdtemp(dir=tmp_path))


def interrupted(batch, **options):
    events = []
    with signal_at_commit(2), pytest.raises(KeyboardInterrupt):
        list(solve_all(batch, count=True, on_event=events.append, **options))
    (store,) = (event.store for event in events if isinstance(event, Kept))
    return Path(store)


def statuses():
    return [listing.status for listing in find_stores()]


def test_a_store_that_was_kept_once_stays_until_it_is_decided(tiny, tmp_path):
    store = shutil.move(interrupted([EASY, LONG, EASY]), tmp_path / "moved")
    with extsearch.inspect(store) as run:
        expanded = run.summary(2).expanded
    assert next(resume(store)).states == 708
    with pytest.raises(BrokenPipeError):
        next(results := resume(store))
        results.throw(BrokenPipeError())
    _, aborted, _ = resume(store, time_limit=0)
    assert (aborted.verdict, aborted.expanded, aborted.store) == ("aborted", expanded, str(store))
    assert [result.states for result in resume(store)] == [708, 36_552, 708]
    assert not store.exists()


def test_the_last_result_is_kept_if_it_could_not_be_shown(tiny):
    results = resume(store := interrupted([LONG]))
    next(results)
    with pytest.raises(BrokenPipeError):
        results.throw(BrokenPipeError())
    with closing(resume(store)) as results:
        assert next(results).states == 36_552
    assert not store.exists()


@pytest.mark.parametrize("with_ctrl_c", [True, False])
def test_a_closed_pipe_keeps_a_short_search_only_after_ctrl_c(with_ctrl_c):
    def listen(event):
        if isinstance(event, Iteration) and event.expanded > 1000:
            if with_ctrl_c:
                signal.raise_signal(signal.SIGINT)
            raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        solve(Gaps(extsearch.deal(9, 8)), heuristic="misplaced", on_event=listen)
    assert statuses() == ["interrupted"] * with_ctrl_c
    for store in places.unnamed():
        with extsearch.inspect(store) as run:
            assert run.summary().expanded > 1000
        assert [result.length for result in resume(store)] == [40]


@pytest.mark.parametrize("writer_dies_too", [True, False])
def test_a_batch_that_was_cut_short_says_so(tiny, writer_dies_too):
    stopped, handler = threading.Event(), signal.getsignal(signal.SIGINT)

    def pipe():
        yield from (EASY, LONG)
        stopped.wait()

    def ctrl_c():
        os.kill(os.getpid(), signal.SIGINT)
        if writer_dies_too:
            stopped.set()

    with at_commit(2, ctrl_c), pytest.raises(KeyboardInterrupt):
        list(solve_all(pipe(), count=True))
    stopped.set()
    assert signal.getsignal(signal.SIGINT) is handler
    (store,) = places.unnamed()
    with pytest.warns(UserWarning, match="followed position 2 is not in this store"):
        assert [result.states for result in resume(store)] == [708, 36_552]
    assert statuses() == ["partial"]
    for command in ["inspect", str(store)], ["stores", "--remove-finished"]:
        assert "stored only in part" in CliRunner().invoke(main, command).output
    assert store.exists()


def test_resume_does_not_exit_with_0_for_a_part_of_a_batch(cli, tmp_path):
    stopped = threading.Event()

    def pipe():
        yield EASY
        stopped.wait()

    next(solve_all(pipe(), store=tmp_path / "part"))
    stopped.set()
    next(solve_all(iter([EASY]), store=tmp_path / "whole"))
    part, whole = cli("resume", "part"), cli("resume", "whole")
    assert (part.returncode, whole.returncode) == (3, 0)
    assert part.stdout.count("No solution") == 1 and "still arriving" in part.stderr


def test_a_long_list_is_stored_whole_or_not_at_all(tmp_path):
    batch, sizes = [EASY, *[InputError("bad " * 250)] * 10_000], set()
    for commit in range(4):
        store, fault = tmp_path / str(commit), Fault(commit, "after", "power cut", kind="commit")
        with injected(fault, tmp_path / "struck"), pytest.raises(StoreError):
            list(solve_all(batch, store=store))
        if (store / "data.mdb").exists():
            with extsearch.inspect(store) as run:
                sizes.add(len(run.positions()))
        else:
            sizes.add(0)
    assert sizes == {0, len(batch)}


def test_a_signal_does_not_wait_for_the_end_of_a_file(tmp_path):
    class Endless:
        def __iter__(self):
            yield from (EASY, EASY)
            signal.raise_signal(signal.SIGTERM)
            yield from itertools.repeat(EASY)

    with pytest.warns(UserWarning, match="no store"), pytest.raises(KeyboardInterrupt):
        list(solve_all(Endless(), store=tmp_path / "store"))
    assert not (tmp_path / "store").exists()


def test_positions_before_a_failure_of_the_input_are_solved_and_called_a_part(tmp_path):
    def failing():
        yield EASY
        raise InputError("the rest is unreadable")

    results = solve_all(failing(), store=tmp_path / "store")
    assert next(results).verdict == "unsolvable"
    with pytest.raises(InputError, match="unreadable"):
        next(results)
    assert [listing.status for listing in find_stores([tmp_path])] == ["partial"]


def mount_on_a_network(monkeypatch, folder):
    mounts = [SimpleNamespace(mountpoint=str(folder), fstype="nfs4")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)


def test_with_the_cache_folder_on_a_network_a_store_goes_to_the_temporary_one(
    tiny, tmp_path, monkeypatch
):
    mount_on_a_network(monkeypatch, tmp_path / "cache")
    store = interrupted([LONG])
    assert store.parent == Path(tempfile.gettempdir()) and statuses() == ["interrupted"]
    assert [result.states for result in resume(store)] == [36_552] and not store.exists()
    mount_on_a_network(monkeypatch, tmp_path)
    with pytest.raises(StoreError, match=r"network file system.*--store DIR or XDG_CACHE_HOME"):
        solve(LONG, count=True)
