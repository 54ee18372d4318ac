"""Ascending 64-bit keys as the gaps between them, each in as few bytes as it needs.

As in Stream VByte, the lengths (4 bits each) come first and the gaps' bytes after them, so that
decoding has no branch. The low bits that are zero in every key are left out.
"""

from typing import Any

from extsearch.jit import (
    Pointer,
    Word,
    i64,
    inline,
    kernel,
    leading_zeros,
    offset,
    pointer,
    trailing_zeros,
    u64,
    view,
)

PADDING = 16  # bytes at the end, since whole words are read and written


@inline
def _write_gap(gap: Word, out: Pointer) -> int:
    view(out, u64)[0] = gap
    return (71 - leading_zeros(gap)) >> 3


@inline
def _read_gap(source: Pointer, length: int) -> Word:
    return view(source, u64)[0] & (u64(1) << u64(4 * length) << u64(4 * length)) - u64(1)


@kernel
def encode(ascending: Any, coded: Any) -> int:
    """Returns the number of bytes."""
    keys, out, count, used_bits = pointer(ascending), pointer(coded), len(ascending), u64(1 << 63)
    for number in range(count):
        used_bits |= keys[number]
    out[0] = trailing_zeros(used_bits)
    shift, last, at = u64(out[0]), u64(0), 1 + (count + 1) // 2
    for pair in range((count + 1) // 2):
        first, second = keys[2 * pair], keys[min(2 * pair + 1, count - 1)]
        low = _write_gap((first - last) >> shift, offset(out, at))
        high = _write_gap((second - first) >> shift, offset(out, at + low))
        out[1 + pair], last, at = low | high << 4, second, at + low + high
    for extra in range(PADDING):
        out[at + extra] = 0
    return at + PADDING


@kernel
def decode(coded: Any, ascending: Any) -> bool:
    """Fill `ascending`. Returns whether the bytes hold exactly so many keys."""
    source, keys, count = pointer(coded), pointer(ascending), len(ascending)
    at, end = 1 + (count + 1) // 2, len(coded) - PADDING
    if at > end:
        return False
    shift, key = u64(source[0] & 63), u64(0)
    for pair in range((count + 1) // 2):
        low, high = i64(source[1 + pair] & 15), i64(source[1 + pair] >> 4)
        if at + low + high > end:
            return False
        first = key + _read_gap(offset(source, at), low)
        key = first + _read_gap(offset(source, at + low), high)
        keys[min(2 * pair + 1, count - 1)] = key << shift
        keys[2 * pair], at = first << shift, at + low + high
    return at == end
