from pathlib import Path
from types import SimpleNamespace

import pytest

from extsearch.errors import InputError
from extsearch.runs.settings import DEFAULT_MEMORY, Settings, size_in_bytes
from extsearch_storage import system

MiB, GiB = 1 << 20, 1 << 30
UNLIMITED = 9223372036854771712  # as cgroup v1 says it


@pytest.fixture
def machine(monkeypatch):
    """Gives the default resources on a large machine with the given files on control groups."""
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(16)))
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=64 * GiB))
    monkeypatch.setattr(system, "resident_bytes", lambda: 0)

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


MEASURED = """
import atexit, resource, sys
from extsearch.cli import main
atexit.register(lambda: print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, file=sys.stderr))
main()
"""
WITHOUT_LINUX = """
import ctypes, mmap, os, signal, sys
import llvmlite.binding, psutil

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
