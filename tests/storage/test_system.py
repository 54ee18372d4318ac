import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from extsearch.errors import InputError
from extsearch.runs.settings import DEFAULT_MEMORY, Settings, size_in_bytes
from extsearch_storage import folder as folders
from extsearch_storage import system
from extsearch_storage.store import Store, StoreLimits

MiB, GiB = 1 << 20, 1 << 30
UNLIMITED = 9223372036854771712  # as cgroup v1 says it


@pytest.fixture
def machine(monkeypatch):
    """Gives the default resources on a large machine with the given files on control groups."""
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(16)))
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=64 * GiB))
    monkeypatch.setattr(system, "resident_bytes", lambda: 0)
    for name in ("cpu_quotas", "memory_limits"):
        monkeypatch.setattr(system, name, getattr(system, name).__wrapped__)  # without its cache

    def resources(membership, limits, mounts=""):
        files = {Path("/sys/fs/cgroup", name): text for name, text in limits.items()}
        files |= {Path("/proc/self/cgroup"): membership, Path("/proc/self/mountinfo"): mounts}
        monkeypatch.setattr(Path, "read_bytes", lambda file: read(files, file))
        chosen = Settings().resources()
        return chosen.memory, chosen.threads

    def read(files, file):
        if file not in files:
            raise FileNotFoundError(file)
        return f"{files[file]}\n".encode() if files[file] else b""

    return resources


def test_without_limits_the_defaults_are_the_machines(machine):
    v1 = {"memory/memory.limit_in_bytes": UNLIMITED, "cpu/cpu.cfs_quota_us": -1}
    v1["cpu/cpu.cfs_period_us"] = 100_000
    assert machine("2:cpu:/\n1:memory:/", v1) == (DEFAULT_MEMORY, 16)
    assert machine("0::/", {"memory.max": "max", "cpu.max": "max 100000"}) == (DEFAULT_MEMORY, 16)
    assert machine("", {}) == (DEFAULT_MEMORY, 16)


@pytest.mark.parametrize("tightest", ["", "pod/", "pod/job/"])
def test_the_tightest_group_of_the_chain_counts(machine, tightest):
    v1, v2 = {}, {}
    for group in ("", "pod/", "pod/job/", "other/"):
        size, quota = {tightest: (GiB, 250), "other/": (MiB, 1)}.get(group, (2 * GiB, 800))
        v2 |= {f"{group}memory.max": size, f"{group}cpu.max": f"{quota} 100"}
        v1[f"memory/{group}memory.limit_in_bytes"] = size
        v1 |= {f"cpu/{group}cpu.cfs_quota_us": quota, f"cpu/{group}cpu.cfs_period_us": 100}
    assert machine("0::/pod/job", v2) == (768 * MiB, 3)
    assert machine("3:cpu,cpuacct:/pod/job\n2:memory:/pod/job\n0::/", v1) == (768 * MiB, 3)


def test_a_container_that_sees_only_its_part_of_the_chain(machine):
    mounts = "30 25 0:26 /docker/abc /sys/fs/cgroup/memory ro master:9 - cgroup cgroup rw,memory"
    limits = {"memory/memory.limit_in_bytes": 2 * GiB, "memory/job/memory.limit_in_bytes": GiB}
    assert machine("1:memory:/docker/abc", limits, mounts)[0] == 1536 * MiB
    assert machine("1:memory:/docker/abc/job", limits, mounts)[0] == 768 * MiB


def test_what_others_in_the_group_use_is_taken_off_but_not_cached_files(machine):
    stat = f"anon 1\ninactive_file {256 * MiB}\nactive_file {256 * MiB}"
    v2 = {"memory.max": "max", "memory.high": GiB, "memory.current": GiB, "memory.stat": stat}
    assert machine("0::/", v2)[0] == 384 * MiB
    stat = f"inactive_file 5\ntotal_inactive_file {512 * MiB}"
    v1 = {"limit_in_bytes": GiB, "usage_in_bytes": GiB, "stat": stat}
    assert machine("1:memory:/", {f"memory/memory.{k}": v for k, v in v1.items()})[0] == 384 * MiB


def test_a_cpuset_counts_as_the_affinity_that_it_leaves(machine, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {4, 5})
    assert machine("0::/", {"cpu.max": "400 100"})[1] == 2
    assert machine("0::/", {"cpu.max": "10 100"})[1] == 1


@pytest.mark.parametrize(
    "size, spellings",
    [
        (256 * MiB, ["256Mi", "256MiB", " 256 mib ", ".25Gi", "256 mebibytes", 256 * MiB]),
        (1_100_000_000, ["1.1G", "1.1GB", "1100m", "1.1 gigabytes", "1100000000 bytes", 1.1e9]),
    ],
)
def test_sizes(size, spellings):
    assert {size_in_bytes(spelling) for spelling in spellings} == {size}


@pytest.mark.parametrize(
    "text", ["300 potatoes", "3 Gbit", "1,5GB", "1GB 512MB", "GB", "", "-1GB", "50%", "1iB", "nan"]
)
def test_what_is_no_size(text):
    with pytest.raises(InputError, match="not a size"):
        Settings(memory=text)


WITHOUT_LINUX = """
import ctypes, mmap, os, signal, sys
import filelock, llvmlite.binding, psutil

class Library(ctypes.CDLL):
    def __init__(self, name, *arguments, **options):
        super().__init__(os.fspath(name), *arguments, **options)  # None is a TypeError on Windows

def refuse(event, arguments):
    if event == "open" and str(arguments[0]).startswith(("/proc/self/", "/sys/fs/")):
        raise FileNotFoundError(arguments[0])
    if event == "open" and not arguments[2] & os.O_ACCMODE and os.path.isdir(arguments[0]):
        raise PermissionError(arguments[0])

ctypes.CDLL = Library
sys.addaudithook(refuse)
del os.sched_getaffinity, os.setpgrp, mmap.MADV_DONTNEED, signal.pthread_kill
del psutil.Process.cpu_affinity
"""
PEAK = """
import atexit, os, pathlib, re, sys
def peak():
    status = pathlib.Path(f"/proc/{os.getpid()}/status").read_text()
    return int(re.search(r"VmHWM:\\s*(\\d+)", status)[1]) << 10
atexit.register(lambda: print(peak(), file=sys.stderr))
"""
COMMAND = "from extsearch.cli import main; main()"
READ_AND_DELETE = """
from extsearch_storage.store import Store, StoreLimits
store, keys = Store(pathlib.Path("store"), StoreLimits()), [n.to_bytes(2) for n in range(4000)]
store.create()
print(peak())
for key in keys:
    store.put(key, key * 15_000, compress=bytes)
    if store.is_due:
        store.commit()
store.commit()
for key in keys:
    assert store.read([key]) == [key * 15_000]
    store.delete(key)
store.commit()
assert not any(store.read(keys))
"""


def run(folder, program, *arguments, stdin=""):
    """Gives the exit status, the output, and the peak resident size."""
    command = [sys.executable, "-c", PEAK + program, *arguments]
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stdout, int(done.stderr.split()[-1])


@pytest.mark.parametrize("prologue", ["", WITHOUT_LINUX], ids=["Linux", "elsewhere"])
def test_a_stores_pages_do_not_stay_resident(tmp_path, prologue):
    _, at_first, peak = run(tmp_path, prologue + READ_AND_DELETE)
    assert peak - int(at_first) < StoreLimits().memory + 8 * MiB
    assert (tmp_path / "store" / "data.mdb").stat().st_size > 100 * MiB


def test_a_search_runs_resumes_and_verifies_without_linux(tmp_path):
    def command(*arguments):
        line = [*arguments, "--memory", "256MiB"]
        status, output, peak = run(tmp_path, WITHOUT_LINUX + COMMAND, *line, stdin=board)
        assert peak <= 256 * MiB
        return status, output

    board = "8 6 7 2 5 4 3 0 1"
    assert command("tiles", "--count", "--store", "store", "-t", "0")[0] == 3
    status, output = command("resume", "store")
    assert status == 0 and "Reachable: 181440 states" in output
    assert command("verify", "store")[0] == 0


def test_a_lock_is_deleted_where_a_held_one_cannot_be(tmp_path, monkeypatch):
    claim, unlink = folders.claim(tmp_path / "store"), Path.unlink

    def as_on_windows(file, **options):
        if file.name == "run.lock" and claim.is_locked:
            raise PermissionError(file)
        unlink(file, **options)

    monkeypatch.setattr(Path, "unlink", as_on_windows)
    folders.remove(tmp_path / "store", claim)
    assert not any(tmp_path.iterdir())


OUTGROW_THE_ADDRESS_SPACE = """
import itertools, psutil, resource
from extsearch_storage.errors import StoreError
from extsearch_storage.store import Store, StoreLimits
store = Store(pathlib.Path("store"), StoreLimits())
store.create()
store.commit()
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + (24 << 20), -1))
try:
    for number in itertools.count():
        store.put(number.to_bytes(2), bytes(1 << 20))
        store.commit()
except StoreError as error:
    print(number, error)
try:
    store.read([bytes(2)])
except StoreError as error:
    assert "ulimit -v" in str(error), error
store.close()
"""


def test_a_store_that_outgrows_the_address_space_says_so_and_stays_whole(tmp_path):
    number, message = run(tmp_path, OUTGROW_THE_ADDRESS_SPACE)[1].split(maxsplit=1)
    assert "ulimit -v" in message and int(number) > 16
    with closing(Store.resume(tmp_path / "store", StoreLimits())) as store:
        assert store.read([(int(number) - 1).to_bytes(2)]) == [bytes(MiB)]
