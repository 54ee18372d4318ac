"""An exact hash table of records, kept in the order in which they arrived.

A slot of the index holds a record's number and some bits of its hash. As in a Swiss table, one
vector comparison searches a group of slots, so most misses cost no mispredicted branch and never
touch a record.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from extsearch.engine.records import Layout, g_of, label_at, layout_in, record_at
from extsearch.jit import (
    Pointer,
    Word,
    everywhere,
    folded_product,
    i64,
    inline,
    kernel,
    offset,
    pointer,
    prefetch,
    scratch,
    trailing_zeros,
    u32,
    u64,
)

NUMBER_BITS = 22
MAX_RECORDS = 1 << NUMBER_BITS
_NUMBER = (1 << NUMBER_BITS) - 1
_TAG = 0xFFFFFFFF - _NUMBER
_IN_USE = 1 << 31
_GROUP = 8  # slots
_PREFETCHED = 64

# Places in Table.counts.
SIZE, INDEXED, MASK = range(3)


class Table(NamedTuple):
    records: NDArray[np.uint64]
    slots: NDArray[np.uint32]
    counts: NDArray[np.int64]

    @classmethod
    def empty(cls, capacity: int, layout: Layout) -> "Table":
        assert capacity.bit_count() == 1 and 2 * capacity >= _GROUP, "kernels would overrun it"
        records = np.empty((capacity, layout.width), np.uint64)
        slots = np.empty(2 * capacity + _GROUP, np.uint32)
        unaligned = -slots.ctypes.data // 4 % _GROUP  # a group must not straddle cache lines
        return cls(records, slots[unaligned : unaligned + 2 * capacity], np.zeros(3, np.int64))

    @staticmethod
    def bytes_per_record(width: int) -> int:
        return 8 * width + 2 * 4

    @property
    def filled(self) -> NDArray[np.uint64]:
        return self.records[: self.counts[SIZE]]

    def reset(self, size: int = 0) -> None:
        """Keep the first `size` records, not yet indexed."""
        self.counts[:] = size, 0, 0


@inline
def hash_state(state: Pointer, words: int) -> int:
    code = u64(0x9E3779B97F4A7C15)
    for word in range(0, words - 1, 2):
        code = folded_product(state[word] ^ u64(0xE7037ED1A0B428DB), state[word + 1] ^ code)
    if words & 1:
        code ^= state[words - 1]
    return i64(folded_product(code, u64(0xA0761D6478BD642F)))


@inline
def same_state(left: Pointer, right: Pointer, words: int) -> bool:
    difference: Word = u64(0)
    for word in range(words):
        difference |= left[word] ^ right[word]
    return difference == u64(0)


@inline
def precedes(left: Pointer, right: Pointer, words: int) -> bool:
    for word in range(words):
        if left[word] != right[word]:
            return left[word] < right[word]
    return False


@intrinsic
def copy_words(_: Any, target: Any, source: Any, words: Any) -> Any:
    """A memmove, which becomes a few vector moves where the length is a constant."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memmove(builder, *args, itemsize=8, align=8)

    return types.void(target, source, i64), build


@intrinsic
def _slots_with(_: Any, group: Any, mask: Any, value: Any) -> Any:
    """A bit for each slot of a group, set where `slot & mask == value`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), _GROUP)
        slots = builder.load(builder.bitcast(args[0], vector.as_pointer()), align=4)
        masks, values = (everywhere(builder, scalar, _GROUP) for scalar in args[1:])
        equal = builder.icmp_unsigned("==", builder.and_(slots, masks), values)
        return builder.zext(builder.bitcast(equal, ir.IntType(_GROUP)), ir.IntType(64))

    return u64(group, u32, u32), build


@inline
def _tag_of(code: int) -> int:
    return (code >> 32) & _TAG | _IN_USE


@inline
def find(
    layout: Layout, records: Pointer, slots: Pointer, mask: int, state: Pointer, code: int
) -> tuple[int, int]:
    """The slot where a state with this hash belongs, and its record's number or -1."""
    group = code & mask & -_GROUP
    while True:
        alike = _slots_with(offset(slots, group), u32(_TAG), u32(_tag_of(code)))
        while alike != u64(0):
            at = group + trailing_zeros(alike)
            number = i64(slots[at]) & _NUMBER
            if same_state(record_at(layout, records, number), state, layout.words):
                return at, number
            alike &= alike - u64(1)
        vacant = _slots_with(offset(slots, group), u32(_IN_USE), u32(0))
        if vacant != u64(0):
            return group + trailing_zeros(vacant), -1
        group = (group + _GROUP) & mask


@inline
def slot_for(code: int, number: int) -> int:
    return _tag_of(code) | number


@kernel
def update_index(template: Any, table: Table, expected: int) -> None:
    """Index the records added since last time, and leave room for `expected` in all.

    Of two records of one state, the one with the lower g is found.
    """
    layout, counts = layout_in(template), table.counts
    records, slots = pointer(table.records), pointer(table.slots)
    if counts[MASK] == 0 or counts[MASK] + 1 < min(expected * 3 // 2 + 2, len(table.slots)):
        length = _GROUP
        while length < min(expected * 3 // 2 + 2, len(table.slots)):
            length *= 2
        for at in range(length):
            slots[at] = 0
        counts[INDEXED], counts[MASK] = 0, length - 1
    mask, size = counts[MASK], counts[SIZE]
    codes = scratch(i64, _PREFETCHED)
    for first in range(counts[INDEXED], size, _PREFETCHED):
        count = min(_PREFETCHED, size - first)
        for row in range(count):
            codes[row] = hash_state(record_at(layout, records, first + row), layout.words)
            prefetch(offset(slots, codes[row] & mask))
        for row in range(count):
            state = record_at(layout, records, first + row)
            at, twin = find(layout, records, slots, mask, state, codes[row])
            g = g_of(layout, offset(state, layout.words))
            if twin < 0 or g < g_of(layout, label_at(layout, records, twin)):
                slots[at] = slot_for(codes[row], first + row)
    counts[INDEXED] = size


@kernel
def gather(template: Any, records: Any, rows: Any, out: Any) -> None:
    width = layout_in(template).width
    for at in range(len(rows)):
        record = offset(pointer(records), pointer(rows)[at] * width)
        copy_words(offset(pointer(out), at * width), record, width)
