"""Blocks: arrays of records, packed.

Neighbouring records are mostly siblings, which differ in a few bytes. A block keeps its first
record whole, then a (distance, XOR) pair for each byte that differs from the record before, and
compresses that with zstd.
"""

import struct
import threading
from typing import Any, TypeAlias

import numpy as np
import zstandard
from numpy.typing import NDArray

from storage.errors import Damaged
from storage.jit import (
    Pointer,
    differing_bytes,
    i64,
    inline,
    kernel,
    offset,
    pointer,
    trailing_zeros,
    u8,
    u64,
    view,
)

Records: TypeAlias = NDArray[np.uint64]

BLOCK_BYTES = 1 << 19  # of records, before packing
_HEADER = struct.Struct("<BI")  # codec, records
_XOR_ZSTD = 1


class _Tools(threading.local):
    """zstd contexts must not be shared between threads."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=1, write_content_size=False)
        self.decompressor = zstandard.ZstdDecompressor()
        self.pairs = np.empty(2 * BLOCK_BYTES + 1, np.uint8)


_tools = _Tools()


def records_a_block(width: int) -> int:
    return BLOCK_BYTES // (8 * width)


def count_of(block: bytes) -> int:
    return _HEADER.unpack_from(block)[1]


def pack(records: Records) -> bytes:
    """Pack from one to `records_a_block` records."""
    pairs = _tools.pairs[: _encode(records, _tools.pairs)]
    return _HEADER.pack(_XOR_ZSTD, len(records)) + _tools.compressor.compress(pairs)


def unpack(block: bytes, out: Records) -> int:
    """Fill the first rows of `out`, and return how many."""
    codec, count = _HEADER.unpack_from(block)
    try:
        reader = _tools.decompressor.stream_reader(memoryview(block)[_HEADER.size :])
        length = reader.readinto(_tools.pairs)
    except zstandard.ZstdError as error:
        raise Damaged(f"a block does not decompress ({error})") from error
    if codec != _XOR_ZSTD or not 0 < count <= len(out):
        raise Damaged("a block has a wrong header")
    if not _decode(_tools.pairs[:length], out[:count]):
        raise Damaged("a block does not hold the records that it counts")
    return count


def compile_kernels() -> None:
    records = np.zeros((1, 1), np.uint64)
    unpack(pack(records), records)


@inline
def _put_pair(out: Pointer, length: int, distance: int, change: int) -> int:
    while distance > 255:
        out[length], out[length + 1] = 255, 0
        length, distance = length + 2, distance - 255
    out[length], out[length + 1] = distance, change
    return length + 2


@kernel
def _encode(records: Any, pairs: Any) -> int:
    width, out = 8 * records.shape[1], pointer(pairs)
    before = view(pointer(records), u8)
    after, size = offset(before, width), width * (len(records) - 1)
    for at in range(width):
        out[at] = before[at]
    length, last = width, 0
    for start in range(0, size - 63, 64):
        changed = differing_bytes(offset(before, start), offset(after, start))
        while changed:
            at = start + trailing_zeros(changed)
            changed &= changed - u64(1)
            length, last = _put_pair(out, length, at - last, before[at] ^ after[at]), at
    for at in range(size & -64, size):
        if before[at] != after[at]:
            length, last = _put_pair(out, length, at - last, before[at] ^ after[at]), at
    return length


@kernel
def _decode(pairs: Any, records: Any) -> bool:
    words, source, out = records.shape[1], pointer(pairs), pointer(records)
    width, size, first = 8 * words, 8 * records.size, view(out, u8)
    if len(pairs) < width or len(pairs) % 2:
        return False
    for word in range(records.size):
        out[word] = 0
    for at in range(width):
        first[at] = source[at]
    at = width
    for pair in range(width, len(pairs), 2):
        at += i64(source[pair])
        if at >= size:
            return False
        first[at] = source[pair + 1]
    for column in range(words):
        value = u64(0)
        for word in range(column, records.size, words):
            value ^= out[word]
            out[word] = value
    return True
