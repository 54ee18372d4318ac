"""A disk that fails at a chosen write, and can lose what was not synced.

    with injected(Fault(3, "after", "power cut"), folder / "struck"):
        extsearch.solve(puzzle, store=folder / "store")

Inside the `with`, Dask workers that are started get the fault too, and so does a command that is
run as `python -m tools.faults gaps ...`. Each process counts its own writes.
"""

import errno
import json
import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal
from unittest import mock

from extsearch.cli import main
from extsearch_storage import disk
from extsearch_storage import folder as folders

_VARIABLE = "EXTSEARCH_TEST_FAULT"
_META_BYTES = 2 * os.sysconf("SC_PAGE_SIZE")


@dataclass(frozen=True)
class Fault:
    write: int  # counted from 0, among those that `store` and `kind` select
    # A write that is "torn" is a commit whose data pages are written, and not its meta page.
    moment: Literal["before", "torn", "after"] = "before"
    # An error fails one write. A power cut undoes all that is not synced, and fails every later
    # write. A kill is SIGKILL, and a crash is a power cut and then a kill.
    effect: Literal["error", "power cut", "kill", "crash"] = "error"
    store: str = "any"  # or "main", "shard", or a shard's index such as "0"
    kind: str = "any"  # or the name of one of Disk's methods


class FaultyDisk(disk.Disk):
    def __init__(self, fault: Fault, struck: Path) -> None:
        """When the fault strikes, the file `struck` is made, and names the write."""
        self._fault, self._struck, self._writes = fault, struck, 0
        self._unsynced: list[tuple[Path, Callable[[], Any]]] = []  # a folder, and how to undo
        self._has_power, self._turn = True, threading.RLock()
        self._store = Path()  # the one written last, which a sync of its parents belongs to

    def make_folder(self, folder: Path) -> None:
        folder = folder.resolve()
        new = [each for each in (folder, *folder.parents) if not each.exists()]
        with self._write("make_folder", folder):
            super().make_folder(folder)
            for each in reversed(new):
                self._remember(each, partial(shutil.rmtree, each, ignore_errors=True))

    def commit(self, file: Path, transaction: Any) -> None:
        with self._write("commit", file.parent) as is_torn, file.open("r+b", buffering=0) as stream:
            metas = stream.read(_META_BYTES)
            super().commit(file, transaction)
            if is_torn:
                os.pwrite(stream.fileno(), metas, 0)

    def rename(self, file: Path, new_file: Path) -> None:
        with self._write("rename", file.parent):
            super().rename(file, new_file)
            self._remember(new_file, lambda: new_file.exists() and new_file.rename(file))

    def remove(self, file: Path) -> None:
        if file.exists():
            with self._write("remove", file.parent):
                super().remove(file)

    def sync_folder(self, folder: Path) -> None:
        with self._write("sync_folder", self._store):
            super().sync_folder(folder)
            self._unsynced = [each for each in self._unsynced if each[0] != folder.resolve()]

    def _remember(self, entry: Path, undo: Callable[[], Any]) -> None:
        self._unsynced.append((entry.resolve().parent, undo))

    @contextmanager
    def _write(self, kind: str, store: Path) -> Iterator[bool]:
        """Gives whether to tear the write."""
        with self._turn:
            if not self._has_power:
                raise OSError(errno.EIO, "injected fault")
            self._store, moment = store, None
            if self._fault.kind in ("any", kind) and self._fault.store in _roles(store):
                moment = self._fault.moment if self._writes == self._fault.write else None
                self._writes += 1
            if moment != "before":
                yield moment == "torn"
            if moment:
                self._strike(f"{kind} {store}")

    def _strike(self, write: str) -> None:
        self._struck.write_bytes(os.fsencode(write))
        if self._fault.effect in ("power cut", "crash"):
            self._has_power = False
            for _, undo in reversed(self._unsynced):
                undo()
        if self._fault.effect in ("kill", "crash"):
            signal.raise_signal(signal.SIGKILL)
        raise OSError(errno.EIO, "injected fault")


def _roles(store: Path) -> list[str]:
    if store.name.startswith(folders.SHARD):
        return ["any", "shard", store.name.rpartition("-")[2]]
    return ["any", "main"]


@contextmanager
def injected(fault: Fault, struck: Path) -> Iterator[None]:
    """`struck` exists afterwards if any process came to that write."""
    import dask.config

    struck.unlink(missing_ok=True)
    with (
        mock.patch.dict(os.environ, {_VARIABLE: json.dumps([asdict(fault), str(struck)])}),
        dask.config.set({"distributed.worker.preload": ["tools.faults"]}),
        disk.replaced_by(FaultyDisk(fault, struck)),
    ):
        yield


def dask_setup(worker: object = None) -> None:
    """Take the fault from the process that started this one."""
    fault, struck = json.loads(os.environ[_VARIABLE])
    disk.current = FaultyDisk(Fault(**fault), Path(struck))


if __name__ == "__main__":
    dask_setup()
    os.environ["DASK_DISTRIBUTED__WORKER__PRELOAD"] = "['tools.faults']"
    main(prog_name="extsearch")
