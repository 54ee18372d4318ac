"""A store's LMDB environment: opening it without trusting it, reading, and committing."""

import os
import shutil
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import lmdb
from humanfriendly import format_size

from extsearch_storage import btree, disk, system
from extsearch_storage import folder as folders
from extsearch_storage.errors import Damaged, DiskFull, StoreError
from extsearch_storage.values import Values, chunk_key, key_hash

FORMAT = 3
_FORMAT_KEY = b"extsearch format"
_DIGEST_KEY = b"extsearch keys"  # holds the XOR of the hashes of all other chunks' keys
_MAP_STEP = 1 << 16
_DISK_RESERVE = 64 << 20

Changes = Mapping[bytes, bytes | None]  # None deletes


class Environment:
    """One thread may commit while others read."""

    def __init__(self, path: Path, *, writable: bool, disk_limit: int | None = None) -> None:
        """`path` is a store's folder, or a new data file that nobody else will open."""
        is_store = path.is_dir()
        self.file = path / folders.DATA if is_store else path
        self.disk_limit = disk_limit
        self._pages = system.MappedPages(self.file)
        self._reading = threading.RLock()  # replacing the map ends every transaction
        self._open_values: Values | None = None
        self._digest_at_opening = 0
        self._is_locked = is_store and (writable or _can_join_readers(path))
        with _reporting_errors("open"), ExitStack() as on_error:
            with _unless_foreign(path):
                survey = btree.check(self.file, overflow_headers=writable) if is_store else None
            self._lmdb = lmdb.open(
                os.fsencode(path),
                subdir=is_store,
                lock=self._is_locked,
                readonly=not writable,
                map_size=_MAP_STEP,  # which LMDB raises to the size in use
                readahead=False,
                meminit=True,  # or stray heap bytes would reach the file
                max_spare_txns=0,
                mode=0o666,
                lib_version=0,
            )
            on_error.callback(self.close)
            if is_store:
                with _unless_foreign(path), self.transaction() as values:
                    self._check_marks(values, survey)
            on_error.pop_all()

    def _check_marks(self, values: Values, survey: btree.Survey | None) -> None:
        mark, digest = values.read([_FORMAT_KEY, _DIGEST_KEY])
        if not mark:
            raise Damaged("it has no format mark")
        if int(mark) > FORMAT:
            raise StoreError(
                f"{self.file.parent} has format {int(mark)}, and this version reads up to "
                f"{FORMAT}: upgrade extsearch"
            )
        if not survey or survey.commit != values.commit:  # a running writer has checked it
            return
        if int(mark) < 3 and not digest:
            self._digest_at_opening = survey.key_digest
        elif int.from_bytes(digest or b"") != survey.key_digest ^ key_hash(chunk_key(_DIGEST_KEY)):
            raise Damaged("a key was changed, added or removed")

    def close(self) -> None:
        with self._pages.moving():
            self._lmdb.close()

    @contextmanager
    def transaction(self) -> Iterator[Values]:
        """The last commit, or in a nested transaction the outer one's.

        Its pages cannot be reused meanwhile, so do not keep it for long.
        """
        with self._reading, _reporting_errors("read"):
            if self._open_values:
                yield self._open_values
                return
            with self._begin_reading() as transaction:
                self._open_values = (
                    Values(transaction, self._pages)
                    if self._is_locked
                    else _UnlockedValues(transaction, self._pages, self._lmdb)
                )
                try:
                    yield self._open_values
                finally:
                    self._open_values = None
            self._remap_if_crowded()

    def _begin_reading(self) -> lmdb.Transaction:
        while True:
            try:
                return self._lmdb.begin()
            except lmdb.MapResizedError:  # by the writer, in another process
                self._remap(_MAP_STEP)

    def _remap(self, size: int) -> None:
        with self._reading, self._pages.moving():
            self._lmdb.set_mapsize(max(size - size % _MAP_STEP, _MAP_STEP))

    def _remap_if_crowded(self) -> None:
        if self._pages.is_crowded and not system.can_release_pages():
            self._remap(self._lmdb.info()["map_size"])

    def read(self, keys: Iterable[bytes]) -> list[bytes | None]:
        with self.transaction() as values:
            return values.read(keys)

    def keys(self, prefix: bytes) -> Iterator[bytes]:
        """Every key with a prefix, fetched in short transactions."""
        last = None
        while True:
            with self.transaction() as values:
                keys = values.next_keys(prefix, last, 64)
            if not keys:
                return
            yield from keys
            last = keys[-1]

    def check_everything(self) -> None:
        """Look for damage in every page and value, even those that a search would not read."""
        btree.check(self.file, overflow_headers=True)
        for key in self.keys(b""):
            self.read([key])

    def commit(self, changes: Changes, blocks: Collection[bytes] = ()) -> None:
        """Make all of the changes durable, or none. The store then has the newest format.

        Where a transaction's pages cannot be released it may take several, and a crash can leave
        garbage: the `blocks` among the changes go first, and the deletions last.
        """
        if not self.file.exists():
            raise StoreError(f"{self.file} was removed while it was in use")
        deletions = {key for key, value in changes.items() if value is None}
        documents = changes.keys() - deletions - set(blocks)
        groups = [[key] for key in sorted(blocks)] + [sorted(documents)]
        groups += [[key] for key in sorted(deletions)]
        steps: list[Changes] = [{key: changes[key] for key in group} for group in groups]
        # Where only a new map releases pages, reading must wait: it needs one all the time.
        with nullcontext() if system.can_release_pages() else self._reading:
            while steps:
                steps = self._write_within_room(steps)

    def _write_within_room(self, steps: list[Changes]) -> list[Changes]:
        """The file cannot outgrow the map, which so enforces the limits of the disk."""
        size = sum(len(value or b"") for step in steps for value in step.values())
        room, growth = self.room(), 2 * size + (1 << 20)
        with _reporting_errors("write"):
            self._lmdb.reader_check()  # a dead reader would stop pages from being reused
            used = (self._lmdb.info()["last_pgno"] + 1) * self._lmdb.stat()["psize"]
            while True:
                self._remap(min(used + growth, room))
                try:
                    return self._write(steps)
                except lmdb.MapFullError:
                    if used + growth >= room:
                        raise DiskFull(self._why_full(room)) from None
                    growth *= 4
                except (lmdb.CorruptedError, lmdb.MemoryError):
                    raise
                except (lmdb.Error, OSError) as error:  # a full disk can show as any I/O error
                    why = f"cannot write to {self.file}; is the disk full? {error}"
                    raise DiskFull(why) from error

    def _write(self, steps: list[Changes]) -> list[Changes]:
        """One transaction. Returns the steps that it left, to stay within its memory."""
        with ExitStack() as cleanup:
            transaction = self._lmdb.begin(write=True)
            cleanup.callback(transaction.abort)  # which does nothing after a commit
            values, left = Values(transaction, self._pages), iter(steps)
            stored = values.get(_DIGEST_KEY)
            digest = int.from_bytes(stored) if stored else self._digest_at_opening
            digest ^= values.replace(_FORMAT_KEY, b"%d" % FORMAT)
            for step in system.while_pages_fit(left):
                for key, value in step.items():
                    digest ^= values.replace(key, value)
            values.replace(_DIGEST_KEY, digest.to_bytes(8))
            disk.current.commit(self.file, transaction)
        return list(left)

    def room(self) -> int:
        """How large the file may grow."""
        free = shutil.disk_usage(self.file).free
        room = self.file.stat().st_size + max(free - _DISK_RESERVE, min(free // 2, 1 << 20))
        return min(room, self.disk_limit or room)

    def _why_full(self, room: int) -> str:
        if room == self.disk_limit:
            return f"the store has reached its --disk limit of {format_size(room, binary=True)}"
        return f"the disk that holds {self.file.parent} is full"


def _can_join_readers(folder: Path) -> bool:
    readers = folder / folders.READERS
    return os.access(readers if readers.exists() else folder, os.W_OK)


class _UnlockedValues(Values):
    """For a reader that cannot tell a writer which pages it needs.

    LMDB overwrites no page of the last two commits, so what was read in time is right.
    """

    def __init__(
        self,
        transaction: lmdb.Transaction,
        pages: system.MappedPages,
        environment: lmdb.Environment,
    ) -> None:
        super().__init__(transaction, pages)
        self._lmdb = environment

    def get(self, key: bytes) -> bytes | None:
        with self._in_time():
            return super().get(key)

    def next_keys(self, prefix: bytes, after: bytes | None, limit: int) -> list[bytes]:
        with self._in_time():
            return super().next_keys(prefix, after, limit)

    @contextmanager
    def _in_time(self) -> Iterator[None]:
        self._require_recent()
        try:
            yield
        finally:
            self._require_recent()

    def _require_recent(self) -> None:
        if self._lmdb.info()["last_txnid"] > self.commit + 1:
            raise StoreError(
                "the running search has replaced the checkpoint that was being read: wait until it "
                f"stops, or get write access to the store's {folders.READERS}"
            )


@contextmanager
def _reporting_errors(verb: str) -> Iterator[None]:
    try:
        yield
    except (lmdb.CorruptedError, lmdb.InvalidError, lmdb.PageNotFoundError) as error:
        raise Damaged(str(error)) from error
    except lmdb.MemoryError as error:
        raise StoreError(
            f"cannot {verb} the store: the address space has no room for its file; raise the "
            "limit that `ulimit -v` shows, and cap memory with --memory"
        ) from error
    except lmdb.Error as error:
        raise StoreError(f"cannot {verb} the store: {error}") from error


@contextmanager
def _unless_foreign(folder: Path) -> Iterator[None]:
    """Another program's files look like damage, but no run of ours has claimed their folder."""
    try:
        yield
    except Damaged as error:
        if folders.was_claimed(folder):
            raise
        raise Damaged(f"{error.args[0]}; or else {folder} is no extsearch store") from error
