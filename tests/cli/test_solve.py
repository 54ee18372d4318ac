import csv
import json
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import extsearch
from extsearch import Gaps

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
BRIDGE = Path(__file__).parents[2] / "docs" / "examples" / "bridge.py"
STATISTICS = r"Tree size: \d+ nodes\nTime: \d+\.\d seconds\nEvaluation: \d+\.\d average\n"
SOLVED = rf"(Iteration f=\d+ \(\d+ nodes\)\n)+Solution is( \w\w[1-4]?)*\n{STATISTICS}"


def deal(number, columns=13):
    puzzle = Gaps(extsearch.deal(number, columns))
    return puzzle.write(puzzle.start) + "\n\n"


@contextmanager
def running(tmp_path, *arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-m", "extsearch", *arguments]
    with subprocess.Popen(command, cwd=tmp_path, text=True, bufsize=1, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_text_output_with_a_bad_position_between_good_ones(cli):
    run = cli("gaps", INPUTS / "gaps-bad-between-good.txt")
    assert re.fullmatch(f"{SOLVED}\n{SOLVED}", run.stdout)
    assert run.returncode == 2 and "line 8: 4h appears twice" in run.stderr


def test_json_output_and_the_highest_status(cli):
    won = (INPUTS / "gaps-already-won.txt").read_text()
    run = cli("gaps", "--json", "-t", 0, stdin=f"{deal(1)}{deal(1).replace('Jd', 'Jx')}{won}")
    aborted, invalid, solved = map(json.loads, run.stdout.splitlines())
    assert (aborted["verdict"], aborted["optimal"]) == ("aborted", False)
    assert 0 < aborted["lower_bound"] <= 84 and "no solution is shorter" in run.stderr
    assert (invalid["position"], invalid["verdict"]) == (2, "invalid") and "Jx" in invalid["error"]
    assert (solved["moves"], solved["length"], solved["optimal"]) == ([], 0, True)
    assert run.returncode == 3


def test_counts_and_parity(cli):
    run = cli("tiles", "--count", "--by-depth", stdin="1 2 3 0")
    depths = "".join(f"Depth {d}: {n} states\n" for d, n in enumerate([1, 2, 2, 2, 2, 2, 1]))
    assert re.fullmatch(f"{depths}Reachable: 12 states\n{STATISTICS}", run.stdout)
    run = cli("tiles", INPUTS / "tiles-wrong-parity-4x4.txt")
    assert run.stdout.startswith("No solution\n") and "'ordered'" in run.stderr


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        (["gaps", "--memory", "10MB"], 4, "the least that works is 256MiB"),
        (["gaps", "--memory", "lots"], 2, "not a size"),
        (["gaps", "--threads", "0"], 2, "at least one thread"),
        (["gaps", "--depth", "3"], 2, "--search dfs"),
        (["gaps", "--store", "/"], 4, "holds other files"),
        (["resume", "."], 4, "not a store"),
        (["inspect", "nowhere"], 4, "does not exist"),
    ],
)
def test_refusals(cli, arguments, status, cause):
    run = cli(*arguments, stdin=deal(63))
    assert (run.returncode, run.stdout) == (status, "")
    assert cause in run.stderr and "Traceback" not in run.stderr


def test_positions_are_solved_as_they_arrive_and_a_closed_pipe_ends_quietly(tmp_path):
    with running(tmp_path, "gaps", "--json", "--heuristic", "misplaced") as process:
        process.stdin.write(deal(63))
        assert json.loads(process.stdout.readline())["verdict"] == "unsolvable"
        process.stdout.close()
        process.stdin.write(deal(63))
        assert process.wait(60) == 141 and "Error" not in process.stderr.read()


def test_a_running_store_can_be_inspected_but_not_resumed_and_survives_sigterm(tmp_path, cli):
    def status():
        run = cli("inspect", "my store", "--json", "--position", 1)
        return json.loads(run.stdout) if run.returncode == 0 else {"expanded": 0}

    with running(tmp_path, "gaps", "--count", "--threads=1", "--store", "my store") as process:
        process.stdin.write(deal(3) + deal(63))
        while not (seen := status())["expanded"]:
            assert process.poll() is None
            time.sleep(0.2)
        assert seen["status"] == "running" and seen["open"] and seen["closed"] and seen["bytes"]
        second = cli("resume", "my store")
        assert second.returncode == 4 and "running search" in second.stderr
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 130
        assert "extsearch resume 'my store'" in process.stderr.read()
    assert status()["status"] == "interrupted" and status()["expanded"] >= seen["expanded"]
    assert "Reachable: 708 states" in cli("resume", "my store", "-t", 0.5).stdout


def peak_of(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) << 10


def test_peak_memory_stays_within_the_least_cap(tmp_path):
    with running(tmp_path, "gaps", "--count", "--json", "--memory", "256MiB") as process:
        process.stdin.write(deal(67) * 2)
        assert [json.loads(process.stdout.readline())["states"] for _ in "12"] == [6_160_666] * 2
        assert peak_of(process) <= 256 << 20


def test_a_first_run_compiles_within_the_least_cap(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    with running(tmp_path, "gaps", "--json", "--memory", "256MiB") as process:
        process.stdin.write(deal(2))
        assert json.loads(process.stdout.readline())["length"] == 74
        assert "Compiling" in process.stderr.readline() and peak_of(process) <= 256 << 20


def test_inspect_and_verify(cli, tmp_path):
    cli("gaps", "--store", "s", "--heuristic", "misplaced", stdin=deal(9, 8))
    assert re.search(r"Open +[\d,]+ \(may include duplicates\)", cli("inspect", "s").stdout)
    best = cli("inspect", "s", "--best", 2, "--native").stdout
    assert cli("gaps", stdin=best).stdout.count("Tree size") == 2
    assert "closed f=" in cli("inspect", "s", "--board", deal(9, 8)).stdout
    rows = list(csv.DictReader(cli("inspect", "s", "--export", "csv").stdout.splitlines()))
    buckets = json.loads(cli("inspect", "s", "--frontier", "--json").stdout)["frontier"]
    assert len(rows) == sum(bucket["open"] for bucket in buckets) > 100
    assert cli("inspect", "s", "--plot", "s.png").returncode == 0
    assert (tmp_path / "s.png").read_bytes().startswith(b"\x89PNG")
    assert "Taken on trust  that the heuristic 'misplaced'" in cli("verify", "s").stdout
    assert cli("stores", ".", "--remove-finished").returncode == 0 and not (tmp_path / "s").exists()


def test_a_store_runs_only_the_code_that_is_named(cli, tmp_path):
    (tmp_path / "p.py").write_text(BRIDGE.read_text() + "\nopen('ran', 'w').close()\n")
    run = cli("run", "p.py", "-t", 0, "--store", "s")
    assert run.returncode == 3 and "extsearch resume s --puzzle=p.py" in run.stderr
    (tmp_path / "ran").unlink()
    assert cli("inspect", "s").returncode == 0 and cli("resume", "s").returncode == 2
    assert not (tmp_path / "ran").exists()
    assert "Solution is" in cli("resume", "s", "--puzzle=p.py").stdout
