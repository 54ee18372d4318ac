"""Kernels on arrays of one-word states."""

from typing import Any

from extsearch.domain.kernels import FAILED, call_expand
from extsearch.engine.best_first.ownership import Share, owner_of
from extsearch.jit import Word, i64, inline, kernel, leading_zeros, offset, pointer, u64


@inline
def _slot(key: Word, slots: int) -> int:
    """For a power of two."""
    return i64(
        (key ^ key >> u64(32)) * u64(0x9E3779B97F4A7C15) >> u64(leading_zeros(u64(slots)) + 1)
    )


@kernel
def expand_keys(
    expand: Any, parents: Any, batch: int, children: Any, rows: Any, costs: Any, recent: Any
) -> tuple[int, int, int]:
    """Expand parents for as long as `children` has room for `len(rows)` more.

    `recent` is a cache of states that need not be passed on again. Returns the numbers of parents
    expanded or FAILED, of children generated, and of children kept.
    """
    out, seen, done, generated, kept = pointer(children), pointer(recent), 0, 0, 0
    while done < len(parents) and kept + len(rows) <= len(children):
        size, new = min(batch, len(parents) - done), offset(out, kept)
        count = call_expand(
            expand, offset(pointer(parents), done), size, new, pointer(rows), pointer(costs)
        )
        if count == FAILED:
            return FAILED, 0, 0
        for row in range(count):
            key = new[row]
            slot = _slot(key, len(recent))
            out[kept] = key
            kept += seen[slot] != key
            seen[slot] = key
        done, generated = done + size, generated + count
    return done, generated, kept


@kernel
def drop_repeats(ascending: Any) -> int:
    """Returns how many keys are left, at the front."""
    keys, kept = pointer(ascending), min(len(ascending), 1)
    last = keys[0] if kept else u64(0)
    for number in range(1, len(ascending)):
        key = keys[kept] = keys[number]
        kept, last = kept + (key != last), key
    return kept


@kernel
def subtract(ascending: Any, unwanted: Any) -> int:
    """Remove the keys of another ascending array. Returns how many are left, at the front."""
    keys, others, kept, at, other = pointer(ascending), pointer(unwanted), 0, 0, 0
    while at < len(ascending) and other < len(unwanted):
        key, rival = keys[at], others[other]
        keys[kept] = key
        kept, at, other = kept + (key < rival), at + (key <= rival), other + (rival <= key)
    for rest in range(at, len(ascending)):
        keys[kept + rest - at] = keys[rest]
    return kept + len(ascending) - at


@kernel
def fill_filter(words: Any, keys: Any) -> None:
    """A Bloom filter that sets two bits of one word for each key."""
    bits = pointer(words)
    for word in range(len(words)):
        bits[word] = 0
    for number in range(len(keys)):
        code = _slot(pointer(keys)[number], len(words) << 12)
        bits[code >> 12] |= _two_bits(code)


@kernel
def pass_filter(words: Any, keys: Any, out: Any) -> int:
    """Copy the keys that may be in the filter. Returns how many."""
    bits, passed = pointer(words), 0
    for number in range(len(keys)):
        key = pointer(out)[passed] = pointer(keys)[number]
        code = _slot(key, len(words) << 12)
        passed += bits[code >> 12] & _two_bits(code) == _two_bits(code)
    return passed


@inline
def _two_bits(code: int) -> Word:
    return u64(1) << u64(code & 63) | u64(1) << u64(code >> 6 & 63)


@kernel
def find_owners(share: Share, keys: Any, owners: Any) -> None:
    for number in range(len(keys)):
        owners[number] = owner_of(share, keys[number])
