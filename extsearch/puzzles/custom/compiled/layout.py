"""Where each field of a state lies in its packed words.

The words, first to last, are one string of bits. The fields fill it from its high end in the order
of `Shape.field_order`, each in the fewest bits that hold it, and may straddle two words. Stores
depend on this.
"""

import struct
from array import array
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import chain
from operator import index, lshift, lt
from typing import Any

import numpy as np

from extsearch.domain.kernels import States
from extsearch.errors import InputError
from extsearch.puzzles.custom.callbacks import MAX_WORDS

NOT_AS_STORED = "state_fields is not what it was when this search began"
_FEW = 64  # states, which Python handles faster than NumPy does


def checked_fields(state_fields: Any) -> tuple[int, ...]:
    try:
        fields = tuple(map(index, state_fields))
    except TypeError:
        fields = ()
    if not fields or min(fields) < 1:
        raise InputError(
            "state_fields must be a list of ints from 1 up, one for each field of a state, "
            f"not {state_fields!r:.200}"
        )
    return fields


class Layout:
    def __init__(self, fields: tuple[int, ...], order: Sequence[int]) -> None:
        self.fields = fields
        self.widths = [(size - 1).bit_length() for size in fields]
        self.words = max(1, -(-sum(self.widths) // 64))
        if self.words > MAX_WORDS:
            raise InputError(
                f"state_fields needs {sum(self.widths):,} bits for a state, and the limit is "
                f"{64 * MAX_WORDS:,}"
            )
        if order and sorted(order) != list(range(len(fields))):
            raise InputError(NOT_AS_STORED)
        self.bits_after = [0] * len(fields)
        remaining = 64 * self.words
        for field in order or range(len(fields)):
            remaining -= self.widths[field]
            self.bits_after[field] = remaining
        self._places = [
            (shift, (1 << width) - 1)
            for shift, width in zip(self.bits_after, self.widths, strict=True)
        ]
        self._words = struct.Struct(f">{self.words}Q")

    def checked(self, state: Any) -> list[int]:
        """A new list of the state's values, or an InputError that says what is wrong with it."""
        try:
            values = list(map(index, state))
        except TypeError:
            raise InputError(f"a state must be a list of ints, not {state!r:.200}") from None
        if len(values) != len(self.fields):
            raise InputError(
                f"the state {values} has {len(values)} values, but state_fields has "
                f"{len(self.fields)}"
            )
        if min(values) < 0 or not all(map(lt, values, self.fields)):
            at = next(i for i, size in enumerate(self.fields) if not 0 <= values[i] < size)
            raise InputError(
                f"the value {values[at]} at index {at} is outside its field, which holds 0 to "
                f"{self.fields[at] - 1}, in the state {values}"
            )
        return values

    def pack(self, state: Any) -> tuple[int, ...]:
        return self.pack_checked(self.checked(state))

    def pack_checked(self, values: list[int]) -> tuple[int, ...]:
        bits = sum(map(lshift, values, self.bits_after))
        return self._words.unpack(bits.to_bytes(self._words.size))

    def unpack(self, words: Sequence[int]) -> list[int]:
        bits = int.from_bytes(self._words.pack(*words))
        return [bits >> shift & mask for shift, mask in self._places]

    def pack_all(self, states: Sequence[Any]) -> States:
        if len(states) < _FEW or (values := self._as_table(states)) is None:
            return np.array([*map(self.pack, states)], np.uint64).reshape(-1, self.words)
        packed = np.zeros((self.words + 1, len(states)), np.uint64)
        for column, word, shift in zip(values.T, *self._word_and_shift, strict=True):
            packed[word] |= column << shift
            packed[word - 1] |= column >> (64 - shift)
        return np.ascontiguousarray(packed[1:].T)

    def _as_table(self, states: Sequence[Any]) -> States | None:
        """None if a state is wrong, or a field is too large for this."""
        with suppress(TypeError, OverflowError):
            if set(map(len, states)) == {len(self.fields)}:
                values = array("Q", list(chain.from_iterable(states)))
                table = np.reshape(values, (len(states), -1))
                if (table < np.array(self.fields, np.uint64)).all():
                    return table
        return None

    def unpack_all(self, packed: States) -> list[list[int]]:
        if len(packed) < _FEW or max(self.widths) > 64:
            return [self.unpack(words) for words in packed.tolist()]
        padded, (word, shift) = np.pad(packed, ((0, 0), (1, 0))), self._word_and_shift
        masks = np.array([mask for _, mask in self._places], np.uint64)
        return ((padded[:, word] >> shift | padded[:, word - 1] << (64 - shift)) & masks).tolist()

    @cached_property
    def _word_and_shift(self) -> tuple[Any, Any]:
        """Of each field's lowest bit. Words count from 1, so that each has one before it."""
        words_after, shifts = np.divmod(self.bits_after, 64)
        return self.words - words_after, shifts.astype(np.uint64)


layout_of = lru_cache(maxsize=256)(Layout)
