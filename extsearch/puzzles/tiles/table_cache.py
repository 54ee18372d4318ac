"""Tables of bytes that are slow to build, kept in the user's cache folder.

A file is the table and then its checksum. One that is missing or damaged is built again, by one
process at a time, and appears whole or not at all.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs
import xxhash
from numpy.typing import NDArray

_FORMAT = 1
_CHECKSUM_BYTES = 8


def path_of(name: str) -> Path:
    return platformdirs.user_cache_path("extsearch") / "tables" / f"{name}.v{_FORMAT}"


def load(name: str, build: Callable[[], NDArray[np.uint8]]) -> NDArray[np.uint8]:
    path = path_of(name)
    build = cache(build)
    try:
        table = _read(path)
        return _build_once(path, build) if table is None else table
    except OSError:  # a full or read-only cache costs time, not the answer
        return build()


def _checksum(path: Path, table: NDArray[np.uint8]) -> bytes:
    """It covers the name too, so that one table cannot pass for another."""
    return xxhash.xxh3_64_digest(table.data, xxhash.xxh3_64_intdigest(path.name.encode()))


def _read(path: Path) -> NDArray[np.uint8] | None:
    if not path.exists() or path.stat().st_size < _CHECKSUM_BYTES:
        return None
    content = np.asarray(np.memmap(path, np.uint8, "r"))
    table, checksum = content[:-_CHECKSUM_BYTES], content[-_CHECKSUM_BYTES:]
    return table if checksum.tobytes() == _checksum(path, table) else None


def _build_once(path: Path, build: Callable[[], NDArray[np.uint8]]) -> NDArray[np.uint8]:
    from filelock import FileLock  # slow to import, and seldom needed

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        table = _read(path)
        if table is None:
            table, draft = build(), path.with_suffix(".draft")
            try:
                with draft.open("wb") as file:
                    file.writelines([table.data, _checksum(path, table)])
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        return table
