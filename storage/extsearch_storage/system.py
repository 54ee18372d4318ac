"""All that depends on the operating system. Where a call is missing, there is a way without it."""

import _thread
import ctypes
import errno
import gc
import math
import mmap
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

_CGROUP_MOUNT = re.compile(r"^\S+ \S+ \S+ (\S+) (\S+) .*- cgroup", re.MULTILINE)
# A group counts cached files as used, but gives them up. In v1 the later totals include subgroups.
_FILE_CACHE = re.compile(r"^(?:total_)?((?:in)?active_file) (\d+)$", re.MULTILINE)
_NO_LIMIT = 1 << 62  # bytes; cgroup v1 shows a larger number where there is no limit
_MAPS = Path("/proc/self/maps")
_WORTH_TRIMMING = 8 << 20
_LARGEST_FOLIO = 2 << 20  # of a mapped file, which one touch can make resident
_TOUCHES = 6  # between two releases of a map's pages
MAPPED_BYTES = (_TOUCHES + 3) * _LARGEST_FOLIO  # resident at worst, with the B-tree's upper pages

_resident_after_trim = 0


def cores() -> int:
    """How many this process may keep busy. Its affinity is already within any cpuset."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([allowed or 1, *cpu_quotas()])


def available_bytes() -> int:
    """How much more memory this process may take, of the machine's and of its container's."""
    import psutil

    available = psutil.virtual_memory().available
    for group, limit in memory_limits().items():
        used = sum(_numbers(group, "memory.current", "memory.usage_in_bytes"))
        cached = dict(_FILE_CACHE.findall(_text(group / "memory.stat")))
        used = max(used - sum(map(int, cached.values())), resident_bytes())
        available = min(available, max(limit - used, 0))
    return available


@cache
def cpu_quotas() -> list[int]:
    """Of the control groups that have one, in whole cores."""
    files = "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"
    found = (_numbers(group, *files) for group in _control_groups("cpu"))
    return [math.ceil(numbers[0] / numbers[1]) for numbers in found if len(numbers) == 2]


@cache
def memory_limits() -> dict[Path, int]:
    """Of the control groups that have one."""
    files = "memory.max", "memory.high", "memory.limit_in_bytes"
    found = {
        group: min([_NO_LIMIT, *_numbers(group, *files)]) for group in _control_groups("memory")
    }
    return {group: limit for group, limit in found.items() if limit < _NO_LIMIT}


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of each around it, under cgroup v1 and v2."""
    mounts = _CGROUP_MOUNT.findall(_text(Path("/proc/self/mountinfo")))
    visible_roots = {Path(folder): root for root, folder in mounts}
    for line in _text(Path("/proc/self/cgroup")).splitlines():
        _, controllers, name = line.split(":", 2)
        if controller in controllers.split(",") or not controllers:
            top = Path("/sys/fs/cgroup", controller if controllers else "")
            group = Path(name.removeprefix(visible_roots.get(top.resolve(), "")).lstrip("/"))
            yield from (top / each for each in (group, *group.parents))


def _numbers(folder: Path, *files: str) -> list[int]:
    """Those in a group's files. Where there is no limit, a file says "max" or -1, or is missing."""
    return [int(word) for file in files for word in _text(folder / file).split() if word.isdigit()]


def _text(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""


def resident_bytes(trim_above: int | None = None) -> int:
    """The resident size. Above `trim_above`, first give back what the allocator keeps.

    Compile first: a later compilation would add up to 110 MiB.
    """

    global _resident_after_trim
    resident = _process(os.getpid()).memory_info().rss
    if trim_above is None:
        return resident
    if resident > max(trim_above, _resident_after_trim + _WORTH_TRIMMING):
        _trim()
        resident = _resident_after_trim = resident_bytes()
    _resident_after_trim = min(_resident_after_trim, resident)
    return resident


@cache
def _process(pid: int) -> Any:
    import psutil

    return psutil.Process(pid)


def _trim() -> None:
    gc.collect()
    if malloc_trim := _c_function("malloc_trim"):
        malloc_trim(0)
    if can_release_pages():  # the compiler's code comes back from its file if it runs again
        for span in _mapped_spans(b"/libllvmlite.so", b"r-x"):
            _release(*span)


def sync_folder(folder: Path) -> None:
    """Make its entries durable, if that can be asked: Windows opens no folder, nobody opens an
    unreadable one, and some file systems cannot sync one."""
    with suppress(PermissionError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EROFS):
                raise
        finally:
            os.close(descriptor)


def delete_held_lock(file: Path, release: Callable[[], None]) -> None:
    """Delete it first, so that nobody takes it in between. Windows allows only the other order."""
    with suppress(PermissionError):
        file.unlink(missing_ok=True)
        return release()
    release()
    file.unlink(missing_ok=True)


def restart(variables: dict[str, str]) -> NoReturn:
    """Run this process's command again, with these environment variables added."""
    command, environment = [sys.executable, *sys.orig_argv[1:]], os.environ | variables
    if os.name != "nt":
        os.execve(sys.executable, command, environment)
    signal.signal(signal.SIGINT, lambda *_: None)  # Windows has no exec. The child takes Ctrl-C.
    sys.exit(subprocess.call(command, env=environment))


def interrupt_main_thread() -> None:
    """As Ctrl-C does. Only a real signal also ends a call that is waiting."""
    if hasattr(signal, "pthread_kill"):
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    else:
        _thread.interrupt_main()


def detach_from_ctrl_c() -> None:
    """Keep the terminal's Ctrl-C from this process. Any thread may call it."""
    if hasattr(os, "setpgrp"):
        os.setpgrp()
    elif windows := getattr(ctypes, "windll", None):
        windows.kernel32.SetConsoleCtrlHandler(None, True)


class MappedPages:
    """Keeps a mapped file out of the resident size, by releasing its pages every few touches.

    Unless `can_release_pages`, the owner must replace the map whenever it `is_crowded`.
    """

    def __init__(self, file: Path) -> None:
        self._name = os.fsencode(file.resolve()).replace(b"\n", b"\\012")  # as Linux lists it
        self._lock = threading.Lock()
        self._span: tuple[int, int] | None = None
        self._touches = 0

    @property
    def is_crowded(self) -> bool:
        return self._touches >= _TOUCHES

    def touched(self) -> None:
        self._touches += 1
        if self.is_crowded and can_release_pages():
            with self._lock:
                self._span = self._span or next(_mapped_spans(b" " + self._name), (0, 0))
                self._touches = 0
                _release(*self._span)

    @contextmanager
    def moving(self) -> Iterator[None]:
        """Around anything that replaces the map: its old address may soon be the heap's."""
        with self._lock:
            self._span, self._touches = None, 0
            yield


def while_pages_fit(steps: Iterator[Any]) -> Iterator[Any]:
    """The steps for one transaction, in which a map cannot be replaced: all of them if its pages
    can be released, and else at least one."""
    most = None if can_release_pages() else resident_bytes() + _TOUCHES * _LARGEST_FOLIO
    for step in steps:
        yield step
        if most and resident_bytes() > most:
            return


@cache
def can_release_pages() -> bool:
    """Whether pages can leave the resident size while their file stays mapped, as on Linux."""
    try:
        with _MAPS.open("rb"):
            return hasattr(mmap, "MADV_DONTNEED") and bool(_c_function("madvise"))
    except OSError:
        return False


def _mapped_spans(ending: bytes, permissions: bytes = b"") -> Iterator[tuple[int, int]]:
    """The address and length of each mapping of a file whose name ends so."""
    for line in _MAPS.read_bytes().split(b"\n"):
        if line.endswith(ending) and permissions in line.split()[1]:
            start, end = (int(address, 16) for address in line.split()[0].split(b"-"))
            yield start, end - start


def _release(address: int, length: int) -> None:
    _c_function("madvise")(ctypes.c_void_p(address), ctypes.c_size_t(length), mmap.MADV_DONTNEED)


@cache
def _c_function(name: str) -> Any:
    """A function of the C library, or None where it has no such one."""
    try:
        return getattr(ctypes.CDLL(None), name)
    except (AttributeError, OSError, TypeError):  # Windows has no library called None
        return None
