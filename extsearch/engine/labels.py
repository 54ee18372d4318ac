"""A record's last word: g, g + h, and a hint that leads to its parent.

Neighbouring records mostly share g + h, so that packs better than h.
The hint is where the parent's first word first differs from the child's (6 bits), and the 10 bits
of their XOR from there on. That narrows the parent to a key range or two, and packs to a byte.
"""

from typing import Any

from extsearch.jit import Word, i64, inline, leading_zeros, u64

COST_BITS = 24
MAX_COST = (1 << COST_BITS) - 1
_HINT_SHIFT = 2 * COST_BITS
_XOR_BITS = 10


@inline
def make_label(g: int, h: int, hint: int) -> Word:
    return u64(g | min(g + h, MAX_COST) << COST_BITS | hint << _HINT_SHIFT)


@inline
def g_of(label: Word) -> int:
    return i64(label) & MAX_COST


@inline
def h_of(label: Word) -> int:
    return (i64(label) >> COST_BITS & MAX_COST) - g_of(label)


@inline
def hint_of(label: Word) -> int:
    return i64(label >> u64(_HINT_SHIFT))


@inline
def hint_between(parent: Word, child: Word) -> int:
    common = leading_zeros((parent ^ child) | u64(1))
    return (63 - common) << _XOR_BITS | i64((parent ^ child) << u64(common) >> u64(64 - _XOR_BITS))


def costs_in(labels: Any) -> tuple[Any, Any]:
    """g and h, of one label or of an array."""
    return labels & MAX_COST, (labels >> COST_BITS & MAX_COST) - (labels & MAX_COST)


def parent_words(first_word: int, label: int) -> tuple[int, int, int]:
    """The least, the likeliest and the greatest that the parent's first word can be."""
    top, xor = divmod(label >> _HINT_SHIFT, 1 << _XOR_BITS)
    likeliest = first_word ^ (xor << top >> _XOR_BITS - 1)
    unknown = (1 << max(top + 1 - _XOR_BITS, 0)) - 1
    return likeliest & ~unknown, likeliest, likeliest | unknown
