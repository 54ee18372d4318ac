"""Values of any length, each with a checksum, as chunks in an LMDB transaction."""

from collections import deque
from collections.abc import Iterable
from itertools import groupby, islice, takewhile

import lmdb
import xxhash

from extsearch_storage.errors import Damaged
from extsearch_storage.system import MappedPages

CHUNK = 16_368  # with LMDB's header, exactly four pages: equal sizes keep the free list usable
_CHUNK_NUMBER_BYTES = 4
_CHECKSUM_BYTES = 8

key_hash = xxhash.xxh3_64_intdigest


def chunk_key(key: bytes, number: int = 0) -> bytes:
    return key + number.to_bytes(_CHUNK_NUMBER_BYTES)


def _checksum(key: bytes, value: bytes) -> bytes:
    return xxhash.xxh3_64_digest(value, seed=key_hash(key))


class Values:
    def __init__(self, transaction: lmdb.Transaction, pages: MappedPages) -> None:
        self._transaction, self._pages = transaction, pages
        self._sound_neighbours: deque[bytes] = deque(maxlen=8)  # many absent keys share them
        self.commit = transaction.id()

    def read(self, keys: Iterable[bytes]) -> list[bytes | None]:
        return [self.get(key) for key in keys]

    def get(self, key: bytes) -> bytes | None:
        value = self._find(key)
        if value is None:
            self._check_neighbours(key)
        return value

    def _find(self, key: bytes) -> bytes | None:
        chunks: list[bytes] = []
        while chunk := self._transaction.get(chunk_key(key, len(chunks))):
            chunks.append(bytes(chunk))
            self._pages.touched()
        if not chunks:
            return None
        checksum, chunks[0] = chunks[0][:_CHECKSUM_BYTES], chunks[0][_CHECKSUM_BYTES:]
        value = b"".join(chunks)
        if checksum != _checksum(key, value):
            raise Damaged("a checksum does not match")
        return value

    def _check_neighbours(self, absent: bytes) -> None:
        """A damaged key that is still in order stands just where the sound one would."""
        cursor = self._transaction.cursor()
        after = cursor.set_range(chunk_key(absent)) and bytes(cursor.key())
        before = (cursor.prev() if after else cursor.last()) and bytes(cursor.key())
        for neighbour in (found[:-_CHUNK_NUMBER_BYTES] for found in (before, after) if found):
            if neighbour not in self._sound_neighbours:
                if self._find(neighbour) is None:
                    raise Damaged("a value lacks its first chunk")
                self._sound_neighbours.append(neighbour)

    def next_keys(self, prefix: bytes, after: bytes | None, limit: int) -> list[bytes]:
        cursor = self._transaction.cursor()
        if not cursor.set_range(after + b"\xff" * _CHUNK_NUMBER_BYTES if after else prefix):
            return []
        self._pages.touched()
        found = (bytes(key)[:-_CHUNK_NUMBER_BYTES] for key in cursor.iternext(values=False))
        chunks = groupby(takewhile(lambda key: key.startswith(prefix), found))
        return [key for key, _ in islice(chunks, limit)]

    def replace(self, key: bytes, value: bytes | None) -> int:
        """None deletes. Returns the XOR of the hashes of the chunks' keys that came or went."""
        cursor, change = self._transaction.cursor(), 0
        found = cursor.set_key(chunk_key(key))
        while found and (old := cursor.key())[:-_CHUNK_NUMBER_BYTES] == key:
            change ^= key_hash(old)
            found = cursor.delete()
            self._pages.touched()
        if value is not None:
            whole = _checksum(key, value) + value
            for number, start in enumerate(range(0, len(whole), CHUNK)):
                change ^= key_hash(new := chunk_key(key, number))
                cursor.put(new, whole[start : start + CHUNK])
            self._pages.touched()
        return change
