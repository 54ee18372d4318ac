"""A store open for writing: changes gather in memory, and each commit is one checkpoint."""

import json
import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, Protocol, Self

from filelock import BaseFileLock
from sortedcontainers import SortedDict

from extsearch_storage import folder as folders
from extsearch_storage.environment import Environment, structural_faults
from extsearch_storage.errors import Damaged, StoreError
from extsearch_storage.mapping import RESIDENT_BYTES

FORMAT = 2
_FORMAT_KEY = b"extsearch format"
_DELETION_BYTES = 4096  # so that garbage does not pile up on disk
_ENTRY_BYTES = 200  # what Python spends on one pending change


Compress = Callable[[bytes], bytes]


class Source(Protocol):
    def read(self, keys: Iterable[bytes]) -> list[bytes | None]: ...


def document(source: Source, key: bytes) -> Any:
    """A JSON document, or None where there is none."""
    (value,) = source.read([key])
    return None if value is None else json.loads(value)


def open_environment(folder: Path, *, writable: bool = False, **limits: Any) -> Environment:
    folders.require_store(folder)
    environment = Environment(folder, writable=writable, **limits)
    try:
        version = document(environment, _FORMAT_KEY)
        if version is None:
            raise StoreError(
                f"{folder} is no extsearch store, or is damaged: it has no format mark"
            )
        if version > FORMAT:
            raise StoreError(
                f"{folder} has format {version}, and this version reads up to {FORMAT}: "
                "upgrade extsearch"
            )
    except StoreError:
        environment.close()
        raise
    return environment


def check_structure(folder: Path) -> None:
    if faults := structural_faults(folder / folders.DATA):
        raise Damaged(faults[0])


@dataclass(frozen=True)
class StoreLimits:
    pending: int = 4 << 20  # bytes of changes that make a commit due
    disk: int | None = None
    map_size: int = 1 << 20  # at first

    @property
    def memory(self) -> int:
        """Changes that gather; those being written, with LMDB's copy; and mapped pages."""
        return 5 * self.pending // 2 + self.loose + RESIDENT_BYTES

    @property
    def loose(self) -> int:
        """Bytes of records that are not yet packed."""
        return min(self.pending // 3, 32 << 20)


class Store:
    """Not thread-safe. It lives in memory alone until `create`."""

    def __init__(self, folder: Path, limits: StoreLimits) -> None:
        self.folder, self.limits = folder, limits
        self._claim: BaseFileLock | None = None
        self._environment: Environment | None = None
        self._pending = SortedDict()  # of values, and None for a deletion
        self._pending_bytes = 0
        self._compress: dict[bytes, Compress] = {}
        self._committing: dict[bytes, bytes | None] = {}
        self._writer = ThreadPoolExecutor(1, "commit")
        self._write: Future[None] | None = None

    @classmethod
    def resume(cls, folder: Path, limits: StoreLimits) -> Self:
        open_environment(folder).close()  # before we leave a lock in what may not be ours
        store = cls(folder, limits)
        store._claim = folders.claim(folder)
        try:
            check_structure(folder)
            store._open()
        except StoreError:
            store.close()
            raise
        return store

    @property
    def on_disk(self) -> bool:
        return self._environment is not None

    @property
    def is_due(self) -> bool:
        return self._pending_bytes >= self.limits.pending

    @property
    def file_bytes(self) -> int:
        return self._environment.file.stat().st_size if self._environment else 0

    def request_commit(self) -> None:
        self._pending_bytes += self.limits.pending

    def allow_pending(self, size: int) -> None:
        if self._environment:  # on a small disk, the commit that fails must not hold all the work
            size = min(size, self._environment.room() // 4)
        self.limits = replace(self.limits, pending=size)

    def put(self, key: bytes, value: bytes, compress: Compress | None = None) -> None:
        """A commit writes `compress(value)`, so a later `read` may give either form."""
        self._forget(key)
        if compress:
            self._compress[key] = compress
        self._pending[key] = value
        self._pending_bytes += len(value) + _ENTRY_BYTES

    def put_document(self, key: bytes, content: Any) -> None:
        self.put(key, json.dumps(content, separators=(",", ":")).encode())

    def delete(self, key: bytes) -> None:
        """Delete a value that was put just once."""
        if not self._forget(key):
            self._pending[key] = None
            self._pending_bytes += _DELETION_BYTES

    def _forget(self, key: bytes) -> bool:
        value = self._pending.pop(key, None)
        self._compress.pop(key, None)
        if value is not None:
            self._pending_bytes -= len(value) + _ENTRY_BYTES
        return value is not None

    def read(self, keys: Iterable[bytes]) -> list[bytes | None]:
        values = {key: self._pending.get(key, self._committing.get(key, ...)) for key in keys}
        stored = [key for key, value in values.items() if value is ...]
        if stored and self._environment:
            values.update(zip(stored, self._environment.read(stored), strict=True))
        return [None if value is ... else value for value in values.values()]

    def commit(self, *, wait: bool = True) -> None:
        """Make every change so far durable at once. Without `wait`, work goes on meanwhile."""
        self.finish_writing()
        assert self._environment, "`create` comes before the first commit"
        self._committing, self._pending_bytes = dict(self._pending.items()), 0
        self._pending.clear()
        self._write = self._writer.submit(self._commit_to, self._environment, self._compress)
        self._compress = {}
        if wait:
            self.finish_writing()

    def _commit_to(self, environment: Environment, compress: dict[bytes, Compress]) -> None:
        for key, function in compress.items():
            self._committing[key] = function(self._committing[key] or b"")
        environment.commit(self._committing)
        self._committing = {}

    def finish_writing(self) -> None:
        if self._write:
            self._write.result()  # a failure stays, so that nothing is committed on top of it

    def _pending_under(self, prefix: bytes) -> list[bytes]:
        return list(takewhile(lambda key: key.startswith(prefix), self._pending.irange(prefix)))

    def forget(self, prefix: bytes) -> None:
        """Drop the uncommitted changes under a prefix."""
        for key in self._pending_under(prefix):
            self._forget(key)

    def purge(self, prefix: bytes) -> None:
        """Delete what was committed under a prefix. No checkpoint may refer to it any more."""
        self.finish_writing()
        if self._environment:
            keys = self._environment.keys(prefix)
            while some := list(islice(keys, 10_000)):
                self._environment.commit(dict.fromkeys(some))

    def create(self, *prefixes: bytes) -> None:
        """Make the folder now. It never exists without what is pending under these prefixes."""
        folders.require_local(self.folder)
        folders.require_vacant(self.folder)
        self._claim = folders.claim(self.folder)
        unfinished = self.folder / folders.UNFINISHED
        if (self.folder / folders.DATA).exists():  # another run got in before our claim
            raise StoreError(f"{self.folder} already holds a search")
        unfinished.unlink(missing_ok=True)
        environment = Environment(unfinished, writable=True)
        try:
            first = {key: self._pending[key] for at in prefixes for key in self._pending_under(at)}
            environment.commit({_FORMAT_KEY: b"%d" % FORMAT, **first})
        finally:
            environment.close()
        unfinished.rename(self.folder / folders.DATA)
        for directory in (self.folder, self.folder.resolve().parent):
            descriptor = os.open(directory, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)
        self._open()

    def _open(self) -> None:
        self._environment = open_environment(
            self.folder,
            writable=True,
            map_size=self.limits.map_size,
            disk_limit=self.limits.disk,
        )

    def close(self, *, remove: bool = False) -> None:
        """Uncommitted changes are lost."""
        self._writer.shutdown()
        if self._environment:
            self._environment.close()
        if self._claim:
            if remove:
                folders.remove(self.folder)
            self._claim.release()
