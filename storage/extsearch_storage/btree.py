"""Checking the pages of an LMDB 0.9 file before LMDB sees them: it trusts them, and may crash.

`lmdb.verify` reads a quarter of a store and needs it at rest. This reads only the trees, which are
a three-hundredth of it, and also notices a fall back to the commit before the last.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from extsearch_storage.errors import Damaged
from extsearch_storage.values import key_hash

_PAGE_HEADER = struct.Struct("<Q2xHHH")  # its number, its kind, the ends of its unused middle
_OVERFLOW_HEADER = struct.Struct("<Q2xHI")  # its number, its kind, its length in pages
_NODE_HEADER = struct.Struct("<IHH")  # the value's size, flags, the key's size
_META = struct.Struct("<16xII16xIHH32xQ4xHH32xQQQ")
_PAGE_NUMBER = struct.Struct("<Q")
_MAGIC, _VERSION = 0xBEEFC0DE, 1
_PAGE_SIZES = (4096, 8192, 16_384, 32_768)
_BRANCH, _LEAF, _OVERFLOW = 1, 2, 4  # kinds of page
_IN_OVERFLOW = 1  # the flag of a node whose value is in overflow pages
_FREE_TREE_FLAGS = (0x8, 0x4008)  # integer keys; and made as a bare file
_NO_PAGE = (1 << 64) - 1
_MAX_DEPTH = 32
_AFTER_ALL_KEYS = b"\xff" * 512
_BAD_FREE_LIST = "a list of free pages is malformed"


class _Meta(NamedTuple):
    """The file begins with two meta pages, for the last two commits."""

    magic: int
    version: int
    page_size: int
    free_flags: int
    free_depth: int
    free_root: int
    flags: int
    depth: int
    root: int
    last_page: int
    commit: int


class Survey(NamedTuple):
    commit: int
    key_digest: int  # the XOR of every key's hash


def check(file: Path, *, overflow_headers: bool = False) -> Survey | None:
    """Raises Damaged. Gives None if a running writer has changed the pages under the check.

    Only a writer depends on the headers of overflow pages, which take far longer to read.
    """
    with file.open("rb", buffering=0) as stream:
        metas = _read_metas(stream, file)
        try:
            older, newer = sorted(metas, key=lambda meta: meta.commit)
            _require([meta.commit % 2 for meta in metas] == [0, 1], "a commit's number is wrong")
            _require(older.commit + 1 == newer.commit, "a commit's number is wrong")
            _Walk(stream, older).check_free_list()
            return _Walk(stream, newer).check_all(overflow_headers)
        except Damaged:
            if _read_metas(stream, file) == metas:
                raise
            return None


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Damaged(otherwise)


def _read_metas(stream: BinaryIO, file: Path) -> tuple[_Meta, _Meta]:
    def read(offset: int) -> _Meta:
        stream.seek(offset)
        meta = _Meta(*_META.unpack(stream.read(_META.size).ljust(_META.size, b"\0")))
        _require(
            (meta.magic, meta.version, meta.flags) == (_MAGIC, _VERSION, 0)
            and meta.page_size in ([offset] if offset else _PAGE_SIZES)
            and meta.free_flags in _FREE_TREE_FLAGS,
            f"{file} is no LMDB file that this version reads",
        )
        return meta

    _require(stream.seek(0, 2), f"{file} is empty")
    first = read(0)
    return first, read(first.page_size)


class _Walk:
    """Over one commit's two trees: that of the values, and that of the lists of free pages."""

    def __init__(self, stream: BinaryIO, meta: _Meta) -> None:
        self._stream, self._meta = stream, meta
        self._file_pages = stream.seek(0, 2) // meta.page_size
        # A sound file may lack its last pages, if they are free.
        _require(0 < meta.last_page < 2 * self._file_pages + (1 << 20), "data.mdb is truncated")
        self._is_owned = bytearray(meta.last_page + 1)
        self._own(0, 2)

    def check_all(self, overflow_headers: bool) -> Survey:
        digest = 0
        for key, size, flags, value in self._entries(self._meta.root, self._meta.depth):
            digest ^= key_hash(key)
            if flags:
                (first,), pages = _PAGE_NUMBER.unpack(value), self._overflow_pages(size)
                self._own(first, pages)
                if overflow_headers:
                    _require(self._overflow_length(first) == pages, f"page {first} is malformed")
        self.check_free_list()
        _require(0 not in self._is_owned, "a page is neither in use nor free")
        return Survey(self._meta.commit, digest)

    def check_free_list(self) -> None:
        """Each commit after the first lists the pages that it frees under its own number, which so
        confirms the number on its meta page."""
        meta, last_commit = self._meta, min(self._meta.commit, 1)
        for key, size, flags, value in self._entries(meta.free_root, meta.free_depth, step=-1):
            last_commit = int.from_bytes(key)
            _require(len(key) == 8 and last_commit, _BAD_FREE_LIST)
            if flags:
                (first,) = _PAGE_NUMBER.unpack(value)
                pages = self._overflow_length(first)
                self._own(first, pages)
                value = self._read(first, _OVERFLOW_HEADER.size + size)[_OVERFLOW_HEADER.size :]
            _require(0 < size == len(value) and size % 8 == 0, _BAD_FREE_LIST)
            count, *free = memoryview(value).cast("Q")
            _require(count <= len(free), _BAD_FREE_LIST)
            above = meta.last_page + 1
            for page in free[:count]:  # in falling order
                _require(page < above and not self._is_owned[page], _BAD_FREE_LIST)
                self._is_owned[page], above = 1, page
        _require(last_commit == meta.commit, "a commit's number is wrong")

    def _entries(
        self, page: int, depth: int, step: int = 1, low: bytes = b"", high: bytes = _AFTER_ALL_KEYS
    ) -> Iterator[tuple[bytes, int, int, bytes]]:
        """The key, size, flags and value of each entry below a page.

        Keys that are little-endian numbers sort as bytes do once a `step` of -1 reverses them.
        """
        if (page, depth) == (_NO_PAGE, 0):
            return
        _require(0 < depth <= _MAX_DEPTH, "a tree has a wrong depth")
        nodes = self._nodes(page, _LEAF if depth == 1 else _BRANCH, step)
        keys = [node[0] for node in nodes]
        if depth == 1:
            in_order = low <= keys[0] and keys == sorted(set(keys)) and keys[-1] < high
            _require(in_order, f"the keys of page {page} are out of order")
            yield from nodes
        else:  # a branch's node holds a page's number in place of a size and flags
            bounds = [low, *keys[1:], high]
            for at, (_, size, flags, _) in enumerate(nodes):
                yield from self._entries(flags << 32 | size, depth - 1, step, *bounds[at : at + 2])

    def _nodes(self, number: int, kind: int, step: int) -> list[tuple[bytes, int, int, bytes]]:
        """A page has the offsets of its nodes at its start, and they fill its end without a gap."""
        self._own(number, 1)
        page, malformed = self._read(number, self._meta.page_size), f"page {number} is malformed"
        *identity, lower, upper = _PAGE_HEADER.unpack_from(page)
        _require(identity == [number, kind], malformed)
        _require(_PAGE_HEADER.size < lower <= upper < len(page) and lower % 2 == 0, malformed)
        offsets = memoryview(page)[_PAGE_HEADER.size : lower].cast("H")
        _require(max(offsets) + _NODE_HEADER.size <= len(page), malformed)
        nodes, ends = [], []
        for offset in offsets:
            size, flags, key_size = _NODE_HEADER.unpack_from(page, offset)
            middle = offset + _NODE_HEADER.size + key_size
            end = middle + (0 if kind == _BRANCH else _PAGE_NUMBER.size if flags else size)
            nodes.append((page[middle - key_size : middle][::step], size, flags, page[middle:end]))
            ends.append(end + end % 2)
        _require([upper, *sorted(ends)] == [*sorted(offsets), len(page)], malformed)
        _require(kind == _BRANCH or max(node[2] for node in nodes) <= _IN_OVERFLOW, malformed)
        return nodes

    def _overflow_pages(self, size: int) -> int:
        return -(-(_OVERFLOW_HEADER.size + size) // self._meta.page_size)

    def _overflow_length(self, first: int) -> int:
        *identity, pages = _OVERFLOW_HEADER.unpack(self._read(first, _OVERFLOW_HEADER.size))
        _require(identity == [first, _OVERFLOW] and pages, f"page {first} is malformed")
        return pages

    def _own(self, first: int, pages: int) -> None:
        """Every page belongs to one tree or value, or else is free."""
        end = first + pages
        if self._file_pages < end <= len(self._is_owned):
            raise Damaged("data.mdb is truncated")
        if end > len(self._is_owned) or 1 in self._is_owned[first:end]:
            raise Damaged(f"page {first} is used twice, or does not exist")
        self._is_owned[first:end] = b"\1" * pages

    def _read(self, page: int, size: int) -> bytes:
        start = page * self._meta.page_size
        _require(start + size <= self._file_pages * self._meta.page_size, "data.mdb is truncated")
        self._stream.seek(start)
        return self._stream.read(size)
