"""Keeping mapped files, above all LMDB's, out of the process's resident size.

Touching one page of its map can make 2 MiB of the file resident, and a write transaction touches
hundreds. Replacing the map would drop them, but is not possible inside a transaction.
"""

import ctypes
import mmap
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_TOUCHES = 6  # between two releases
RESIDENT_BYTES = (_TOUCHES + 3) * (2 << 20)  # at worst, with the B-tree's upper pages

_madvise = ctypes.CDLL(None).madvise
_madvise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int


def _spans(ending: bytes, permissions: bytes = b"") -> Iterator[tuple[int, int]]:
    """The address and length of each mapping of a file whose name ends so."""
    for line in Path("/proc/self/maps").read_bytes().split(b"\n"):
        if line.endswith(ending) and permissions in line.split()[1]:
            start, end = (int(address, 16) for address in line.split()[0].split(b"-"))
            yield start, end - start


def release_code(library: str) -> None:
    """Its pages come back from the file if it runs again."""
    for span in _spans(os.fsencode(f"/{library}"), b"r-x"):
        _madvise(*span, mmap.MADV_DONTNEED)


class MappedPages:
    def __init__(self, file: Path) -> None:
        self._name = os.fsencode(file.resolve()).replace(b"\n", b"\\012")  # as Linux lists it
        self._lock = threading.Lock()
        self._span: tuple[int, int] | None = None
        self._touches = 0

    def touched(self, places: int = 1) -> None:
        self._touches += places
        if self._touches >= _TOUCHES:
            with self._lock:
                self._span, self._touches = self._span or self._find(), 0
                _madvise(*self._span, mmap.MADV_DONTNEED)

    @contextmanager
    def moving(self) -> Iterator[None]:
        """Around anything that replaces the map: its old address may soon be the heap's."""
        with self._lock:
            self._span = None
            yield

    def _find(self) -> tuple[int, int]:
        return next(_spans(b" " + self._name), (0, 0))
