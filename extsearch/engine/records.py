"""A record is a packed state and then its label: g, g + h, and a hint that leads to its parent.

A narrow label is one word, and holds costs below 2^24. A wide one is two. It also counts the free
moves since the last that had a cost, so that a path can be traced back through a cycle of cost 0.
A plain count needs no label.

Neighbouring records mostly share g + h, so that packs better than h. The hint says where the
parent's first word first differs from the child's (6 bits), and has the 10 bits of their XOR from
there on. That narrows the parent to a key range or two.
"""

from typing import Any, NamedTuple

import numpy as np

from extsearch.domain.shape import Shape
from extsearch.errors import ResourceError
from extsearch.jit import Pointer, Word, i64, inline, leading_zeros, offset, u64

MAX_COST = 1 << 40  # of a path; any greater g is stored as MAX_COST + 1
MAX_H = 2 * MAX_COST
_NARROW_BITS, _WIDE_BITS = 24, 42
MAX_NARROW, _MAX_WIDE = (1 << _NARROW_BITS) - 1, (1 << _WIDE_BITS) - 1
_HINT_SHIFT = 48
_XOR_BITS = 10
_MOST_UNROLLED = 8  # words


class Layout(NamedTuple):
    words: int  # of a state
    width: int  # of a record

    @classmethod
    def of(cls, shape: Shape) -> "Layout":
        return cls(shape.words, shape.words + shape.labelled + shape.wide_costs)

    def template(self, unrolled: bool) -> Any:
        """The layout as an argument of a kernel, which gets it back with `layout_in`.

        Numba compiles anew for each length of a tuple, and so can unroll the loops over words.
        """
        if unrolled and self.words <= _MOST_UNROLLED:
            return tuple((0,) * length for length in self)
        return tuple(np.empty(length, np.uint8) for length in self)

    @property
    def most_h(self) -> int:
        return MAX_NARROW if self.width - self.words == 1 else MAX_H

    def costs(self, records: Any) -> tuple[Any, Any]:
        """g and h, of one record or of an array of them."""
        labels = np.asarray(records, np.uint64).view(np.int64)[..., self.words :]
        if self.width == self.words:
            g = f = np.zeros(labels.shape[:-1], np.int64)
        elif self.width - self.words == 1:
            g, f = labels[..., 0] & MAX_NARROW, labels[..., 0] >> _NARROW_BITS & MAX_NARROW
        else:
            g, f = labels[..., 0] & _MAX_WIDE, labels[..., 1] & _MAX_WIDE
        return g, f - g

    def start_record(self, state: list[int], h: int) -> list[int]:
        return state + [[], [h << _NARROW_BITS], [0, h]][self.width - self.words]

    def is_start(self, record: list[int]) -> bool:
        g, h = self.costs(record)
        return not g and record == self.start_record(record[: self.words], int(h))

    def parents_first_word(self, record: list[int]) -> tuple[int, int, int]:
        """The least, the likeliest and the greatest that it can be."""
        top, xor = divmod(record[self.words] >> _HINT_SHIFT, 1 << _XOR_BITS)
        likeliest = record[0] ^ (xor << top >> _XOR_BITS - 1)
        unknown = (1 << max(top + 1 - _XOR_BITS, 0)) - 1
        return likeliest & ~unknown, likeliest, likeliest | unknown


def label_of_depth(depth: int) -> int:
    """A narrow label with no hint."""
    return depth | depth << _NARROW_BITS


def too_costly() -> ResourceError:
    return ResourceError(f"a path costs more than {MAX_COST:,} (2^40), which is the limit")


class Label(NamedTuple):
    g: int
    h: int
    hint: int
    free_moves: int


@inline
def layout_in(template: Any) -> Layout:
    return Layout(len(template[0]), len(template[1]))


@inline
def is_wide(layout: Layout) -> bool:
    return layout.width - layout.words > 1


@inline
def record_at(layout: Layout, records: Pointer, number: int) -> Pointer:
    return offset(records, number * layout.width)


@inline
def label_at(layout: Layout, records: Pointer, number: int) -> Pointer:
    return offset(records, number * layout.width + layout.words)


@inline
def g_of(layout: Layout, label: Pointer) -> int:
    if layout.width == layout.words:
        return i64(0)
    return i64(label[0]) & (_MAX_WIDE if is_wide(layout) else MAX_NARROW)


@inline
def read_label(layout: Layout, label: Pointer) -> Label:
    if layout.width == layout.words:
        return Label(i64(0), i64(0), i64(0), i64(0))
    g, hint = g_of(layout, label), i64(label[0] >> u64(_HINT_SHIFT))
    if is_wide(layout):
        return Label(g, (i64(label[1]) & _MAX_WIDE) - g, hint, i64(label[1] >> u64(_WIDE_BITS)))
    return Label(g, (i64(label[0]) >> _NARROW_BITS & MAX_NARROW) - g, hint, i64(0))


@inline
def write_label(layout: Layout, label: Pointer, value: Label) -> bool:
    """Returns whether the value fits."""
    g, h, hint, free_moves = value
    if is_wide(layout):
        g = min(g, MAX_COST + 1)
        label[0] = u64(g | hint << _HINT_SHIFT)
        label[1] = u64(g + min(h, MAX_H) | free_moves << _WIDE_BITS)
        return True
    if layout.width > layout.words:
        label[0] = u64(g | (g + h) << _NARROW_BITS | hint << _HINT_SHIFT)
    return (g + h <= MAX_NARROW) & (free_moves == 0)


@inline
def hint_between(parent: Word, child: Word) -> int:
    common = leading_zeros((parent ^ child) | u64(1))
    return (63 - common) << _XOR_BITS | i64((parent ^ child) << u64(common) >> u64(64 - _XOR_BITS))
