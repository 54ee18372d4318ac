"""Checksummed values of any length in one LMDB environment."""

import os
import shutil
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice, takewhile
from pathlib import Path

import lmdb
import xxhash
from humanfriendly import format_size

from extsearch_storage.errors import Damaged, DiskFull, StoreError
from extsearch_storage.mapping import MappedPages

CHUNK = 16_368  # with LMDB's header, exactly four pages: equal sizes keep the free list usable
_MAP_STEP = 1 << 16
_CHUNK_NUMBER = 4
_CHECKSUM = 8
_DISK_RESERVE = 64 << 20

Changes = Mapping[bytes, bytes | None]  # None deletes


def _checksum(key: bytes, value: bytes) -> bytes:
    return xxhash.xxh3_64_digest(value, seed=xxhash.xxh3_64_intdigest(key))


def _chunks(key: bytes, value: bytes) -> Iterator[tuple[bytes, bytes]]:
    whole = _checksum(key, value) + value
    for number, start in enumerate(range(0, len(whole), CHUNK)):
        yield key + number.to_bytes(_CHUNK_NUMBER), whole[start : start + CHUNK]


def structural_faults(file: Path) -> list[str]:
    """Walk the B-tree of a file at rest without LMDB, which trusts it."""
    from lmdb import verify

    try:
        return verify.verify(str(file))
    except verify.VerifyError as error:
        return [str(error)]


class Snapshot:
    """One committed version. Pages that it sees cannot be reused, so do not keep it for long."""

    def __init__(self, transaction: lmdb.Transaction, pages: MappedPages) -> None:
        self._transaction, self._pages = transaction, pages

    def get(self, key: bytes) -> bytes | None:
        chunks: list[bytes] = []
        while chunk := self._transaction.get(key + len(chunks).to_bytes(_CHUNK_NUMBER)):
            chunks.append(bytes(chunk))
            self._pages.touched()
        if not chunks:
            return None
        checksum, chunks[0] = chunks[0][:_CHECKSUM], chunks[0][_CHECKSUM:]
        value = b"".join(chunks)
        if checksum != _checksum(key, value):
            raise Damaged("a checksum does not match")
        return value

    def read(self, keys: Iterable[bytes]) -> list[bytes | None]:
        return [self.get(key) for key in keys]

    def keys(self, prefix: bytes, start: bytes = b"") -> Iterator[bytes]:
        cursor = self._transaction.cursor()
        if cursor.set_range(start or prefix):
            keys = map(bytes, cursor.iternext(values=False))
            for key in takewhile(lambda key: key.startswith(prefix), keys):
                self._pages.touched()
                if not any(key[-_CHUNK_NUMBER:]):
                    yield key[:-_CHUNK_NUMBER]


class Environment:
    """One thread may commit while others read."""

    def __init__(
        self,
        path: Path,
        *,
        writable: bool,
        map_size: int = 1 << 20,
        disk_limit: int | None = None,
    ) -> None:
        """`path` is a folder, or a bare data file that nobody else will open."""
        self.file = path / "data.mdb" if path.is_dir() else path
        self.disk_limit = disk_limit
        self._reading = threading.RLock()  # replacing the map ends every transaction
        if path.is_dir() and self.file.stat().st_size == 0:  # LMDB would start afresh in it
            raise Damaged(f"{self.file} is empty")
        try:
            self._env = lmdb.open(
                str(path),
                subdir=path.is_dir(),
                lock=path.is_dir() and (writable or os.access(path, os.W_OK)),
                readonly=not writable,
                map_size=map_size,
                readahead=False,
                meminit=True,  # or stray heap bytes would reach the file
                max_spare_txns=0,
                mode=0o666,
                lib_version=0,
            )
        except (lmdb.InvalidError, lmdb.VersionMismatchError, lmdb.CorruptedError) as error:
            raise Damaged(f"{self.file} is no LMDB file that this version reads") from error
        except lmdb.Error as error:
            raise StoreError(f"cannot open the store: {error}") from error
        self._pages = MappedPages(self.file)
        # Reading past the end would raise SIGBUS. A sound file may lack pages, if they are free.
        if self._used_bytes() > self.file.stat().st_size and structural_faults(self.file):
            self.close()
            raise Damaged(f"{self.file} is truncated")

    def close(self) -> None:
        with self._pages.moving():
            self._env.close()

    def _used_bytes(self) -> int:
        return (self._env.info()["last_pgno"] + 1) * self._env.stat()["psize"]

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        with self._reading:
            try:
                with self._begin_reading() as transaction:
                    yield Snapshot(transaction, self._pages)
            except lmdb.Error as error:
                raise Damaged(str(error)) from error

    def _begin_reading(self) -> lmdb.Transaction:
        while True:
            try:
                return self._env.begin()
            except lmdb.MapResizedError:  # by the writer, in another process
                self._resize(0)

    def _resize(self, size: int) -> None:
        with self._reading, self._pages.moving():
            self._env.set_mapsize(size)

    def read(self, keys: Iterable[bytes]) -> list[bytes | None]:
        with self.snapshot() as snapshot:
            return snapshot.read(keys)

    def keys(self, prefix: bytes) -> Iterator[bytes]:
        """Every key with a prefix, fetched in short transactions."""
        start = prefix
        while True:
            with self.snapshot() as snapshot:
                keys = list(islice(snapshot.keys(prefix, start), 64))
            if not keys:
                return
            yield from keys
            start = keys[-1] + (1).to_bytes(_CHUNK_NUMBER)

    def commit(self, changes: Changes) -> None:
        """Apply all of the changes durably, or none."""
        if not self.file.exists():
            raise StoreError(f"{self.file} was removed while it was in use")
        self._env.reader_check()  # a dead reader would stop pages from being reused
        room, size = self.room(), self._env.info()["map_size"]
        while True:
            size = min(size, room)  # the file cannot outgrow the map, which so enforces the limit
            if size != self._env.info()["map_size"]:
                self._resize(max(size - size % _MAP_STEP, _MAP_STEP))
            try:
                return self._write(changes)
            except lmdb.MapFullError:
                if size >= room:
                    raise DiskFull(self._why_full(room)) from None
                size = 2 * size + sum(len(value or b"") for value in changes.values())
            except lmdb.Error as error:  # a full disk can surface as any I/O error
                raise DiskFull(f"cannot write to {self.file}; is the disk full? {error}") from error

    def _write(self, changes: Changes) -> None:
        with self._env.begin(write=True) as transaction:
            cursor = transaction.cursor()
            for key, value in sorted(changes.items()):
                found = cursor.set_key(key + bytes(_CHUNK_NUMBER))
                while found and cursor.key()[:-_CHUNK_NUMBER] == key:
                    found = cursor.delete()
                    self._pages.touched()
                if value is not None:
                    cursor.putmulti(_chunks(key, value))
                    self._pages.touched()

    def room(self) -> int:
        """How large the file may grow."""
        free = shutil.disk_usage(self.file).free
        room = self.file.stat().st_size + max(free - _DISK_RESERVE, min(free // 2, 1 << 20))
        return min(room, self.disk_limit or room)

    def _why_full(self, room: int) -> str:
        if room == self.disk_limit:
            return f"the store has reached its --disk limit of {format_size(room, binary=True)}"
        return f"the disk that holds {self.file.parent} is full"
