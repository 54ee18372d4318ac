"""Blocks: arrays of records, packed.

Neighbouring records are mostly siblings, which differ in a few bytes. A block keeps its first
record whole, then a (distance, XOR) pair for each byte that differs from the record before. The
slower second step, zstd, is left until a block goes to disk: many are gone again before that.

A sorted block has records of two words: ascending keys, and one label for all.
"""

import struct
import threading
from typing import Any, TypeAlias

import numpy as np
import zstandard
from numpy.typing import NDArray

from extsearch.jit import (
    Pointer,
    differing_bytes,
    i32,
    i64,
    inline,
    kernel,
    offset,
    pointer,
    popcount,
    scratch,
    trailing_zeros,
    u8,
    u64,
    view,
)
from extsearch_storage import delta_coding
from extsearch_storage.errors import Damaged

Records: TypeAlias = NDArray[np.uint64]
Keys: TypeAlias = NDArray[np.uint64]

BLOCK_BYTES = 1 << 20  # of records, before packing
_HEADER = struct.Struct("<BI")  # codec, records
_SORTED_HEADER = struct.Struct("<BIQ")  # and the label
_PAIRS, _ZSTD_PAIRS, _SORTED = 1, 2, 3
_STRETCH = 4096  # bytes that a kernel works on at a time, within the first-level cache
_RING_WORDS = 2 * _STRETCH // 8
_PLACES = _STRETCH + 8
# Level 1 would save a third of the bytes, and cost a twentieth of a search's time.
_FAST = zstandard.ZstdCompressionParameters.from_level(-5, hash_log=12, min_match=7)


class _Tools(threading.local):
    """zstd contexts must not be shared between threads."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(compression_params=_FAST)
        self.decompressor = zstandard.ZstdDecompressor()
        self.pairs = np.empty(2 * BLOCK_BYTES + 1, np.uint8)


_tools = _Tools()


def records_per_block(width: int) -> int:
    return BLOCK_BYTES // (8 * width)


def count_of(block: bytes) -> int:
    return _HEADER.unpack_from(block)[1]


def pack(records: Records) -> bytes:
    """Pack from one to `records_per_block` records."""
    pairs = _tools.pairs[: _encode(records, _tools.pairs)]
    return b"".join((_HEADER.pack(_PAIRS, len(records)), pairs.data))


def compress(block: bytes) -> bytes:
    codec, count = _HEADER.unpack_from(block)
    if codec != _PAIRS:
        return block
    pairs = memoryview(block)[_HEADER.size :]
    return _HEADER.pack(_ZSTD_PAIRS, count) + _tools.compressor.compress(pairs)


def unpack(block: bytes, out: Records) -> int:
    """Fill the first rows of `out`, and return how many."""
    codec, count = _HEADER.unpack_from(block)
    if codec == _SORTED and out.shape[1] == 2:
        keys = _tools.pairs[:BLOCK_BYTES].view(np.uint64)[: len(out)]
        out[:count, 0], out[:count, 1] = keys[: unpack_sorted(block, keys)], label_of(block)
        return count
    if codec not in (_PAIRS, _ZSTD_PAIRS) or not 0 < count <= len(out):
        raise Damaged("a block has a wrong header")
    pairs = memoryview(block)[_HEADER.size :]
    if codec == _ZSTD_PAIRS:
        try:
            length = _tools.decompressor.stream_reader(pairs).readinto(_tools.pairs)
        except zstandard.ZstdError as error:
            raise Damaged(f"a block does not decompress ({error})") from error
        pairs = _tools.pairs.data[:length].toreadonly()
    if not _decode(np.frombuffer(pairs, np.uint8), out[:count]):
        raise Damaged("a block does not hold the records that it counts")
    return count


def pack_sorted(keys: Keys, label: int) -> bytes:
    """Pack from one to `records_per_block(2)` ascending keys."""
    coded = _tools.pairs[: delta_coding.encode(keys, _tools.pairs)]
    return b"".join((_SORTED_HEADER.pack(_SORTED, len(keys), label), coded.data))


def is_sorted(block: bytes) -> bool:
    return block[0] == _SORTED


def label_of(sorted_block: bytes) -> int:
    return _SORTED_HEADER.unpack_from(sorted_block)[2]


def unpack_sorted(block: bytes, out: Keys) -> int:
    """Fill the first of `out` with the keys alone, and return how many."""
    count, coded = count_of(block), np.frombuffer(block, np.uint8, offset=_SORTED_HEADER.size)
    if count > len(out) or not delta_coding.decode(coded, out[:count]):
        raise Damaged("a block does not hold the records that it counts")
    return count


def compile_kernels() -> None:
    records = np.zeros((1, 1), np.uint64)
    unpack(pack(records), records)


@inline
def _find_changes(before: Pointer, after: Pointer, start: int, end: int, places: Pointer) -> int:
    """List the bytes that differ, and enough others that no two are more than 255 apart."""
    count = 0
    for chunk in range(start, end - 63, 64):
        changed = differing_bytes(offset(before, chunk), offset(after, chunk))
        changed |= u64(not changed)
        found = popcount(changed)
        for at in range(count, count + found, 8):  # eight at a time, to spare mispredictions
            for step in range(8):
                places[at + step] = chunk + trailing_zeros(changed)
                changed &= changed - u64(1)
        count += found
    for at in range(max(end & -64, start), end):
        places[count] = at
        count += before[at] != after[at]
    return count


@kernel
def _encode(records: Any, pairs: Any) -> int:
    width, out = 8 * records.shape[1], pointer(pairs)
    before = view(pointer(records), u8)
    after, size = offset(before, width), width * (len(records) - 1)
    for at in range(width):
        out[at] = before[at]
    out, last, places = offset(out, width), 0, scratch(i32, _PLACES)
    length = width
    for start in range(0, size, _STRETCH):
        count = _find_changes(before, after, start, min(start + _STRETCH, size), places)
        for pair in range(count):
            at = i64(places[pair])
            out[2 * pair], out[2 * pair + 1], last = at - last, before[at] ^ after[at], at
        out, length = offset(out, 2 * count), length + 2 * count
    return length


@inline
def _apply_pair(pair: Pointer, at: int, ring: Pointer) -> int:
    at += pair[0]
    view(ring, u8)[at & 2 * _STRETCH - 1] = pair[1]
    return at


@kernel
def _decode(pairs: Any, records: Any) -> bool:
    words, source, before = records.shape[1], pointer(pairs), pointer(records)
    if len(pairs) < 8 * words or len(pairs) % 2:
        return False
    for at in range(8 * words):
        view(before, u8)[at] = source[at]
    after, size = offset(before, words), 8 * (records.size - words)
    ring = scratch(u64, _RING_WORDS)  # two stretches: pairs are read a little ahead
    for word in range(_RING_WORDS):
        ring[word] = 0
    pair, at = 8 * words, 0
    for start in range(0, size, _STRETCH):
        while at < start + _STRETCH and pair < len(pairs):
            if pair + 16 <= len(pairs):
                for step in range(0, 16, 2):
                    at = _apply_pair(offset(source, pair + step), at, ring)
                pair += 16
            else:
                at = _apply_pair(offset(source, pair), at, ring)
                pair += 2
        changes = offset(ring, (start >> 3) & _RING_WORDS - 1)
        old, new = offset(before, start >> 3), offset(after, start >> 3)
        for word in range(min(_STRETCH, size - start) >> 3):
            new[word] = old[word] ^ changes[word]
        for word in range(_RING_WORDS // 2):
            changes[word] = 0
    return pair == len(pairs) and at <= size
