"""Real Dask processes on loopback."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest import mock

import distributed
import psutil
import pytest

import extsearch
from extsearch import Gaps, InputError, ResourceError, StoreError, Tiles, solve
from extsearch.cluster.connection import connect
from tools.faults import Fault
from tools.survive import puzzles, writes

GAPS = Gaps(extsearch.deal(9, 8))
TILES = Tiles("8 6 7 2 5 4 3 0 1")
TINY = "tools.survive.limits"  # as a worker's preload


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


class Farm:
    """A scheduler and workers as users start them, each worker with a disk of its own."""

    def __init__(self, folder, workers):
        self.folder, self.workers, self.scheduler = folder, [None] * workers, None
        self.revive()

    def _dask(self, home, program, *arguments):
        local = "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *local, *arguments]
        environment = os.environ | {"XDG_CACHE_HOME": str(self.folder / home)}
        return subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)

    def revive(self):
        if not self.scheduler or self.scheduler.poll() is not None:
            self.close()
            file = self.folder / f"{time.time_ns()}.json"
            self.scheduler = self._dask(
                "scheduler", "scheduler", "--port=0", f"--scheduler-file={file}"
            )
            self.address = json.loads(until(lambda: file.exists() and file.read_text()))["address"]
        options = "--no-nanny", "--nthreads=1", "--memory-limit=0", f"--preload={TINY}"
        for index, worker in enumerate(self.workers):
            if not worker or worker.poll() is not None:
                self.workers[index] = self._dask(f"disk{index}", "worker", self.address, *options)
        with distributed.Client(self.address) as client:
            pids = {worker.pid for worker in self.workers}
            until(lambda: set(client.run(os.getpid, on_error="ignore").values()) == pids)

    def close(self):
        for process in filter(None, [*self.workers, self.scheduler]):
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    for puzzle in GAPS, TILES:  # compiles here, and not in every worker
        solve(puzzle, search="astar", heuristic="misplaced", time_limit=0)
    farm = Farm(tmp_path_factory.mktemp("farm"), 3)
    yield farm
    farm.close()


@pytest.mark.parametrize(
    "puzzle, options",
    [
        (Gaps(extsearch.deal(5, 7)), {"heuristic": "misplaced"}),
        (Gaps(extsearch.deal(12), "fixed"), {"search": "any", "heuristic": "misplaced"}),
        (TILES, {"heuristic": "manhattan"}),
        (Tiles("1 2 3 4 5 0", size=(3, 2)), {"by_depth": True}),
    ],
)
def test_three_workers_give_the_results_of_one_machine(farm, tmp_path, puzzle, options):
    alone = solve(puzzle, **{"search": "astar"} | options)
    spread = solve(puzzle, cluster=farm.address, store=tmp_path, **options)
    for name in "verdict", "length", "optimal", "by_depth":
        assert getattr(spread, name) == getattr(alone, name)
    assert dict(spread.iterations).keys() == dict(alone.iterations).keys()
    assert next(extsearch.verify(tmp_path, cluster=farm.address)).accepted
    with extsearch.inspect(tmp_path, cluster=farm.address) as run, run.states() as states:
        assert len(states.shards) == run.summary().shards == 3
        assert states.lookup(puzzle.start).status == "closed"
    assert not list(tmp_path.glob("shard-*"))


@pytest.mark.parametrize("form", [puzzles.Batch, puzzles.Compiled, puzzles.Growing])
def test_a_users_puzzle_is_counted_and_verified(farm, tmp_path, form):
    result = solve(form(), count=True, cluster=farm.address, store=tmp_path)
    assert result.states == result.expanded == puzzles.SIZE
    assert next(extsearch.verify(tmp_path, puzzle=form(), cluster=farm.address)).accepted


def test_a_users_file_runs_on_the_workers_and_must_come_out_the_same(farm, tmp_path, monkeypatch):
    bridge = extsearch.load_puzzle(Path(__file__).parents[2] / "docs/examples/bridge.py")
    for result in extsearch.solve_all([bridge] * 2, cluster=farm.address):
        assert result.cost == 17 and bridge.is_goal(result.path[-1])
    (tmp_path / "far.py").write_text(
        "import os\nEND = int(os.environ.get('END', 3))\nstart = 0\n"
        "def successors(n): return [('up', n + 1)] * (n < END)\n"
        "def is_goal(n): return n == 5\n"
    )
    monkeypatch.setenv("END", "9")
    with pytest.raises(InputError, match="comes out differently on a worker"):
        solve(extsearch.load_puzzle(tmp_path / "far.py"), cluster=farm.address)


@pytest.mark.parametrize(
    "fault",
    [
        Fault(1, "after", "power cut", "1", "commit"),
        Fault(3, "torn", "power cut", "main", "commit"),
    ],
)
def test_a_fault_in_either_phase_of_a_checkpoint(farm, fault):
    assert writes.fail_a_checkpoint(farm.address, fault, ("counted", None, 36_552, None))


def test_a_paused_worker_is_an_error(farm, tmp_path):
    def set_status(name, dask_worker):
        dask_worker.status = distributed.core.Status[name]

    with distributed.Client(farm.address, set_as_default=False) as dask:
        worker = min(dask.nthreads())
        dask.run(set_status, "paused", workers=[worker])
        try:
            with pytest.raises(ResourceError, match=f"paused the worker at {worker}"):
                solve(GAPS, count=True, cluster=farm.address)
        finally:
            dask.run(set_status, "running", workers=[worker])


def test_another_version_on_the_workers_is_an_error(farm, tmp_path, monkeypatch):
    ours = shutil.copytree(Path(extsearch.__file__).parent, tmp_path / "extsearch")
    (ours / "api.py").write_text("# another release")
    monkeypatch.setattr(extsearch.__spec__, "origin", str(ours / "__init__.py"))
    with pytest.raises(ResourceError, match="another version of extsearch"):
        solve(GAPS, cluster=farm.address)


def test_a_host_whose_name_begins_with_local_is_joined(monkeypatch):
    monkeypatch.setattr(distributed, "Client", join := mock.Mock(side_effect=OSError("no answer")))
    with pytest.raises(ResourceError, match="cannot join the cluster at local-head:8786"):
        solve(GAPS, cluster="local-head:8786")
    assert join.call_args.args == ("local-head:8786",)


@contextmanager
def client(*arguments, board=""):
    command = [sys.executable, "-m", "extsearch", *map(str, arguments)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        process.stdin.write(board)
        process.stdin.close()
        try:
            yield process
        finally:
            process.kill()


def closed_in(store):
    try:
        with extsearch.inspect(store) as run:
            return sum(summary.closed for summary in run.summaries())
    except StoreError:
        return 0


def test_resume_after_a_worker_the_client_and_the_scheduler_are_killed(farm, tmp_path):
    chance, puzzle = random.Random(1), Gaps(extsearch.deal(42))
    arguments, board = ("gaps", "--count", "--store", tmp_path), puzzle.write(puzzle.start)
    for victim in "worker", "client", "scheduler":
        before = closed_in(tmp_path)
        with client(*arguments, "--cluster", farm.address, board=board) as process:
            until(lambda before=before: closed_in(tmp_path) > before)
            time.sleep(chance.uniform(0, 0.2))
            victims = {"worker": chance.choice(farm.workers), "scheduler": farm.scheduler}
            victims.get(victim, process).kill()
            victims.get(victim, process).wait()
            assert process.wait(90) == (-9 if victim == "client" else 4)
            assert victim == "client" or "extsearch resume" in process.stderr.read()
        farm.revive()
        arguments, board = ("resume", tmp_path), ""

    (shard,) = (farm.folder / "disk1").glob(f"extsearch/stores/*{run_of(tmp_path)}*")
    hidden = shutil.move(shard, farm.folder / "hidden")
    with pytest.raises(StoreError, match=f"is missing: {shard.name}"):
        list(extsearch.resume(tmp_path, cluster=farm.address))
    shutil.move(hidden, shard)
    (result,) = extsearch.resume(tmp_path, cluster=farm.address)
    assert result.states == result.expanded == 1_219_901


@pytest.mark.timeout(60)
def test_a_worker_that_dies_holding_a_result_is_noticed(farm):
    with connect(farm.address) as cluster:
        pid, *_ = cluster.on_each(workers := cluster.workers[:1], os.getpid)
        (victim,) = (worker for worker in farm.workers if worker.pid == pid)
        future = cluster.submit(*workers, os.getpid)
        until(future.done)
        victim.send_signal(signal.SIGSTOP)
        threading.Timer(0.3, victim.kill).start()
        with pytest.raises(ResourceError, match="is gone"):
            cluster.gather([future], workers)
    victim.wait()
    farm.revive()


def test_two_local_workers_count_tiles_by_depth_through_kills(tmp_path, monkeypatch):
    # Without tiny limits the search could end between two checkpoints, before a kill.
    monkeypatch.setenv("DASK_DISTRIBUTED__WORKER__PRELOAD", repr([TINY]))
    chance, board = random.Random(2), "1 2 3 4 5\n6 7 8 9 0\n"
    arguments = "tiles", "--by-depth", "--cluster=local:2", "--store", tmp_path
    for victim in "client", "worker":
        before = closed_in(tmp_path)
        with client(*arguments, board=board * (victim == "client")) as process:
            until(lambda before=before: closed_in(tmp_path) > before)
            time.sleep(chance.uniform(0, 0.2))
            children = psutil.Process(process.pid).children()
            workers = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
            (process if victim == "client" else chance.choice(workers)).kill()
            assert process.wait(90) == (-9 if victim == "client" else 4)
            assert not psutil.wait_procs(workers, 30)[1]
        arguments = "resume", tmp_path
    monkeypatch.undo()
    assert closed_in(tmp_path) < 1_814_400
    (result,) = extsearch.resume(tmp_path)
    assert result.by_depth == solve(Tiles(board), by_depth=True).by_depth


def test_shards_of_format_2_are_resumed_and_verified(tmp_path):
    store = shutil.copytree(Path(__file__).parents[1] / "data/format-2-shards", tmp_path / "store")
    with extsearch.inspect(store) as run, run.states() as states:
        assert len(states.shards) == 2 and states.lookup(GAPS.start).status == "closed"
    (result,) = extsearch.resume(store)
    assert result.length == 40 and next(extsearch.verify(store)).accepted


def run_of(store):
    with extsearch.inspect(store) as run:
        return run.reader.snapshot(1).shards.name


def test_many_positions_come_back_in_order(farm):
    batch = [Gaps(extsearch.deal(number, 7)) for number in range(1, 9)]
    batch.insert(2, InputError("line 11: bad"))
    alone, spread = (
        [(r.position, r.verdict, r.length) for r in extsearch.solve_all(batch, cluster=address)]
        for address in (None, farm.address)
    )
    assert spread == alone and len(alone) == 9


@pytest.mark.parametrize("stop", ["time limit", "signal"])
def test_unfinished_positions_of_a_batch_go_on_where_they_are_kept(farm, tmp_path, stop):
    def parts():
        with extsearch.inspect(tmp_path) as run:
            pattern = f"disk*/extsearch/stores/shard-{run.reader.batch().name}-*/data.mdb"
        return sorted((file.parent for file in farm.folder.glob(pattern)), key=lambda at: at.name)

    def interrupt():
        until(lambda: len([*farm.folder.glob("disk*/*/*/shard-*/data.mdb")]) == len(before) + 2)
        os.kill(os.getpid(), signal.SIGINT)

    batch, before = [Gaps(extsearch.deal(3))] * 2, [*farm.folder.glob("disk*/*/*/shard-*/data.mdb")]
    solve_all = partial(
        extsearch.solve_all, batch, count=True, cluster=farm.address, store=tmp_path
    )
    if stop == "signal":
        threading.Thread(target=interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            list(solve_all())
    else:
        list(solve_all(time_limit=0.1))
    expanded = []
    for part in parts():
        with extsearch.inspect(part) as run:
            expanded.append(run.summary().expanded)
    again = extsearch.resume(tmp_path, cluster=farm.address, time_limit=0)
    assert [result.expanded for result in again] == expanded and min(expanded) > 0


def test_a_definition_that_is_sent_by_value_is_taken(farm):
    class Local(puzzles.Plain):
        def is_goal(self, at):
            return at == 9

    assert solve(Local(), heuristic=lambda at: 0, cluster=farm.address).cost == 3


AUDIT = """
import os, sys
def note(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto") and type(arguments[1]) is tuple:
        with open(os.environ["ADDRESSES"], "a") as log:
            print(os.getpid(), event, arguments[1][0], file=log)
sys.addaudithook(note)
"""


def test_a_local_cluster_keeps_to_loopback_and_is_stopped(cli, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(AUDIT)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("ADDRESSES", str(tmp_path / "log"))
    options = "--heuristic=misplaced", "--cluster=local:2", "--store=s"
    assert cli("gaps", *options, "-t", 0.05, stdin=GAPS.write(GAPS.start)).returncode == 3
    lines = [line.split() for line in (tmp_path / "log").read_text().splitlines()]
    assert {event for _, event, _ in lines} == {"socket.bind", "socket.connect"}
    assert {host for *_, host in lines} <= {"127.0.0.1", "::1"}
    pids = {int(pid) for pid, *_ in lines}
    assert len(pids) == 3 and not any(map(psutil.pid_exists, pids))
    assert json.loads(cli("resume", "s", "--json").stdout)["length"] == 40
    assert next(extsearch.verify(tmp_path / "s")).accepted


def test_without_the_extra_the_error_says_how_to_install_it(cli, tmp_path):
    (tmp_path / "distributed.py").write_text("raise ModuleNotFoundError(name='distributed')")
    run = cli("gaps", "--cluster=local:2", stdin=GAPS.write(GAPS.start))
    assert run.returncode == 2 and "pip install '.[cluster]'" in run.stderr
