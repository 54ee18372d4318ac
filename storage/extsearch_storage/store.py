"""A store open for writing: changes gather in memory, and each commit is one checkpoint."""

import json
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, Protocol, Self

from filelock import BaseFileLock
from sortedcontainers import SortedDict

from extsearch_storage import disk
from extsearch_storage import folder as folders
from extsearch_storage.environment import Environment
from extsearch_storage.errors import StoreError
from extsearch_storage.system import MAPPED_BYTES

_DELETION_BYTES = 4096  # so that garbage does not pile up on disk
_ENTRY_BYTES = 200  # what Python spends on one pending change


Compress = Callable[[bytes], bytes]


class Source(Protocol):
    def read(self, keys: Iterable[bytes]) -> list[bytes | None]: ...


def document(source: Source, key: bytes) -> Any:
    """A JSON document, or None where there is none."""
    (value,) = source.read([key])
    return None if value is None else json.loads(value)


def _as_json(content: Any) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode()


def open_environment(folder: Path) -> Environment:
    """For reading. It checks the trees first, so keep it open rather than reopening it."""
    folders.require_store(folder)
    return Environment(folder, writable=False)


@dataclass(frozen=True)
class StoreLimits:
    pending: int = 4 << 20  # bytes of changes that make a commit due
    disk: int | None = None

    @property
    def memory(self) -> int:
        """Changes that gather; those being written, with LMDB's copy; and mapped pages."""
        return 5 * self.pending // 2 + self.loose + MAPPED_BYTES

    @property
    def loose(self) -> int:
        """Bytes of records that are not yet packed."""
        return min(self.pending // 3, 32 << 20)


class Store:
    """Not thread-safe. It lives in memory alone until `create`.

    With `keeps_previous`, a deletion waits one commit, so that each leaves the last one whole.
    """

    def __init__(self, folder: Path, limits: StoreLimits, *, keeps_previous: bool = False) -> None:
        self.folder, self.limits, self._keeps_previous = folder, limits, keeps_previous
        self._waiting_deletions: list[bytes] = []
        self._claim: BaseFileLock | None = None
        self._environment: Environment | None = None
        self._pending = SortedDict()  # of values, and None for a deletion
        self._pending_bytes = 0
        self._compress: dict[bytes, Compress] = {}
        self._committing: dict[bytes, bytes | None] = {}
        self._writer = ThreadPoolExecutor(1, "commit")
        self._write: Future[None] | None = None

    @classmethod
    def resume(cls, folder: Path, limits: StoreLimits, **options: bool) -> Self:
        folders.require_store(folder)
        if not folders.was_claimed(folder):  # leave no lock in what may not be ours
            open_environment(folder).close()
        store = cls(folder, limits, **options)
        store._claim = folders.claim(folder)
        try:
            store._open()
        except BaseException:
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
        """With `compress`, the value is a block: it is put just once, and means nothing until a
        document refers to it. A commit compresses it, so a later `read` may give either form."""
        self._forget(key)
        if compress:
            self._compress[key] = compress
        self._pending[key] = value
        self._pending_bytes += len(value) + _ENTRY_BYTES

    def put_document(self, key: bytes, content: Any) -> None:
        self.put(key, _as_json(content))

    def delete(self, key: bytes) -> None:
        """Delete a value that was put just once, and is garbage now: a crash may leave it."""
        if self._forget(key):
            return
        if self._keeps_previous:
            self._waiting_deletions.append(key)
        else:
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
            values.update(zip(stored, self.read_committed(stored), strict=True))
        return [None if value is ... else value for value in values.values()]

    def read_committed(self, keys: list[bytes]) -> list[bytes | None]:
        assert self._environment, "`create` comes before the first commit"
        try:
            return self._environment.read(keys)
        except StoreError:
            self.finish_writing()  # whose failure may be the cause
            raise

    def commit(self, *, wait: bool = True) -> None:
        """Make every change so far durable at once. Without `wait`, work goes on meanwhile."""
        self.finish_writing()
        assert self._environment, "`create` comes before the first commit"
        self._committing, self._pending_bytes = dict(self._pending.items()), 0
        self._pending = SortedDict.fromkeys(self._waiting_deletions)
        self._waiting_deletions = []
        self._write = self._writer.submit(self._commit_to, self._environment, self._compress)
        self._compress = {}
        if wait:
            self.finish_writing()

    def _commit_to(self, environment: Environment, compress: dict[bytes, Compress]) -> None:
        for key, function in compress.items():
            self._committing[key] = function(self._committing[key] or b"")
        environment.commit(self._committing, blocks=compress)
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

    def create(self, *prefixes: bytes, more: Iterable[tuple[bytes, Any]] = ()) -> None:
        """Make the store now. It never exists without what is pending under these prefixes, nor
        without the `more` documents, which need not fit in memory."""
        folders.require_local(self.folder)
        folders.require_vacant(self.folder)
        claim = folders.claim(self.folder)
        if (self.folder / folders.DATA).exists():  # another run got in before our claim
            claim.release()
            raise StoreError(f"{self.folder} already holds a search")
        try:
            self._write_data_file(prefixes, more)
            self._open()
        except BaseException as error:
            with suppress(OSError):
                folders.remove(self.folder, claim)
            claim.release()
            if isinstance(error, OSError):
                raise StoreError(f"cannot make the store {self.folder}: {error}") from error
            raise
        self._claim = claim

    def _write_data_file(
        self, prefixes: Iterable[bytes], more: Iterable[tuple[bytes, Any]]
    ) -> None:
        """Under another name, until it is whole."""
        unfinished, folder = self.folder / folders.UNFINISHED, self.folder.resolve()
        disk.current.remove(unfinished)
        with closing(Environment(unfinished, writable=True)) as environment:
            changes = {
                key: self._pending[key] for at in prefixes for key in self._pending_under(at)
            }
            size = 0
            for key, content in more:
                changes[key] = _as_json(content)
                size += len(changes[key]) + _ENTRY_BYTES
                if size > self.limits.pending:
                    environment.commit(changes)
                    changes, size, environment.disk_limit = {}, 0, self.limits.disk
            environment.commit(changes)
        disk.current.rename(unfinished, self.folder / folders.DATA)
        for each in (folder, *folder.parents):  # any of them may be new
            disk.current.sync_folder(each)

    def _open(self) -> None:
        self._environment = Environment(self.folder, writable=True, disk_limit=self.limits.disk)

    def close(self, *, remove: bool = False) -> None:
        """Uncommitted changes are lost."""
        self._writer.shutdown()
        if self._environment:
            self._environment.close()
        if self._claim:
            try:
                if remove:
                    folders.remove(self.folder, self._claim)
            finally:
                self._claim.release()
